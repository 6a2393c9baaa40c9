"""Examples kept on disk, a file for each, so that memory does not grow with the corpus; and batches of them."""

import itertools
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from parrotlet.corpus.segmentation import MOST_HELD_OUT, held_out_texts
from parrotlet.errors import InputError, OutputError
from parrotlet.files import replacing

Arrays = Mapping[str, NDArray[Any]]

_INDEX = "index.json"
_JITTER = 0.08  # of an example's length, so that it meets other neighbours in each epoch


class Label(NamedTuple):
    text: str
    speaker: str | None
    seconds: float


class _Index(msgspec.Struct):
    identity: dict[str, Any]
    labels: list[Label]


class Dataset:
    """`dataset[index]` is what `Recipe.example` made of a clip, as tensors.

    Attributes:
        training: The indices to learn from.
        held_out: The indices to validate on.
        labels: The text, speaker and seconds of each example.
    """

    def __init__(self, folder: Path, labels: Sequence[Label]) -> None:
        self._folder, self.labels = folder, labels
        held_out = set(held_out_texts(label.text for label in labels))
        self.training = [index for index, label in enumerate(labels) if label.text not in held_out]
        self.held_out = [index for index, label in enumerate(labels) if label.text in held_out][:MOST_HELD_OUT]
        self.held_out = self.held_out or self.training[:MOST_HELD_OUT]  # if there is nothing to spare

    @classmethod
    def write(cls, folder: Path, identity: dict[str, Any], examples: Iterable[tuple[Label, Arrays]]) -> Self:
        """Replaces whatever the folder held."""
        (folder / _INDEX).unlink(missing_ok=True)  # first, so that a kill leaves nothing that passes for complete
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        labels: list[Label] = []
        for label, arrays in examples:
            data = safetensors.numpy.save({name: array.copy() for name, array in arrays.items()})
            try:
                (folder / f"{len(labels)}.safetensors").write_bytes(data)
            except OSError as error:
                raise OutputError(f"cannot write features to {folder}: {error.strerror}") from error
            labels.append(label)
        with replacing(folder / _INDEX) as file:
            file.write(msgspec.json.encode(_Index(identity, labels)))
        return cls(folder, labels)

    @classmethod
    def find(cls, folder: Path, identity: dict[str, Any]) -> Self | None:
        """Those that `write` completed, if all of this identity was in theirs."""
        try:
            index = msgspec.json.decode((folder / _INDEX).read_bytes(), type=_Index)
        except (OSError, msgspec.DecodeError):
            return None
        return cls(folder, index.labels) if identity.items() <= index.identity.items() else None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        path = self._folder / f"{index}.safetensors"
        try:
            return {name: torch.from_numpy(array) for name, array in safetensors.numpy.load(path.read_bytes()).items()}
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(f"{path} is missing or damaged: delete {self._folder}, and run again") from error


def padded(tensors: Sequence[Tensor], multiple: int = 1, value: float = 0) -> Tensor:
    """Stacked, and as long as a multiple. Each new shape is slow at first, so few shapes are better than tight ones."""
    length = max(len(tensor) for tensor in tensors)
    longest = tensors[0].new_empty(length + -length % multiple, *tensors[0].shape[1:])
    return pad_sequence([*tensors, longest], batch_first=True, padding_value=value)[:-1]


class BucketSampler:
    """Batches of examples of like length. They follow from the seed and the step alone."""

    def __init__(self, items: Sequence[int], lengths: Sequence[float], total_length: float, seed: int) -> None:
        """`lengths` is indexed by item. A batch holds about `total_length`, and an epoch each item once."""
        self._items, self._seed = np.array(items), seed
        self._lengths = np.array(lengths)[self._items]
        ends = np.sort(self._lengths).cumsum()
        count = max(round(ends[-1] / total_length), 1)
        cuts = np.unique(np.searchsorted(ends, np.linspace(0, ends[-1], count + 1), side="right"))
        self._slices = [slice(*edges) for edges in itertools.pairwise(cuts)]
        self._epoch = -1
        self._batches: list[list[int]] = []

    def __len__(self) -> int:
        """The steps of an epoch."""
        return len(self._slices)

    def __getitem__(self, step: int) -> list[int]:
        epoch, index = divmod(step, len(self))
        if epoch != self._epoch:
            random = np.random.default_rng([self._seed, epoch])
            order = self._items[np.argsort(self._lengths * random.uniform(1 - _JITTER, 1 + _JITTER, len(self._items)))]
            self._epoch, self._batches = epoch, [order[self._slices[i]].tolist() for i in random.permutation(len(self))]
        return self._batches[index]
