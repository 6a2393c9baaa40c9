"""Dividing the requests for a network into batches of bounded size, and laying their sentences out in tensors."""

import abc
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.gpu.device import Device

Arrays = Sequence[NDArray[Any]]
"""One for each sentence of a batch. As in the graphs, each has a batch axis of 1."""

Integers = NDArray[np.intp]


class Layout(abc.ABC):
    """A batch has `rows` of `size` places."""

    def __init__(self, device: Device, lengths: Sequence[int], owners: Integers, offsets: Integers) -> None:
        """For each place, its sentence and its distance from that one's start. The two broadcast to (rows, size)."""
        self.device, self.lengths = device, lengths
        counts = np.array(lengths)
        nearest = offsets.clip(0, counts[owners] - 1)
        self.rows, self.size = nearest.shape
        self.padding = device.upload([nearest != offsets])
        self._places = device.upload([nearest + (counts.cumsum() - counts)[owners]])

    @abc.abstractmethod
    def cut(self, batch: Any) -> list[Any]:
        """Undoes `padded`, with views. A batch that is some times longer than `size` gives as much longer sentences."""

    def padded(self, sequences: Sequence[Any]) -> Tensor:
        """Arrays or tensors, each (1, its length, ...), to (rows, size, ...). Padding repeats the nearest end."""
        if isinstance(sequences[0], Tensor):
            return torch.cat([*sequences], 1)[0][self._places]
        return self.device.upload([sequence[0] for sequence in sequences])[self._places]

    def padded_ids(self, ids: Arrays, table: nn.Embedding) -> Tensor:
        """On a GPU, an id beyond its table would end all work in the process."""
        if np.concatenate(ids, axis=1).max() >= table.num_embeddings:
            raise InputError("the voice is damaged: it lists more symbols or tones than its model has")
        return self.padded(ids).masked_fill(self.padding, table.padding_idx or 0)

    def fetched(self, batch: Tensor) -> Arrays:
        """Only to be handed back: they are filled in by the time that the task ends."""
        return self.cut(self.device.begin_download(batch))


class Rows(Layout):
    """A row for each sentence. Spare rows repeat the last."""

    def __init__(self, device: Device, lengths: Sequence[int], rows: int, size: int) -> None:
        self._owners = np.minimum(np.arange(rows), len(lengths) - 1)
        super().__init__(device, lengths, self._owners[:, None], np.arange(size))

    def each(self, values: Arrays) -> Tensor:
        """Each (1, ...), to (rows, ...)."""
        return self.device.upload([values[owner] for owner in self._owners])

    def cut(self, batch: Any) -> list[Any]:
        scale = batch.shape[1] // self.size
        return [batch[row : row + 1, : length * scale] for row, length in enumerate(self.lengths)]


class Strip(Layout):
    """All in one row, each between margins of padding. It wastes little, and suits layers that reach no further."""

    def __init__(self, device: Device, lengths: Sequence[int], margin: int, size: int) -> None:
        spans = np.array(lengths) + 2 * margin
        self.starts = spans.cumsum() - spans + margin
        spans[-1] += size - spans.sum()
        owners = np.arange(len(lengths)).repeat(spans)[None]
        super().__init__(device, lengths, owners, np.arange(size) - self.starts[owners])
        self._owners = device.upload([owners])

    def each(self, values: NDArray[Any]) -> Tensor:
        """A number for each sentence, to that number at each of its places, (1, size)."""
        return self.device.upload([values])[self._owners]

    def cut(self, batch: Any) -> list[Any]:
        scale = batch.shape[1] // self.size
        spans = zip(self.starts.tolist(), self.lengths, strict=True)
        return [batch[:, start * scale : (start + length) * scale] for start, length in spans]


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
