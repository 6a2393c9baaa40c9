"""What a decoder's attention tells: when each token was said, and whether some were skipped or said twice."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Attention = NDArray[np.float32]
"""(frames, tokens)"""

# A spoken token draws about five frames' worth of attention, and in trained models no word drew under 1.6 for each.
_SKIPPED_FRAMES_PER_TOKEN = 0.75
_MIN_FAULT_TOKENS = 2
_GLANCE_FRAMES = 4  # attention may stray for this long


class Fault(NamedTuple):
    kind: str
    """"skipped" or "repeated"."""
    tokens: Sequence[int]


def clearest(heads: NDArray[np.float32]) -> Attention:
    """Of (frames, heads, tokens), the head that follows the text: it keeps to a path, on which each token has a frame.

    Sharpness alone would not tell, since other heads look sharply at like sounds anywhere in the text.
    """

    def clarity(head: Attention) -> float:
        on_path = head * (monotonic_path(head)[:, None] == np.arange(head.shape[1]))
        return on_path.max(1).mean() * on_path.max(0).mean()

    return max(heads.swapaxes(0, 1), key=clarity)


def monotonic_path(attention: Attention) -> NDArray[np.intp]:
    """The likeliest token for each frame, among the paths that never go back."""
    scores = np.log(attention + 1e-4, dtype=np.float64)
    for frame in range(1, len(scores)):
        scores[frame] += np.maximum.accumulate(scores[frame - 1])
    path, token = np.empty(len(scores), np.intp), scores.shape[1]
    for frame in reversed(range(len(scores))):
        path[frame] = token = int(scores[frame, : token + 1].argmax())
    return path


def faults(attention: Attention, words: Sequence[list[int]]) -> Iterator[Fault]:
    """`words` holds the tokens of each word's sounds."""
    drawn = attention.sum(0)
    for word in words:
        if len(word) >= _MIN_FAULT_TOKENS and drawn[word].mean() < _SKIPPED_FRAMES_PER_TOKEN:
            yield Fault("skipped", word)
    around = sliding_window_view(np.pad(attention.argmax(1), _GLANCE_FRAMES, "edge"), 2 * _GLANCE_FRAMES + 1)
    peaks = np.sort(around)[:, _GLANCE_FRAMES]
    furthest = np.maximum.accumulate(peaks)
    for run in _runs(furthest - peaks >= _MIN_FAULT_TOKENS, _GLANCE_FRAMES):
        yield Fault("repeated", range(peaks[run].min(), furthest[run.start] + 1))


def _runs(flags: NDArray[np.bool_], shortest: int) -> list[range]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [range(start, stop) for start, stop in edges if stop - start >= shortest]
