"""Whole sequences through an LSTM, by the fastest kernel that the device has for the case."""

import contextlib
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from parrotlet.models.optimized.lstm_loop import lstm_throughout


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
