"""What a decoder's attention tells: when each token was said, and whether some were skipped or said twice."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Attention = NDArray[np.float32]
"""(frames, tokens)"""

# A spoken token draws about five frames' worth of attention. A short word may draw little, so a fault must be longer.
_SKIPPED_FRAMES_PER_TOKEN = 0.25
_MIN_FAULT_TOKENS = 4
_MIN_REPEATED_FRAMES = 14


class Fault(NamedTuple):
    kind: str
    """"skipped" or "repeated"."""
    tokens: range


def clearest(heads: NDArray[np.float32]) -> Attention:
    """Of (frames, heads, tokens), the head that follows the text: each frame has a token, and each token a frame."""
    return heads[:, np.argmax(heads.max(2).mean(0) * heads.max(0).mean(1))]


def monotonic_path(attention: Attention) -> NDArray[np.intp]:
    """The likeliest token for each frame, among the paths that never go back."""
    scores = np.log(attention + 1e-4, dtype=np.float64)
    for frame in range(1, len(scores)):
        scores[frame] += np.maximum.accumulate(scores[frame - 1])
    path, token = np.empty(len(scores), np.intp), scores.shape[1]
    for frame in reversed(range(len(scores))):
        path[frame] = token = int(scores[frame, : token + 1].argmax())
    return path


def faults(attention: Attention, path: NDArray[np.intp]) -> Iterator[Fault]:
    for run in _runs(attention.sum(0) < _SKIPPED_FRAMES_PER_TOKEN, _MIN_FAULT_TOKENS):
        yield Fault("skipped", run)
    # A path that cannot go back must wait while a stretch is said for the other time.
    peaks = attention.argmax(1)
    for run in _runs(np.abs(peaks - path) >= _MIN_FAULT_TOKENS // 2, _MIN_REPEATED_FRAMES):
        said = peaks[run.start : run.stop]
        yield Fault("repeated", range(said.min(), said.max() + 1))


def _runs(flags: NDArray[np.bool_], shortest: int) -> list[range]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [range(start, stop) for start, stop in edges if stop - start >= shortest]
