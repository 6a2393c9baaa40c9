"""Sorting requests by length, padding them into batches, and cutting the results apart."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.gpu.device import Device

Arrays = Sequence[NDArray[Any]]
"""One for each sentence of a batch. As in the graphs, each has a batch axis of 1."""


def rounded_up(number: int, bits: int) -> int:
    """To so many significant bits. cuDNN, cuFFT and graphs all prepare for each new shape, so shapes must recur."""
    unit = 1 << max(number.bit_length() - bits, 0)
    return -(-number // unit) * unit


def _rounded_down(number: int, bits: int) -> int:
    return number - number % (1 << max(number.bit_length() - bits, 0))


class Layout:
    """Where the sentences of a batch lie in its `rows` of `size`. Spare rows repeat the last."""

    def __init__(self, device: Device, lengths: Sequence[int], rows: int, size: int) -> None:
        self.device, self.lengths, self.rows, self.size = device, lengths, rows, size
        self._owners = np.minimum(np.arange(rows), len(lengths) - 1)
        counts, ends = (np.array(each)[self._owners, None] for each in (lengths, np.cumsum(lengths)))
        self.padding = device.upload([np.arange(size) >= counts])
        self._places = device.upload([np.minimum(ends - counts + np.arange(size), ends - 1)])

    def padded(self, sequences: Sequence[Any]) -> Tensor:
        """Arrays or tensors, each (1, its length, ...), to (rows, size, ...). Padding repeats a sentence's end."""
        own = [sequence[0] for sequence in sequences]
        return (torch.cat(own) if isinstance(own[0], Tensor) else self.device.upload(own))[self._places]

    def padded_ids(self, ids: Arrays, table: nn.Embedding) -> Tensor:
        """On a GPU, an id beyond its table would end all work in the process."""
        if np.concatenate(ids, axis=1).max() >= table.num_embeddings:
            raise InputError("the voice is damaged: it lists more symbols or tones than its model has")
        return self.padded(ids).masked_fill(self.padding, table.padding_idx or 0)

    def each(self, values: Arrays) -> Tensor:
        """Each (1, ...), to (rows, ...)."""
        return self.device.upload([values[owner] for owner in self._owners])

    def cut(self, batch: Any) -> list[Any]:
        """Undoes `padded`, with views. A batch that is some times longer than `size` gives as much longer sentences."""
        scale = batch.shape[1] // self.size
        return [batch[row : row + 1, : length * scale] for row, length in enumerate(self.lengths)]

    def fetched(self, batch: Tensor) -> Arrays:
        return self.cut(*self.device.download(batch))


class Batched:
    """A `Network` whose calls from several threads are run together.

    `function` takes a `Layout`, and for each argument a sequence with a value for each sentence. It returns such a
    sequence for each result.
    """

    def __init__(
        self,
        device: Device,
        function: Callable[..., Sequence[Sequence[Any]]],
        *,
        most: int,
        by: int = 0,
        bits: int = 3,
        inputs: Sequence[str] = (),
        outputs: Sequence[str] = (),
    ) -> None:
        """A sentence's length is axis 1 of the argument `by`. A batch has about `most` places, padding included."""
        self.inputs, self.outputs, self._batcher = inputs, outputs, device.batcher

        def run(requests: list[Any]) -> list[Any]:
            lengths = [request[by].shape[1] for request in requests]
            left = sorted(range(len(requests)), key=lengths.__getitem__, reverse=True)
            results: dict[int, list[Any]] = {}
            while left:
                size = rounded_up(lengths[left[0]], bits)
                count = _rounded_down(max(most // size, 1), bits)
                chosen, left = left[:count], left[count:]
                layout = Layout(device, [lengths[index] for index in chosen], rounded_up(len(chosen), bits), size)
                made = function(layout, *zip(*(requests[index] for index in chosen), strict=True))
                results |= {index: own for index, *own in zip(chosen, *made, strict=True)}
            return [results[index] for index in range(len(requests))]

        self._task = device.task(run)

    def __call__(self, *arguments: Any) -> list[Any]:
        return self._batcher.call(self._task, arguments)
