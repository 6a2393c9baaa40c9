"""Dividing the requests for a network into batches of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from parrotlet.gpu.device import Device
from parrotlet.gpu.layouts import Layout, Rows, Strip

Batches = Iterator[tuple[Sequence[int], Layout]]
"""Each has the numbers of some sentences, and their layout."""


def rounded_up(number: int, bits: int = 3) -> int:
    """To so many significant bits. cuDNN, cuFFT and graphs all prepare for each new shape, so shapes must recur."""
    unit = 1 << max(number.bit_length() - bits, 0)
    return -(-number // unit) * unit


def _rounded_down(number: int, bits: int) -> int:
    return number - number % (1 << max(number.bit_length() - bits, 0))


class InRows(NamedTuple):
    """Sentences of like length go together, in about `most` places."""

    most: int
    bits: int = 3

    def __call__(self, device: Device, lengths: Sequence[int]) -> Batches:
        left = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        while left:
            size = rounded_up(lengths[left[0]], self.bits)
            count = _rounded_down(max(self.most // size, 1), self.bits)
            chosen, left = left[:count], left[count:]
            yield chosen, Rows(device, [lengths[index] for index in chosen], rounded_up(len(chosen), self.bits), size)


class InStrips(NamedTuple):
    """As many sentences as fit in `most` places."""

    most: int
    margin: int

    def __call__(self, device: Device, lengths: Sequence[int]) -> Batches:
        edges, first = np.cumsum([0, *(length + 2 * self.margin for length in lengths)]), 0
        while first < len(lengths):
            end = max(int(edges.searchsorted(edges[first] + self.most, "right")) - 1, first + 1)
            size = rounded_up(int(edges[end] - edges[first]))
            yield range(first, end), Strip(device, lengths[first:end], self.margin, size)
            first = end


class Batched:
    """A `Network` whose calls from several threads are run together.

    `function` takes a layout, and for each argument a sequence with a value for each sentence. It returns such a
    sequence for each result.
    """

    def __init__(
        self,
        device: Device,
        function: Callable[..., Sequence[Sequence[Any]]],
        batches: InRows | InStrips,
        *,
        by: int = 0,
        inputs: Sequence[str] = (),
        outputs: Sequence[str] = (),
    ) -> None:
        """A sentence's length is axis 1 of the argument `by`."""
        self.inputs, self.outputs, self._batcher = inputs, outputs, device.batcher

        def run(requests: list[Any]) -> list[Any]:
            results: dict[int, list[Any]] = {}
            for chosen, layout in batches(device, [request[by].shape[1] for request in requests]):
                made = function(layout, *zip(*(requests[index] for index in chosen), strict=True))
                results |= {index: own for index, *own in zip(chosen, *made, strict=True)}
            device.wait()  # only now, so that each batch was laid out while the device worked on the last
            return [results[index] for index in range(len(requests))]

        self._task = device.task(run)

    def __call__(self, *arguments: Any) -> list[Any]:
        return self._batcher.call(self._task, arguments)
