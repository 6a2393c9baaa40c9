"""Batches of examples of like length, as a function of the step alone, so that a checkpoint needs no sampler."""

import itertools
from collections.abc import Sequence

import numpy as np

_JITTER = 0.08  # of an example's length, so that it meets other neighbours in each epoch


class Batches:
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
