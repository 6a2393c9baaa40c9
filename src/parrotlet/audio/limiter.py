"""Keeping peaks under full scale by easing the gain down around them, since clipping would be harsh."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from parrotlet.audio.samples import Samples

CEILING = 0.95
_BLOCK = 96  # samples that share a peak
_EASE = 2  # blocks to either side: the gain moves more slowly than a low voice's pitch period
_REACH = (2 * _EASE + 2) * _BLOCK


def limited(pieces: Iterable[Samples]) -> Iterator[Samples]:
    """Samples far from any peak pass unchanged, and the result does not depend on how the audio was cut."""
    held = np.zeros(_REACH, np.float32)  # what was last given out, then what was not yet
    for piece in pieces:
        held = np.concatenate([held, piece])
        ready = len(held) // _BLOCK * _BLOCK - _REACH
        if ready > _REACH:
            yield _eased(held[: ready + _REACH])[_REACH:ready]
            held = held[ready - _REACH :]
    padding = np.zeros(-len(held) % _BLOCK + _REACH, np.float32)
    yield _eased(np.concatenate([held, padding]))[_REACH : len(held)]


def _eased(samples: Samples) -> Samples:
    if max(samples.max(), -samples.min()) <= CEILING:
        return samples
    needed = CEILING / np.maximum(np.abs(samples).reshape(-1, _BLOCK).max(1), CEILING)
    lowest = sliding_window_view(np.pad(needed, 2 * _EASE + 1, constant_values=1), 2 * _EASE + 3).min(1)
    gain = sliding_window_view(lowest, 2 * _EASE + 1).mean(1)
    return samples * np.interp(np.arange(len(samples)), (np.arange(len(gain)) + 0.5) * _BLOCK, gain).astype(np.float32)
