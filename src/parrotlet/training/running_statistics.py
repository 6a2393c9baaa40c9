"""Batch norm's running statistics, and any other buffer that a forward pass moves, over a batch worked in pieces."""

from collections.abc import Sequence
from typing import Any

import torch
from lightning_fabric import Fabric
from torch import Tensor


class RunningStatistics:
    """Every piece starts from the same values and their changes are averaged, whichever process had which piece."""

    def __init__(self, buffers: Sequence[Tensor]) -> None:
        self._buffers = buffers

    def begin(self) -> None:
        self._before = self._flat()
        self._change = torch.zeros_like(self._before)

    def gather(self, weight: float) -> None:
        """After each piece."""
        self._change += weight * (self._flat() - self._before)
        self._assign(self._before)

    def update(self, fabric: Fabric, *, keep: bool) -> None:
        if keep and self._buffers:
            change: Any = fabric.all_reduce(self._change, reduce_op="mean")
            self._assign(self._before + change)

    def _flat(self) -> Tensor:
        return torch.cat([buffer.detach().flatten() for buffer in self._buffers] or [torch.zeros(0)])

    def _assign(self, flat: Tensor) -> None:
        for buffer, values in zip(self._buffers, flat.split([each.numel() for each in self._buffers]), strict=True):
            buffer.detach().copy_(values.view(buffer.shape))
