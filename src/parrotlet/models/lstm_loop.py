"""An LSTM over all the steps of a sequence, with its gradient written out. Time is axis 0.

Autograd, and oneDNN's fused LSTM too, make a gradient the size of the weights at every step, only to add it to the
others. Here it is one product over all the steps.
"""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor


class Cells(NamedTuple):
    """What the forward pass leaves for the backward one."""

    gates: Tensor
    """(steps, batch, 4, hidden)"""
    cells: Tensor
    """(steps + 1, batch, hidden), from the zeros before the first step."""

    @classmethod
    def empty(cls, steps: int, batch: int, hidden: int, like: Tensor) -> Self:
        return cls(like.new_empty(steps, batch, 4, hidden), like.new_zeros(steps + 1, batch, hidden))

    def advance(self, t: int, sums: Tensor) -> Tensor:
        """The hidden state, from what reaches the gates, (batch, 4 * hidden)."""
        sums = sums.to(self.gates.dtype).view(self.gates.shape[1:])
        admit, forget, new, emit = torch.sigmoid(sums, out=self.gates[t]).unbind(1)
        new.copy_(sums[:, 2].contiguous().tanh_())
        return torch.addcmul(forget * self.cells[t], admit, new, out=self.cells[t + 1]).tanh().mul_(emit)


class Slopes:
    """The way back through `Cells`. All that does not depend on a later step is worked out at once."""

    def __init__(self, kept: Cells, dtype: torch.dtype) -> None:
        admit, self._forget, new, emit = kept.gates.unbind(2)
        squashed = (2 * kept.cells[1:]).sigmoid_().mul_(2).sub_(1)  # the tanh, which some CPUs are ten times slower at
        self._cell_by_state = (1 - squashed.square()).mul_(emit)
        self._slopes = torch.addcmul(kept.gates, kept.gates, kept.gates, value=-1)
        self._slopes[:, :, 2] = 1 - new.square()
        for slope, partner in zip(self._slopes.unbind(2), (new, kept.cells[:-1], admit, squashed), strict=True):
            slope.mul_(partner)
        self._d_cell = torch.zeros_like(kept.cells[0])
        self.d_sums = torch.empty_like(kept.gates, dtype=dtype).flatten(2)

    def retreat(self, t: int, d_state: Tensor) -> Tensor:
        """The gradient of step `t`'s sums. Call it for each step, from the last."""
        slopes = self._slopes[t]
        slopes[:, :3] *= self._d_cell.addcmul_(d_state, self._cell_by_state[t])[:, None]
        slopes[:, 3] *= d_state
        self._d_cell *= self._forget[t]
        return self.d_sums[t].copy_(slopes.flatten(1))


def lstm_throughout(sums: Tensor, recurrent: Tensor) -> Tensor:
    """The hidden states. `sums` is what the input and the biases add to the gates. Products are made in its type."""
    with torch.autocast(sums.device.type, enabled=False):
        return _Loop.apply(sums, recurrent)


class _Loop(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sums: Tensor, recurrent: Tensor) -> Tensor:
        (steps, batch, _), hidden = sums.shape, recurrent.shape[1]
        kept, states = Cells.empty(steps, batch, hidden, recurrent), sums.new_zeros(steps + 1, batch, hidden)
        recurrent = recurrent.to(sums.dtype)
        for t in range(steps):
            states[t + 1] = kept.advance(t, torch.addmm(sums[t], states[t], recurrent.T))
        ctx.save_for_backward(recurrent, states, *kept)
        return states[1:]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor]:
        recurrent, states, gates, cells = ctx.saved_tensors
        slopes, backwards = Slopes(Cells(gates, cells), recurrent.dtype), recurrent.T.contiguous()
        d_later = torch.zeros_like(states[0])
        for t in reversed(range(len(gates))):
            d_later = slopes.retreat(t, d_states[t].to(gates.dtype) + d_later) @ backwards.T
        return slopes.d_sums, slopes.d_sums.flatten(0, 1).T @ states[:-1].flatten(0, 1)
