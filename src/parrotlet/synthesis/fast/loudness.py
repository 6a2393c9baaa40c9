"""Levels, from the mel, which foretells the audio's to about a decibel before any audio is made."""

import functools
import math

import numpy as np

from parrotlet.audio.framing import MEL_BANDS, MEL_MEAN, MEL_SCALE, RATE
from parrotlet.synthesis.fast.render import Floats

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
