"""Blocks that several models share. Sequences are (batch, time, channels), and a padding mask is true at padding."""

import torch
from torch import Tensor, nn


def padding_mask(lengths: Tensor, size: int) -> Tensor:
    """(batch,) lengths to (batch, size)."""
    return torch.arange(size, device=lengths.device) >= lengths[:, None]


def zero_padding(x: Tensor, padding: Tensor | None) -> Tensor:
    return x if padding is None else x.masked_fill(padding[..., None], 0)


def round_half_up(x: Tensor) -> Tensor:
    """Paddle's rounding, for x >= 0. PyTorch's sends halves to the even neighbour."""
    return torch.floor(x + 0.5).long()


class SequenceConv(nn.Conv1d):
    """A convolution that keeps the length, and reads padding as it reads the zeros beyond an item's ends."""

    def __init__(self, d_input: int, d_output: int, kernel_size: int, *, bias: bool = True, causal: bool = False):
        before = kernel_size - 1 if causal else (kernel_size - 1) // 2
        after = kernel_size - 1 - before
        super().__init__(d_input, d_output, kernel_size, padding=min(before, after), bias=bias)
        self.uneven_padding = (max(before - after, 0), max(after - before, 0))

    def forward(self, input: Tensor, padding: Tensor | None = None) -> Tensor:
        x = zero_padding(input, padding).mT
        if any(self.uneven_padding):
            x = nn.functional.pad(x, self.uneven_padding)
        return super().forward(x).mT
