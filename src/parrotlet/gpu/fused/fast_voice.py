"""The fast voice's `ConvBlock`, with all that comes before its products as one kernel."""

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

from parrotlet.models.fast_voice.blocks import ConvBlock, Stack

_PLACES_AT_ONCE = 8


def fuse(model: nn.Module) -> None:
    for stack in [each for each in model.modules() if isinstance(each, Stack)]:
        stack.layers = nn.ModuleList(_Block(x) if isinstance(x, ConvBlock) else x for x in stack.layers)


class _Block(nn.Module):
    weights: Tensor

    def __init__(self, block: ConvBlock) -> None:
        super().__init__()
        mix, norm = block.mix, block.feed_forward.norm
        self.up, self.down, self.eps = block.feed_forward.up, block.feed_forward.down, norm.eps
        others = torch.stack([mix.get_parameter("bias"), norm.weight, norm.bias])
        self.register_buffer("weights", torch.cat([others, mix.weight[:, 0].T]).detach())

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        x, (batch, size, width) = x.contiguous(), x.shape
        normed = torch.empty_like(x, dtype=self.up.weight.dtype)
        constants = width, triton.next_power_of_2(width), len(self.weights) - 3, _PLACES_AT_ONCE, self.eps
        _mix_and_norm[triton.cdiv(size, _PLACES_AT_ONCE), batch](x, padding, self.weights, normed, size, *constants)
        return x + self.down(self.up(normed).relu_())


@triton.jit(do_not_specialize=["size"])
def _mix_and_norm(
    x: tl.tensor,
    padding: tl.tensor,
    weights: tl.tensor,
    normed: tl.tensor,
    size: tl.tensor,
    WIDTH: tl.constexpr,
    WHOLE_WIDTH: tl.constexpr,
    TAPS: tl.constexpr,
    PLACES: tl.constexpr,
    EPS: tl.constexpr,
) -> None:
    """The rows of `weights` are the convolution's bias, the norm's scale and shift, and then the taps."""
    first, places = tl.program_id(1) * size, tl.program_id(0) * PLACES + tl.arange(0, PLACES)[:, None]
    across = tl.arange(0, WHOLE_WIDTH)[None, :]
    inside = across < WIDTH
    weights += across
    mixed = tl.load(weights, inside, 0.0).broadcast_to(PLACES, WHOLE_WIDTH)
    for tap in tl.static_range(TAPS):
        at = places + (tap - TAPS // 2)
        seen = tl.load(padding + first + at, (at >= 0) & (at < size), 1) == 0
        neighbours = tl.load(x + (first + at) * WIDTH + across, seen & inside, 0.0)
        mixed += neighbours * tl.load(weights + (3 + tap) * WIDTH, inside, 0.0)
    mixed = tl.where(inside, mixed - tl.sum(mixed, 1)[:, None] / WIDTH, 0.0)
    mixed *= tl.rsqrt(tl.sum(mixed * mixed, 1)[:, None] / WIDTH + EPS)
    mixed = mixed * tl.load(weights + WIDTH, inside) + tl.load(weights + 2 * WIDTH, inside)
    tl.store(normed + (first + places) * WIDTH + across, mixed, (places < size) & inside)
