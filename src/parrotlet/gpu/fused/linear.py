"""A linear layer for a few rows, with the norm before it and the sums after it."""

import triton
import triton.language as tl
from torch import Tensor, nn

_WEIGHTS_A_PROGRAM, _WEIGHTS_A_WARP = 512, 512


class Linear(nn.Module):
    """`activation(weight @ norm(x) + bias + before) * factor + after`, where the activation is relu, tanh or none."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, norm: nn.LayerNorm | None = None, activation: str = "") -> None:
        super().__init__()
        self.register_buffer("weight", (weight * norm.weight if norm else weight).detach().contiguous())
        self.register_buffer("bias", (bias + weight @ norm.bias if norm else bias).detach())
        self.eps, self.activation = norm.eps if norm else None, activation

    def forward(
        self,
        x: Tensor,
        before: Tensor | None = None,
        factor: Tensor | None = None,
        after: Tensor | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """All are (batch, time, features) or broadcast to that. They may be views, if their last axis is dense."""
        (batch, time, _), (outputs, inputs) = x.shape, self.weight.shape
        out = x.new_empty(batch, time, outputs) if out is None else out
        extras = (None if each is None else _rows(each.expand(out.shape)) for each in (before, factor, after))
        width = triton.next_power_of_2(inputs)
        count = max(_WEIGHTS_A_PROGRAM // width, 1)
        warps = min(max(count * width // _WEIGHTS_A_WARP, 1), 8)
        constants = inputs, outputs, width, count, self.eps, self.activation
        _linear[triton.cdiv(outputs, count), batch, time](
            _rows(x), self.weight, self.bias, *extras, _rows(out), *constants, num_warps=warps
        )
        return out


def _rows(x: Tensor) -> tuple[Tensor, int, int]:
    return x, x.stride(0), x.stride(1) if x.shape[1] > 1 else 0


@triton.jit
def _own_row(rows: tl.tuple) -> tl.tensor:
    return rows[0] + tl.program_id(1) * rows[1] + tl.program_id(2) * rows[2]


@triton.jit
def tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _linear(
    x: tl.tuple,
    weight: tl.tensor,
    bias: tl.tensor,
    before: tl.tuple,
    factor: tl.tuple,
    after: tl.tuple,
    out: tl.tuple,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
    WIDTH: tl.constexpr,
    COUNT: tl.constexpr,
    EPS: tl.constexpr,
    ACTIVATION: tl.constexpr,
) -> None:
    """Makes `COUNT` outputs of one row. Every load comes first, so that their waits overlap."""
    across, down = tl.arange(0, WIDTH)[None, :], tl.program_id(0) * COUNT + tl.arange(0, COUNT)
    is_input, is_output = across < INPUTS, down < OUTPUTS
    weights = tl.load(weight + down[:, None] * INPUTS + across, is_output[:, None] & is_input, 0.0)
    row = tl.load(_own_row(x) + across.broadcast_to(COUNT, WIDTH), is_input, 0.0)  # laid out as the weights are
    y = tl.load(bias + down, is_output)
    if before is not None:
        y += tl.load(_own_row(before) + down, is_output)
    scale = 1.0 if factor is None else tl.load(_own_row(factor) + down, is_output)
    shift = 0.0 if after is None else tl.load(_own_row(after) + down, is_output)

    if EPS is not None:
        row = tl.where(is_input, row - tl.sum(row, 1)[:, None] / INPUTS, 0.0)
        row *= tl.rsqrt(tl.sum(row * row, 1)[:, None] / INPUTS + EPS)
    y += tl.sum(weights * row, 1)
    if ACTIVATION == "relu":
        y = tl.maximum(y, 0.0)
    if ACTIVATION == "tanh":
        y = tanh(y)
    tl.store(_own_row(out) + down, y * scale + shift, is_output)
