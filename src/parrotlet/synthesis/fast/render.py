"""The vocoder's signal path, block by block: from the network's controls to samples.

It computes what `models.fast_voice.vocoder.render` does, and a test holds the two together. That one must be
differentiable, and takes three FFTs a frame. This one takes one, since both sources are a few impulses, whose spectra
are small matrix products. Those are in a graph that all voices share, which recipes/voices/spectra.py defines.
Sines and the FFT stay in NumPy, where they are three times as fast.
"""

import functools
import math
import random
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import HIGHEST_HARMONIC_HZ, HOP_SAMPLES, RATE
from parrotlet.audio.framing import HOP_SAMPLES as HOP
from parrotlet.audio.samples import Floats, Samples
from parrotlet.synthesis.graphs import Graph

# The vocoder's noise: velvet noise (Järveläinen and Karjalainen, 2007), impulses of random sign among zeros.
#
# It is as white as Gaussian noise. Every hop has its impulses in the same places, so a frame's spectrum is one small
# matrix product, which costs a third of an FFT. Random numbers come from `random`: numpy's would add 8 ms to start-up.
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


ROW_BINS = 24
"""The bins are laid out in rows. A pulse's spectrum is then its first row times its first column."""
_LOWEST_HZ, _HIGHEST_HZ = 20, 4000  # a damaged voice must not ask for pulses without end


def graph_path(fft_samples: int) -> Path:
    return Path(__file__).with_name(f"spectra{fft_samples}.onnx")


def rows_of(fft_samples: int) -> int:
    return math.ceil((fft_samples // 2 + 1) / ROW_BINS)


class _Tables(NamedTuple):
    spectra: Graph
    rates: Floats
    """With `offsets`, the angles whose sines are a pulse's first row, that row times i, and its first column."""
    offsets: Floats
    window_spectra: NDArray[np.complex64]
    """The first row of the window's spectrum, for each hop at which a frame can start."""
    taper: Floats


@functools.cache
def _tables(fft_samples: int) -> _Tables:
    row, column = np.arange(ROW_BINS), ROW_BINS * np.arange(rows_of(fft_samples))
    rates = -2 * np.pi / fft_samples * np.concatenate([row.repeat(2), row.repeat(2), column, column])
    quarters = np.concatenate([[1, 0] * ROW_BINS, [2, 1] * ROW_BINS, np.repeat([1, 0], len(column))])
    spare = fft_samples // 2 - HOP
    window = np.pad(np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)) ** 2, spare)
    windows = [np.roll(window, start) for start in range(0, fft_samples, HOP)]
    rise, fall = np.split(np.sin(np.pi * np.arange(spare) / spare) ** 2, 2)
    return _Tables(
        Graph(graph_path(fft_samples).read_bytes()),
        rates.astype(np.float32),
        (np.pi / 2 * quarters).astype(np.float32),
        np.fft.rfft(windows)[:, :ROW_BINS].astype(np.complex64),
        np.concatenate([rise, np.ones(fft_samples - spare), fall], dtype=np.float32),
    )


class _Pulses(NamedTuple):
    samples: Floats
    """When each falls, round the FFT's length."""
    of_frames: NDArray[np.int64]
    """(frames, count). All frames take the same count, and give no weight to those beyond their window."""
    weights: Floats
    level: Floats
    """(frames, 1): the mean of a frame's pulses, which the train does not have."""


