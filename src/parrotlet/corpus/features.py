"""A recording as a vocoder with given audio settings takes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS, RATE
from parrotlet.audio.mel import Spectrogram, at_full_level, log_mel
from parrotlet.audio.samples import Samples
from parrotlet.corpus.mel import FFT_SAMPLES, WINDOW_SAMPLES, mel_of
from parrotlet.corpus.pitch import Pitch, pitch_of
from parrotlet.corpus.recording import STEP_SAMPLES, at_rate, levelled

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
