"""The log-mel and the pitch of a recording, for the fast voices or for any vocoder's audio settings."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS, MEL_FLOOR, MEL_MEAN, MEL_SCALE, RATE
from parrotlet.audio.mel import Spectrogram, at_full_level, log_mel
from parrotlet.audio.samples import Floats, Samples
from parrotlet.corpus.recording import STEP_SAMPLES, at_rate, levelled
from parrotlet.synthesis.graphs import quiet_runtime

if TYPE_CHECKING:
    from swift_f0 import SwiftF0

FFT_SAMPLES, WINDOW_SAMPLES = 1024, 3 * HOP_SAMPLES

_BLOCK_FRAMES = 128  # few enough to stay in the cache

_TRACKER_RATE = 16_000  # at any other it would import a resampler under the LGPL
_LOWEST_HZ, _HIGHEST_HZ = 55, 600
_UNKNOWN_HZ = 170  # between a man's and a woman's

FAST_AUDIO: Mapping[str, Any] = {
    "sample_rate": RATE,
    "n_fft": FFT_SAMPLES,
    "win_length": WINDOW_SAMPLES,
    "hop_length": HOP_SAMPLES,
    "n_mels": MEL_BANDS,
    "fmin": 0.0,
    "fmax": RATE / 2,
    "window": "hann",
    "logarithm": "fast",
}
"""Of the fast voices and the any-speaker vocoder, whose mel has bands and a scale of its own."""


def mel_of(samples: Samples) -> Floats:
    """Normalised, (frames, bands). A frame is centred on its own hop."""
    from scipy.fft import rfft

    frames = sliding_window_view(np.pad(samples, HOP_SAMPLES), WINDOW_SAMPLES)[::HOP_SAMPLES]
    blocks = np.split(frames, range(_BLOCK_FRAMES, len(frames), _BLOCK_FRAMES))
    bands = np.concatenate([np.abs(rfft(block * _window(), FFT_SAMPLES)) @ _bank() for block in blocks])
    return (np.log(np.maximum(bands, MEL_FLOOR)) - MEL_MEAN) / MEL_SCALE


def edges_hz() -> NDArray[np.float64]:
    """The centre of each band, after the lower edge of the first and before the upper edge of the last."""
    return 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), MEL_BANDS + 2))


@functools.cache
def _bank() -> Floats:
    """Triangles, (bins, bands), that each average magnitudes."""
    bins = np.fft.rfftfreq(FFT_SAMPLES, 1 / RATE)
    bank = np.stack([np.interp(bins, corners, (0, 1, 0)) for corners in sliding_window_view(edges_hz(), 3)], 1)
    return (bank / bank.sum(0)).astype(np.float32)


@functools.cache
def _window() -> Floats:
    """Scaled so that white noise keeps its level."""
    window = np.hanning(WINDOW_SAMPLES + 1)[:-1]
    return (window / np.linalg.norm(window)).astype(np.float32)


class Pitch(NamedTuple):
    """For each frame of the fast voice."""

    hz: Floats
    """Drawn straight through unvoiced sounds."""
    voiced: NDArray[np.bool_]


def pitch_of(samples: Samples) -> Pitch:
    """`samples` are at 24 kHz, and near the common level."""
    track = _tracker().detect(at_rate(samples, RATE, _TRACKER_RATE), _TRACKER_RATE, _LOWEST_HZ, _HIGHEST_HZ)
    seconds, sure = (np.arange(len(samples) // HOP_SAMPLES) + 0.5) * HOP_SAMPLES / RATE, track.confidence >= 0.5
    if not sure.any():
        return Pitch(np.full(len(seconds), _UNKNOWN_HZ, np.float32), np.zeros(len(seconds), bool))
    log_hz = np.interp(seconds, track.timestamps[sure], np.log(track.pitch_hz[sure]))
    return Pitch(np.exp(log_hz, dtype=np.float32), np.interp(seconds, track.timestamps, track.confidence) >= 0.5)


@functools.cache
def _tracker() -> "SwiftF0":
    quiet_runtime()
    from swift_f0 import SwiftF0

    return SwiftF0(threads=1)


class Features(NamedTuple):
    samples: Samples
    """At the vocoder's rate and at the level that it learned from, with a hop for each frame."""
    mel: Spectrogram
    """(frames, bands)"""
    pitch: Pitch | None = None
    """For a vocoder that needs it."""


def features_of(samples: Samples, rate: int, audio: Mapping[str, Any], *, with_pitch: bool = True) -> Features:
    """`audio` holds the settings, as a voice file does."""
    samples = at_rate(samples, rate, audio["sample_rate"])
    length = len(samples) + -len(samples) % audio["hop_length"]
    samples = np.pad(samples, (0, length - len(samples) + -length % STEP_SAMPLES))
    samples = (at_full_level if audio["logarithm"] == "ln" else levelled)(samples)[:length]
    if audio["logarithm"] == "fast":
        return Features(samples, mel_of(samples), pitch_of(samples) if with_pitch else None)
    return Features(samples, log_mel(samples, audio))