def _pulses(stretch_hz: Floats, cycles: NDArray[np.float64], fft_samples: int) -> _Pulses:
    """`cycles` counts them up to the start of each stretch, and to the end of the last."""
    top_hz, starts = np.maximum(stretch_hz[:-1], stretch_hz[1:]), np.arange(len(cycles))
    count = math.ceil(top_hz.max() * (2 * HOP / RATE))
    hops = np.interp(np.arange(int(cycles[-1]) + count + 1), cycles, starts)  # the spare ones lie at the very end
    of_frames = np.ceil(cycles[:-2, None]).astype(np.int64) + np.arange(count)
    into_window = np.minimum(hops[of_frames] - starts[:-2, None], 2, dtype=np.float32)
    periods = RATE / stretch_hz.take(hops.astype(np.int64), mode="clip")
    level = np.sqrt(0.5 / np.floor(HIGHEST_HARMONIC_HZ / top_hz))[:, None]  # for a train of unit power
    weights = np.sin(into_window * (np.pi / 2)) ** 2 * periods[of_frames] * level
    samples = np.fmod(hops * HOP + (fft_samples / 2 - HOP - 0.5), fft_samples).astype(np.float32)
    return _Pulses(samples, of_frames, weights, level)


class Renderer:
    """One sentence. Its samples do not depend on how its frames are divided into blocks."""

    def __init__(self, pitch_hz: Floats, fft_samples: int, seed: int, gain: float = 1.0) -> None:
        self._tables = tables = _tables(fft_samples)
        self._frames = frames = len(pitch_hz)
        # Stretch i of the sources runs from the centre of frame i - 1 to that of frame i, at frame i's pitch.
        stretch_hz = np.fmin(np.fmax(np.concatenate([pitch_hz, pitch_hz[-1:]]), _LOWEST_HZ), _HIGHEST_HZ)
        cycles = np.concatenate([[0], stretch_hz.cumsum(dtype=np.float64) * (HOP / RATE)])
        self._pulses = _pulses(stretch_hz, cycles, fft_samples)
        # Time runs round the FFT's length, so that two frames can share a pulse. Their filters turn it back.
        start_hop = np.arange(frames) % (fft_samples // HOP)
        self._means = self._pulses.level * tables.window_spectra[start_hop]
        centre_phase = 2 * np.pi * np.modf(cycles[1:-1])[0]
        self._timing = np.array([centre_phase, stretch_hz[:-1], stretch_hz[1:], start_hop], np.float32).T
        hops = chosen_hops(seed, frames)
        self._noise_hops = np.array([hops[:-1], hops[1:]]).T

        self._taper = gain * tables.taper
        self._hops = np.zeros((frames + fft_samples // HOP - 1, HOP), np.float32)
        self._added = 0
        self._margin = (fft_samples - HOP) // 2  # how far the first frame reaches before the audio's start
        self._taken = self._margin

    def sounds(self, first: int, controls: Floats) -> Floats:
        """What each frame from `first` on contributes, (frames, FFT size). Any thread may ask, in any order."""
        tables, block, fft_samples = self._tables, slice(first, first + len(controls)), len(self._taper)
        pulses = self._pulses.of_frames[block]
        waves = self._pulses.samples[pulses[0, 0] : pulses[-1, -1] + 1, None] * tables.rates
        waves += tables.offsets
        timing = self._timing[block].copy()
        timing[:, 0] -= np.arctan2(controls[:, -1], controls[:, -2])  # the flutter's lag
        signs = fixed_signs().take(self._noise_hops[block], 0).reshape(len(controls), -1)
        voiced, pulse_gain, pulse_phase, unvoiced, noise_gain = tables.spectra(
            controls, timing, np.sin(waves, out=waves), pulses - pulses[0, 0], self._pulses.weights[block], signs
        )
        voiced, unvoiced = voiced.reshape(unvoiced.shape).view(np.complex64), unvoiced.view(np.complex64)
        unvoiced *= noise_gain
        voiced[:, :ROW_BINS] -= self._means[block]
        voiced[:, HIGHEST_HARMONIC_HZ * fft_samples // RATE + 1 :] = 0
        response = np.empty_like(voiced)
        np.multiply(np.cos(pulse_phase, out=noise_gain), pulse_gain, out=response.real)
        np.multiply(np.sin(pulse_phase, out=noise_gain), pulse_gain, out=response.imag)
        response *= voiced
        response += unvoiced
        sounds: NDArray[Any] = unvoiced.view(np.float32)[:, :fft_samples]  # memory that is in the cache already
        np.fft.irfft(response, fft_samples, out=sounds)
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
