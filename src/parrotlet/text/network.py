"""The little of a neural network library that the small models of both languages need."""

from collections.abc import Callable, Mapping
from itertools import pairwise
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
    """LSTM layers of one size that step together, such as the two directions of a bidirectional one.

    The gates go in the order input, forget, output, candidate. The first three have their weights halved:
    sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all four.
    """

    input: Array
    """(layers, inputs, 4 × size)"""
    recurrent: Array
    """(layers, size, 4 × size)"""
    bias: Array
    """(layers, 4 × size)"""

    @classmethod
    def of(cls, weights: Weights, *layers: str) -> "Lstm":
        """From PyTorch's. `layers` are patterns of names, such as "encoder.{}_l0"."""

        def stacked(kind: str) -> Array:
            gates = np.stack([weights[layer.format(kind)] for layer in layers])
            entry, keep, candidate, show = np.split(gates, 4, axis=1)
            return np.concatenate([entry / 2, keep / 2, show / 2, candidate], axis=1)

        return cls(stacked("weight_ih").mT, stacked("weight_hh").mT, stacked("bias_ih") + stacked("bias_hh"))

    def stepper(self) -> Callable[[Array, Array, Array], None]:
        """`step(drive, before, after)` writes the output that follows `before`, and keeps the cell for the next step.

        `drive` is the input times its weights, plus the bias. At this size the cost is in calls, so all is in place.
        """
        layers, size, _ = self.recurrent.shape
        gates, cell = np.empty((layers, 4 * size), np.float32), np.zeros((layers, size), np.float32)
        entry, keep, show, candidate = gates.reshape(layers, 4, size).swapaxes(0, 1)
        sigmoids, half, recurrent = gates[:, : 3 * size], np.array(0.5, np.float32), self.recurrent

        def step(drive: Array, before: Array, after: Array) -> None:
            np.vecmat(before, recurrent, gates)
            np.tanh(np.add(gates, drive, gates), gates)
            np.add(np.multiply(sigmoids, half, sigmoids), half, sigmoids)
            np.add(np.multiply(cell, keep, cell), entry * candidate, cell)
            np.multiply(show, np.tanh(cell), after)

        return step

    def run(self, inputs: Array) -> Array:
        """From (steps, layers, inputs) to (steps, layers, size)."""
        # Row by row: a whole product would wake BLAS's threads, which then spin on every core for 0.1 s.
        drives = np.vecmat(inputs, self.input) + self.bias
        outputs = np.zeros((len(inputs) + 1, *self.recurrent.shape[:2]), np.float32)
        step = self.stepper()
        for drive, (before, after) in zip(drives, pairwise(outputs), strict=True):
            step(drive, before, after)
        return outputs[1:]
