"""WaveFlow's residual block on one row, as one kernel."""

from collections.abc import Callable
from typing import cast

import torch
import triton
import triton.language as tl
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.gpu.fused.linear import tanh
from parrotlet.models.waveflow import ResidualBlock, WaveFlow

_MOST_CHANNELS = 128  # that a program's registers hold
_COLUMNS, _DEPTH = 128, 32  # what one product takes: small enough for the shared memory of any GPU

Rows = tuple[Tensor, ...]


def fuse(model: WaveFlow, dtype: torch.dtype, lengths: Callable[[], Tensor]) -> None:
    """Leaves it fit only for `inverse`. `lengths` gives each sentence's columns, beyond which it reads zeros."""
    for flow in model.flows:
        if flow.input_proj.out_channels <= _MOST_CHANNELS:
            flow.resnet = nn.ModuleList(_RowBlock(cast(ResidualBlock, block), dtype, lengths) for block in flow.resnet)


class _RowBlock(nn.Module):
    """Stands for a `ResidualBlock` in synthesis. Its history is the earlier rows themselves, which are never copied."""

    conv: Tensor
    condition: Tensor
    out: Tensor
    biases: Tensor

    def __init__(self, block: ResidualBlock, dtype: torch.dtype, lengths: Callable[[], Tensor]) -> None:
        super().__init__()
        self.rows_above, self.lengths = block.rows_above, lengths
        self.dilation, self.reach = block.conv.dilation, block.conv.padding[1]
        channels = block.conv.in_channels
        self.width = max(triton.next_power_of_2(channels), 16)

        def padded(weight: Tensor, depth: int) -> Tensor:
            """To (height, taps, depth, the two halves, width)."""
            weight = weight.detach().unflatten(0, (2, channels)).permute(3, 4, 2, 0, 1)
            return F.pad(weight, (0, self.width - channels, 0, 0, 0, -weight.shape[2] % depth)).to(dtype).contiguous()

        self.register_buffer("conv", padded(block.conv.weight, _DEPTH))
        self.register_buffer("condition", padded(block.condition_proj.weight, _DEPTH))
        self.register_buffer("out", padded(block.out_proj.weight, self.width))
        inner, of_condition, outer = (
            x.get_parameter("bias") for x in (block.conv, block.condition_proj, block.out_proj)
        )
        biases = torch.cat([inner + of_condition, outer]).detach().view(4, channels)
        self.register_buffer("biases", F.pad(biases, (0, self.width - channels)))

    def forward(self, x: Tensor, condition: Tensor, above: Rows | None) -> tuple[Tensor, Tensor, Rows]:
        """Rows are (batch, channels, 1, columns), with their channels last."""
        batch, channels, _, columns = x.shape
        (height, taps), seen = self.conv.shape[:2], (*(above or ()), x)
        rows = seen[::-1][:: self.dilation[0]]  # upwards from this one, as far as there are any
        output, skip = torch.empty_like(x), torch.empty_like(x)
        _block[triton.cdiv(columns, _COLUMNS), batch](
            *(rows + (x,) * (height - len(rows)), condition, self.lengths(), output, skip),
            *(self.conv, self.condition, self.out, self.biases),
            *(len(rows), columns, self.dilation[1], self.reach),
            *(height, taps, channels, condition.shape[1], self.width, _COLUMNS, _DEPTH),
            num_warps=8,
        )
        return output, skip, seen[max(len(seen) - self.rows_above, 0) :]


@triton.jit
def _convolve(
    content: tl.tensor,
    gate: tl.tensor,
    signal: tl.tensor,
    weights: tl.tensor,
    columns: tl.tensor,
    length: tl.tensor,
    dilation: tl.tensor,
    TAPS: tl.constexpr,
    CHANNELS: tl.constexpr,
    WIDTH: tl.constexpr,
    DEPTH: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor]:
    """Adds a convolution along one row to both halves. The first tap reads `columns`."""
    PARTS: tl.constexpr = (CHANNELS + DEPTH - 1) // DEPTH
    down = tl.arange(0, DEPTH)
    for index in range(TAPS * PARTS):
        at, channels = columns + index // PARTS * dilation, index % PARTS * DEPTH + down[None, :]
        x = tl.load(signal + at * CHANNELS + channels, (at >= 0) & (at < length) & (channels < CHANNELS), 0.0)
        own = weights + (index * DEPTH + down[:, None]) * 2 * WIDTH + tl.arange(0, WIDTH)
        content, gate = tl.dot(x, tl.load(own), content), tl.dot(x, tl.load(own + WIDTH), gate)
    return content, gate


@triton.jit(do_not_specialize=["present", "size", "dilation", "reach"])
def _block(
    rows: tl.tuple,
    condition: tl.tensor,
    lengths: tl.tensor,
    output: tl.tensor,
    skip: tl.tensor,
    of_rows: tl.tensor,
    of_condition: tl.tensor,
    of_gated: tl.tensor,
    biases: tl.tensor,
    present: tl.tensor,
    size: tl.tensor,
    dilation: tl.tensor,
    reach: tl.tensor,
    HEIGHT: tl.constexpr,
    TAPS: tl.constexpr,
    CHANNELS: tl.constexpr,
    BANDS: tl.constexpr,
    WIDTH: tl.constexpr,
    COLUMNS: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    first, length = tl.program_id(1) * size, tl.load(lengths + tl.program_id(1)).to(tl.int32)
    columns, across = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)[:, None], tl.arange(0, WIDTH)[None, :]
    zeros = tl.zeros((COLUMNS, WIDTH), tl.float32)
    content, gate = _convolve(
        zeros, zeros, condition + first * BANDS, of_condition, columns, length, 0, 1, BANDS, WIDTH, DEPTH
    )
    ROW: tl.constexpr = TAPS * ((CHANNELS + DEPTH - 1) // DEPTH) * DEPTH * 2 * WIDTH
    for up in tl.static_range(HEIGHT):
        if up < present:
            row, weights = rows[up] + first * CHANNELS, of_rows + (HEIGHT - 1 - up) * ROW
            content, gate = _convolve(
                content, gate, row, weights, columns - reach, length, dilation, TAPS, CHANNELS, WIDTH, DEPTH
            )
    biases += across
    gated = tanh(content + tl.load(biases)) * tl.sigmoid(gate + tl.load(biases + WIDTH))
    gated = gated.to(of_gated.dtype.element_ty)

    places, inside = (first + columns) * CHANNELS + across, (columns < size) & (across < CHANNELS)
    of_gated += tl.arange(0, WIDTH)[:, None] * 2 * WIDTH + across
    residual = tl.dot(gated, tl.load(of_gated)) + tl.load(biases + 2 * WIDTH)
    tl.store(output + places, tl.load(rows[0] + places, inside) + residual, inside)
    tl.store(skip + places, tl.dot(gated, tl.load(of_gated + WIDTH)) + tl.load(biases + 3 * WIDTH), inside)
