"""Keeping sentences equally loud. Left alone, very short ones and those at a shifted pitch come out 3 to 9 dB quiet."""

import functools
import math

import numpy as np

from parrotlet.synthesis.fast.framing import MEL_BANDS, MEL_MEAN, MEL_SCALE, RATE
from parrotlet.synthesis.fast.render import Floats

_TARGET_DB = -22.0  # of full scale, over the frames that sound
_NATURAL_DB = 1.0  # a sentence this near the target is left as it is
_MOST_DB = 12.0


def gain_for(mel: Floats) -> float:
    """The mel foretells the audio's level to within half a decibel, so the gain is known before any audio is."""
    power = (np.exp(2 * (mel * MEL_SCALE + MEL_MEAN)) * _band_shares()).sum(1)
    lacking_db = _TARGET_DB - 10 * math.log10(power[power >= power.max() / 100].mean())
    return 10 ** (math.copysign(min(max(abs(lacking_db) - _NATURAL_DB, 0), _MOST_DB), lacking_db) / 20)


@functools.cache
def _band_shares() -> Floats:
    """Each band's part of the spectrum, times 1.2, which a band's mean magnitude understates its power by."""
    widths = (1 + RATE / 2 / 700) ** (np.arange(MEL_BANDS, dtype=np.float32) / (MEL_BANDS + 1))
    return 1.2 * widths / widths.sum()
