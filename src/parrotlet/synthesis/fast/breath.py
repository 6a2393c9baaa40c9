"""The vocoder's noise: velvet noise (Järveläinen and Karjalainen, 2007), impulses of random sign among zeros.

It is as white as Gaussian noise. Every hop has its impulses in the same places, so a frame's spectrum is one small
matrix product, which costs a third of an FFT. Random numbers come from `random`: numpy's would add 8 ms to start-up.
"""

import functools
import math
import random

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import HOP_SAMPLES

SPACING_SAMPLES = 5
IMPULSES_PER_HOP = HOP_SAMPLES // SPACING_SAMPLES
_FIXED_HOPS = 1024


def impulse_places() -> NDArray[np.int64]:
    """The samples of a hop that are not zero. Evenly spaced ones would repeat the spectrum."""
    return np.arange(0, HOP_SAMPLES, SPACING_SAMPLES) + _random_integers(1, IMPULSES_PER_HOP) % SPACING_SAMPLES


@functools.cache
def fixed_signs() -> NDArray[np.float32]:
    """(hops, impulses): the stretch of noise that all breath is cut from."""
    bits = np.unpackbits(_random_integers(0, _FIXED_HOPS * IMPULSES_PER_HOP // 16).view(np.uint8))
    return (bits * np.float32(2) - 1).reshape(_FIXED_HOPS, -1)


def chosen_hops(seed: int, frames: int) -> NDArray[np.uint16]:
    """Which of those make a sentence's noise. It has one more hop than frames."""
    return _random_integers(seed, frames + 1) % _FIXED_HOPS


def fixed_noise() -> NDArray[np.float32]:
    """The same stretch as samples of unit power, for `models.fast_voice.vocoder.render`."""
    hops = np.zeros((_FIXED_HOPS, HOP_SAMPLES), np.float32)
    hops[:, impulse_places()] = fixed_signs() * math.sqrt(SPACING_SAMPLES)
    return hops.ravel()


def noise_runs(seed: int, frames: int) -> NDArray[np.int64]:
    """The sample of `fixed_noise` at which each chosen hop starts."""
    return chosen_hops(seed, frames).astype(np.int64) * HOP_SAMPLES


def _random_integers(seed: int, count: int) -> NDArray[np.uint16]:
    return np.frombuffer(random.Random(seed).randbytes(2 * count), "<u2")
