"""The vocoder's signal path on NumPy, block by block.

It computes what `models.fast_voice.vocoder.render` does, and a test holds the two together. That one must be
differentiable; this one works in place and makes each source sample once, at a quarter of the cost.
"""

import functools
import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.samples import Samples
from parrotlet.synthesis.fast.framing import HIGHEST_HARMONIC_HZ, RATE
from parrotlet.synthesis.fast.framing import HOP_SAMPLES as HOP

Floats = NDArray[np.float32]

_NOISE_SAMPLES = 1 << 15


class _Tables(NamedTuple):
    before_centre: Floats
    window: Floats
    loudest: Floats
    """A row, which NumPy compares several times faster than a scalar."""
    noise: Floats
    """Every run of one hop in the fixed noise."""


def fixed_noise() -> Floats:
    """The stretch of Gaussian noise that all breath is cut from."""
    # By Box and Muller: numpy.random would add 8 ms to start-up, and fresh noise a quarter to rendering.
    radius, turn = (_random_integers(0, 2 * (_NOISE_SAMPLES + HOP)).reshape(2, -1) + np.float32(0.5)) / (1 << 16)
    return np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * turn)


def noise_runs(seed: int, frames: int) -> NDArray[np.uint16]:
    """Where each hop of a sentence's noise starts in the fixed noise. It has one more hop than frames."""
    return _random_integers(seed, frames + 1) % _NOISE_SAMPLES


@functools.cache
def _tables() -> _Tables:
    offsets = np.arange(-HOP, HOP, dtype=np.float32) + 0.5
    runs = np.lib.stride_tricks.sliding_window_view(fixed_noise(), HOP)
    window = np.cos(np.pi * offsets / (2 * HOP)) ** 2
    return _Tables(offsets[:HOP], window, np.full_like(window, 5), runs)


@functools.cache
def _taper(fft_samples: int) -> Floats:
    spare = fft_samples // 2 - HOP
    rise, fall = np.split(np.sin(np.pi * np.arange(spare, dtype=np.float32) / spare) ** 2, 2)
    return np.concatenate([rise, np.ones(fft_samples - spare, np.float32), fall])


def _random_integers(seed: int, count: int) -> NDArray[np.uint16]:
    return np.frombuffer(random.Random(seed).randbytes(2 * count), "<u2")


class Renderer:
    """One sentence. Its samples do not depend on how its frames are divided into blocks."""

    def __init__(self, pitch_hz: Floats, fft_samples: int, seed: int, gain: float = 1.0) -> None:
        # Stretch i of the sources runs from the centre of frame i - 1 to that of frame i, at frame i's pitch.
        pitch_hz = np.append(pitch_hz, pitch_hz[-1])[:, None]
        self._cycles_per_sample = pitch_hz / RATE
        self._end_phase = (np.cumsum(pitch_hz.astype(np.float64) * (HOP / RATE), 0) % 1).astype(np.float32)
        self._harmonics = np.floor(HIGHEST_HARMONIC_HZ / pitch_hz)
        self._taper = gain * _taper(fft_samples)
        self._frames = len(pitch_hz) - 1
        self._noise_runs = noise_runs(seed, self._frames)
        self._hops = np.zeros((self._frames + fft_samples // HOP - 1, HOP), np.float32)
        self._added = 0
        self._margin = (fft_samples - HOP) // 2  # how far the first frame reaches before the audio's start
        self._taken = self._margin

    def noise(self, stretches: slice) -> Floats:
        return _tables().noise[self._noise_runs[stretches]]

    def sounds(self, first: int, filters: Sequence[Floats]) -> Floats:
        """What each frame from `first` on contributes, (frames, FFT size). Any thread may ask, in any order.

        `filters` are those of `models.fast_voice.vocoder.Filters`, each (frames, n), and are overwritten.
        """
        pulse_gain, pulse_phase, noise_gain, level, flutter = filters
        # Scaled both ways, since NumPy's unscaled forward transform runs in double precision at half the speed.
        voiced, unvoiced = np.fft.rfft(
            self._sources(slice(first, first + len(level) + 1), level, flutter), norm="ortho"
        )
        unvoiced *= noise_gain
        response = np.empty_like(voiced)
        np.multiply(np.cos(pulse_phase, out=noise_gain), pulse_gain, out=response.real)
        np.multiply(np.sin(pulse_phase, out=noise_gain), pulse_gain, out=response.imag)
        voiced *= response
        voiced += unvoiced
        sounds: NDArray[Any] = np.fft.irfft(voiced, norm="ortho")
        sounds *= self._taper
        return sounds

    def add(self, sounds: Floats) -> None:
        """The next frames."""
        count, first = len(sounds), self._added
        for hop in reversed(range(sounds.shape[1] // HOP)):  # oldest frame first, so that every sum has one order
            self._hops[first + hop : first + hop + count] += sounds[:, hop * HOP : (hop + 1) * HOP]
        self._added += count

    def take(self) -> Samples:
        """The whole hops that no later frame can change, since the last call."""
        hops = self._added if self._added == self._frames else self._added - math.ceil(self._margin / HOP)
        end = hops * HOP + self._margin
        start, self._taken = self._taken, max(end, self._taken)
        return self._hops.reshape(-1)[start:end]

    def _sources(self, stretches: slice, level: Floats, flutter: Floats) -> Floats:
        """(2, frames, FFT size): windowed pulses and windowed noise."""
        tables = _tables()
        half_angle: NDArray[Any] = self._cycles_per_sample[stretches] * tables.before_centre
        half_angle += self._end_phase[stretches]
        half_angle -= np.rint(half_angle)
        half_angle *= np.pi
        half_angle += 1e-12  # never exactly zero, where the kernel is 0 / 0

        harmonics = self._harmonics[stretches]
        pulses = np.sin(half_angle * (2 * harmonics + 1))
        pulses /= np.sin(half_angle)
        pulses -= 1
        pulses *= np.sqrt(0.5 / harmonics)

        half_angle *= 2
        sway = _by_frame(half_angle) - np.arctan2(flutter[:, 1:], flutter[:, :1])
        np.cos(sway, out=sway)
        sway *= np.hypot(flutter[:, 1:], flutter[:, :1])
        level += sway
        np.exp(np.minimum(level, tables.loudest, out=level), out=level)
        level *= _by_frame(self.noise(stretches))

        sources = np.zeros((2, len(level), len(self._taper)), np.float32)
        middle = slice(len(self._taper) // 2 - HOP, len(self._taper) // 2 + HOP)
        np.multiply(_by_frame(pulses), tables.window, out=sources[0, :, middle])
        np.multiply(level, tables.window, out=sources[1, :, middle])
        return sources


def _by_frame(stretches: Floats) -> Floats:
    """A view whose row i is the two stretches around frame i's centre."""
    return np.ndarray((len(stretches) - 1, 2 * HOP), np.float32, stretches, strides=stretches.strides)
