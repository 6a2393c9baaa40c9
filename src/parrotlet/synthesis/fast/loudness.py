"""Levels, from the mel, which foretells the audio's to about a decibel before any audio is made."""

import functools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS, MEL_MEAN, MEL_SCALE, RATE
from parrotlet.audio.samples import Floats, Samples

TARGET_DB = -22.0  # of full scale, over the frames that sound
_NATURAL_DB = 1.0  # a sentence this near the target is left as it is
_MOST_DB = 12.0


def frame_power(mel: Floats) -> Floats:
    return np.einsum("fb,b->f", np.exp(mel * (2 * MEL_SCALE)), _band_weights())  # `@` would wake BLAS's threads


def gain_for(power: Floats) -> float:
    """Left alone, very short sentences and those at a shifted pitch come out 3 to 9 dB quiet."""
    sounding = power[power >= power.max() / 100]
    lacking_db = TARGET_DB - 10 * math.log10(sounding.sum() / len(sounding))
    return 10 ** (math.copysign(min(max(abs(lacking_db) - _NATURAL_DB, 0), _MOST_DB), lacking_db) / 20)


@functools.cache
def _band_weights() -> Floats:
    """Each band's part of the spectrum, times 1.2, which a band's mean magnitude understates its power by."""
    widths = (1 + RATE / 2 / 700) ** (np.arange(MEL_BANDS, dtype=np.float32) / (MEL_BANDS + 1))
    return 1.2 * math.exp(2 * MEL_MEAN) * widths / widths.sum()


_KEPT_FRAMES = 2  # beside each sound, in which it dies away or builds up
_NEIGHBOURS = np.ones(2 * _KEPT_FRAMES + 1, bool)


class Silences:
    def __init__(self, power: Floats, silence_db: float) -> None:
        sounds = power >= min(10 ** (silence_db / 10), power.max())
        self.sounding = np.correlate(sounds, _NEIGHBOURS, "full")[_KEPT_FRAMES:-_KEPT_FRAMES].nonzero()[0]
        """The frames to vocode."""
        self._frames = len(power)

    def restored(self, pieces: Iterable[Samples]) -> Iterator[Samples]:
        """`pieces` are the audio of the sounding frames, each in whole hops."""
        taken = given = 0
        for piece in pieces:
            hops = piece.reshape(-1, HOP_SAMPLES)
            places = self.sounding[taken : taken + len(hops)]
            taken += len(hops)
            end = self.sounding[taken] if taken < len(self.sounding) else self._frames
            restored = np.zeros((end - given, HOP_SAMPLES), np.float32)
            restored[places - given] = hops
            given = end
            yield restored.ravel()
