"""The little of a neural network library that the two small models need. Weights have PyTorch's names and shapes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Weights = Mapping[str, NDArray[Any]]


def read_weights(path: Path) -> Weights:
    """The arrays of an .npz file, with those stored as bytes and scales made whole again."""
    with np.load(path) as file:
        arrays = dict(file)
    for name in [name for name in arrays if name.endswith(".scales")]:
        arrays[name.removesuffix(".scales")] = arrays[name.removesuffix(".scales")] * arrays.pop(name)
    return arrays


class Lstm(NamedTuple):
    """LSTM layers of one size that step together, such as the two directions of a bidirectional one."""

    input: Array
    """(layers, inputs, 4 × size)"""
    recurrent: Array
    """(layers, size, 4 × size)"""
    bias: Array
    """(layers, 1, 4 × size)"""

    @classmethod
    def of(cls, weights: Weights, *layers: str) -> "Lstm":
        """`layers` are patterns of names, such as "encoder.{}_l0"."""

        def stacked(kind: str) -> Array:
            return np.stack([np.atleast_2d(weights[layer.format(kind)].T) for layer in layers])

        bias = stacked("bias_ih") + stacked("bias_hh")
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so with three gates' weights halved, one tanh serves all four.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), bias.shape[-1] // 4)
        return cls(stacked("weight_ih") * halves, stacked("weight_hh") * halves, bias * halves)

    def rest(self) -> tuple[Array, Array]:
        """The output and the cell before the first step, each (layers, 1, size)."""
        zeros = np.zeros((len(self.recurrent), 1, self.recurrent.shape[1]), np.float32)
        return zeros, zeros

    def step(self, drive: Array, output: Array, cell: Array) -> tuple[Array, Array]:
        """`drive` is the input, already times its weights and plus the bias."""
        size = cell.shape[-1]
        raw = np.tanh(output @ self.recurrent + drive)
        gates = raw * 0.5 + 0.5
        cell = gates[..., size : 2 * size] * cell + gates[..., :size] * raw[..., 2 * size : 3 * size]
        return gates[..., 3 * size :] * np.tanh(cell), cell

    def run(self, inputs: Array) -> Array:
        """From (layers, steps, inputs) to (layers, steps, size)."""
        # Row by row: a whole product would wake BLAS's threads, which then spin on every core for 0.1 s.
        drives = np.vecmat(inputs, self.input[:, None]) + self.bias
        output, cell = self.rest()
        outputs = []
        for at in range(drives.shape[1]):
            output, cell = self.step(drives[:, at : at + 1], output, cell)
            outputs.append(output)
        return np.concatenate(outputs, axis=1)
