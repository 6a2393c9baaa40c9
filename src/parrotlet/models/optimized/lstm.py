"""Whole sequences through an LSTM, by the fastest kernel that the device has for the case.

One is a loop with its gradient written out, in which time is axis 0. Autograd, and oneDNN's fused LSTM too, make a
gradient the size of the weights at every step, only to add it to the others. Here it is one product over all the steps.
"""

import contextlib
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def bidirectional(lstm: nn.LSTM, x: Tensor, padding: Tensor | None) -> Tensor:
    """What `lstm` gives for each item of `x`, (batch, time, features), alone. It is zero at padding."""
    if padding is None:
        return lstm(x)[0]
    if not x.is_cpu:
        packed = pack_padded_sequence(x, (~padding).sum(1).cpu(), batch_first=True, enforce_sorted=False)
        with _without_float16(x):
            return pad_packed_sequence(lstm(packed)[0], batch_first=True, total_length=x.shape[1])[0]

    # A CPU has a fused LSTM, but not for packed sequences. So each item is reversed in front of its padding.
    time = torch.arange(x.shape[1])
    mirror = torch.where(padding, time, (~padding).sum(1, keepdim=True) - 1 - time)
    rows = (mirror + x.shape[1] * torch.arange(len(x))[:, None]).flatten()

    def reverse(x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, rows).view(x.shape)

    weights = list(lstm.parameters())
    both = _fused(x, weights[:4], batch_first=True), reverse(_fused(reverse(x), weights[4:], batch_first=True))
    return torch.cat(both, dim=-1).masked_fill(padding[..., None], 0)


def unroll(cell: nn.LSTMCell, x: Tensor) -> Tensor:
    """The hidden states of `cell` over `x`, (time, batch, features), from a state of zeros."""
    if x.is_cpu and x.dtype == torch.bfloat16:  # in float32 the fused call is the faster
        return lstm_throughout(F.linear(x, cell.weight_ih, cell.bias_ih + cell.bias_hh), cell.weight_hh)
    return _fused(x, list(cell.parameters()), batch_first=False)


def _fused(x: Tensor, weights: list[nn.Parameter], *, batch_first: bool) -> Tensor:
    """One layer in one direction, from a state of zeros, as one call."""
    x = x.to(weights[0].dtype)
    zeros = x.new_zeros(1, x.shape[0 if batch_first else 1], weights[1].shape[1])
    with _without_float16(x):
        return torch.lstm(x, (zeros, zeros), [*weights], True, 1, 0.0, torch.is_grad_enabled(), False, batch_first)[0]


def _without_float16(x: Tensor) -> contextlib.AbstractContextManager[Any]:
    """cuDNN's LSTM takes even an autocast to bfloat16 to mean float16, in which unscaled gradients vanish."""
    return torch.autocast("cuda", enabled=False) if x.is_cuda and x.requires_grad else contextlib.nullcontext()


class Cells(NamedTuple):
    """What the forward pass leaves for the backward one."""

    gates: Tensor
    """(steps, batch, 4, hidden)"""
    cells: Tensor
    """(steps + 1, batch, hidden), from the zeros before the first step."""

    @classmethod
    def empty(cls, steps: int, batch: int, hidden: int, like: Tensor) -> Self:
        return cls(like.new_empty(steps, batch, 4, hidden), like.new_zeros(steps + 1, batch, hidden))

    def forward_step(self, t: int, sums: Tensor) -> Tensor:
        """The hidden state, from what reaches the gates, (batch, 4 * hidden)."""
        sums = sums.to(self.gates.dtype).view(self.gates.shape[1:])
        input_gate, forget_gate, candidate, output_gate = torch.sigmoid(sums, out=self.gates[t]).unbind(1)
        candidate.copy_(sums[:, 2].contiguous().tanh_())
        cell = torch.addcmul(forget_gate * self.cells[t], input_gate, candidate, out=self.cells[t + 1])
        return cell.tanh().mul_(output_gate)


class CellGradients:
    """The way back through `Cells`. All that does not depend on a later step is worked out at once."""

    def __init__(self, kept: Cells, dtype: torch.dtype) -> None:
        input_gate, self._forget_gate, candidate, output_gate = kept.gates.unbind(2)
        squashed = (2 * kept.cells[1:]).sigmoid_().mul_(2).sub_(1)  # the tanh, which some CPUs are ten times slower at
        self._cell_by_state = (1 - squashed.square()).mul_(output_gate)
        self._slopes = torch.addcmul(kept.gates, kept.gates, kept.gates, value=-1)
        self._slopes[:, :, 2] = 1 - candidate.square()
        partners = candidate, kept.cells[:-1], input_gate, squashed
        for slope, partner in zip(self._slopes.unbind(2), partners, strict=True):
            slope.mul_(partner)
        self._d_cell = torch.zeros_like(kept.cells[0])
        self.d_sums = torch.empty_like(kept.gates, dtype=dtype).flatten(2)

    def backward_step(self, t: int, d_state: Tensor) -> Tensor:
        """The gradient of step `t`'s sums. Call it for each step, from the last."""
        slopes = self._slopes[t]
        slopes[:, :3] *= self._d_cell.addcmul_(d_state, self._cell_by_state[t])[:, None]
        slopes[:, 3] *= d_state
        self._d_cell *= self._forget_gate[t]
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
            states[t + 1] = kept.forward_step(t, torch.addmm(sums[t], states[t], recurrent.T))
        ctx.save_for_backward(recurrent, states, *kept)
        return states[1:]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor]:
        recurrent, states, gates, cells = ctx.saved_tensors
        gradients, backwards = CellGradients(Cells(gates, cells), recurrent.dtype), recurrent.T.contiguous()
        d_later = torch.zeros_like(states[0])
        for t in reversed(range(len(gates))):
            d_later = gradients.backward_step(t, d_states[t].to(gates.dtype) + d_later) @ backwards.T
        return gradients.d_sums, gradients.d_sums.flatten(0, 1).T @ states[:-1].flatten(0, 1)
