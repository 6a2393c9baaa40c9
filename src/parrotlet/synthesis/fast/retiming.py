"""Speed and pauses: the steps that each token gets, and then editing the frames in time before the vocoder."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import MEL_FLOOR, MEL_MEAN, MEL_SCALE
from parrotlet.audio.samples import Floats
from parrotlet.text.tokens import END, MARKS, START
from parrotlet.text.words import Phone

Places = NDArray[np.float64]

_SLOWEST = 0.6
# The model makes this power of a higher speed. More sounds smoother, but swallows the phones that fall to one step.
_SHARE_OF_HASTE = 0.45
_PAUSE_CLAIM = 0.3
_SILENCE = (math.log(MEL_FLOOR) - MEL_MEAN) / MEL_SCALE
_FADE_DEPTH, _FADE_FRAMES = 1.5, 4
_SYLLABLE_FRAMES = 24
_AUDIBLE_RANGE = 1.6  # 35 dB, in the mel's units
_FAINT = -0.6  # a change below this level of the mel does not count as one
_LEAST_KEPT = 0.1  # of the average share, even where nothing changes


class Frames(NamedTuple):
    mel: Floats
    """(frames, bands)."""
    pitch_hz: Floats
    edges: Places
    """The frame at which each token starts, and at which the last ends."""

    def sampled(self, places: Places) -> Self:
        """New frames from the given fractional places among these, which must not fall."""
        edges = np.searchsorted(places, self.edges - 0.5).astype(np.float64)
        return type(self)(between(self.mel, places), between(self.pitch_hz, places), edges)

    def with_silence(self, near: float, radius: int, count: int) -> Self:
        """With `count` silent frames cut in at the quietest place within `radius` of the frame `near`."""
        start = min(max(round(near) - radius, 0), len(self.mel) - 1)
        at = start + int(self.mel[start : start + 2 * radius + 1].mean(1).argmin())
        mel = np.insert(self.mel, [at] * count, _SILENCE, 0)
        # The sound fades into the silence and out of it.
        distance = np.maximum(at - np.arange(len(mel)), np.arange(len(mel)) - (at + count - 1)).clip(0)
        return type(self)(
            _faded(mel, distance),
            np.insert(self.pitch_hz, [at] * count, self.pitch_hz[at]),
            self.edges + count * (self.edges > near),
        )

    def cut(self, start: int, end: int) -> Self:
        """Only those frames, which fade in and out where others are cut off."""
        places = np.arange(start, end)
        distance = np.minimum(places - start if start else np.inf, end - 1 - places if end < len(self.mel) else np.inf)
        mel = _faded(self.mel[start:end], distance)
        return type(self)(mel, self.pitch_hz[start:end], self.edges - start)

    def first_sound(self, token: int) -> float:
        """The frame at which a word is first heard after a pause. Its first token may begin with more silence."""
        start = min(int(self.edges[token]), len(self.mel) - 1)
        level = self.mel[start : start + _SYLLABLE_FRAMES].max(1)
        return start + int((level > level.max() - _AUDIBLE_RANGE).argmax()) + 0.5


def _faded(mel: Floats, distance: NDArray[Any]) -> Floats:
    """`distance` is each frame's from a silence."""
    depth = _FADE_DEPTH * (1 - distance / _FADE_FRAMES).clip(0) ** 2
    return np.maximum(mel - depth.reshape(-1, 1), _SILENCE).astype(np.float32)


def between(rows: Floats, places: Places) -> Floats:
    """The rows at fractional places, each on the line between its neighbours."""
    before, share = places.astype(int), (places % 1).astype(np.float32)
    low, high = rows[before], rows[np.minimum(before + 1, len(rows) - 1)]
    return low + share.reshape(-1, *[1] * (rows.ndim - 1)) * (high - low)


def places_for(count: int, mel: Floats) -> Places:
    """Where to take `count` frames from these, for `Frames.sampled`.

    Fewer frames are taken mostly where the spectrum changes, so that steady sounds shorten and transitions stay.
    """
    middles = np.arange(count) + 0.5
    if count >= len(mel):
        return (middles * len(mel) / count - 0.5).clip(0, len(mel) - 1)
    change = np.sqrt(np.abs(np.gradient(np.maximum(mel, _FAINT), axis=0)).mean(1) + 1e-3)
    low, high = 0.0, 32.0  # which keeps every frame
    for _ in range(16):  # bisect for the factor at which the shares add up
        factor = (low + high) / 2
        kept = (change * factor).clip(_LEAST_KEPT * count / len(mel), 1)
        low, high = (factor, high) if kept.sum() < count else (low, factor)
    places = np.searchsorted(kept.cumsum(), middles).clip(0, len(mel) - 1)
    return np.convolve(np.pad(places, 1, "edge"), [0.2, 0.6, 0.2], "valid")


def rounded(steps: NDArray[np.float64]) -> NDArray[np.int64]:
    return (steps + 0.5).astype(np.int64)


def steps_at(speed: float, natural: NDArray[np.float64], phones: Sequence[Phone]) -> NDArray[np.int64]:
    """The part of a change of speed that the model makes well. The rest is made in its mel."""
    steps = rounded(natural)
    if speed < 1:
        slowed = rounded(natural / max(speed, _SLOWEST))
        if phones[0] == START:
            slowed[:2] = steps[:2]  # or they would fill with a stray vowel
        return slowed
    if speed == 1:
        return steps
    # Steps are dealt out by priority, like seats in an election: each token keeps one, and pauses give way first.
    claims = natural * [_PAUSE_CLAIM if phone.symbol in MARKS or phone in (START, END) else 1 for phone in phones]
    owners = np.repeat(np.arange(len(steps)), steps)
    rank = np.arange(len(owners)) - np.repeat(steps.cumsum() - steps, steps)
    priority = np.where(rank == 0, np.inf, claims[owners] / (rank + 0.5))
    count = max(round(len(owners) / speed**_SHARE_OF_HASTE), len(steps))
    return np.bincount(owners[np.argsort(-priority, kind="stable")[:count]])
