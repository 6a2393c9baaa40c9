"""Mel spectrograms of Parakeet's and PaddleSpeech's kind, on NumPy alone."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parrotlet.audio.samples import Samples

Spectrogram = NDArray[np.float32]

LN_FLOOR, LOG10_FLOOR = 1e-5, 1e-10

# Slaney's mel scale is linear up to 1 kHz, which is 15 mel, and takes 27 steps from there to 6.4 kHz.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000, 15, math.log(6.4) / 27


def mel_edges_hz(n_mels: int, fmin: float, fmax: float) -> NDArray[np.float64]:
    """The centre of each band, after the lower edge of the first and before the upper edge of the last."""
    low, high = (_KNEE_MEL * min(hz / _KNEE_HZ, 1) + math.log(max(hz / _KNEE_HZ, 1)) / _LOG_STEP for hz in (fmin, fmax))
    mels = np.linspace(low, high, n_mels + 2)
    return _KNEE_HZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) * _LOG_STEP))


def mel_filters(rate: int, n_fft: int, n_mels: int, fmin: float, fmax: float) -> Spectrogram:
    """Triangles of equal area, (n_mels, n_fft // 2 + 1)."""
    edges, bins = mel_edges_hz(n_mels, fmin, fmax), np.fft.rfftfreq(n_fft, 1 / rate)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(bins, hz, (0, 2 / (hz[2] - hz[0]), 0)) for hz in corners], np.float32)


def at_full_level(wav: ArrayLike) -> Samples:
    """Scaled to a peak of 0.999, as Parakeet's recipes scale each recording."""
    samples = np.asarray(wav, np.float32)
    return samples / (np.abs(samples).max(initial=0) or 1) * np.float32(0.999)


def magnitudes(padded: NDArray[Any], n_fft: int, win_length: int, hop_length: int) -> Spectrogram:
    """Under a Hann window, (n_fft // 2 + 1, frames). The first frame starts at the first sample."""
    spare = n_fft - win_length
    window = np.pad(np.hanning(win_length + 1)[:-1], (spare // 2, spare - spare // 2))
    frames = np.lib.stride_tricks.sliding_window_view(padded, n_fft)[::hop_length]
    return np.abs(np.fft.rfft(frames * window)).T.astype(np.float32)


def log_mel(samples: Samples, audio: Mapping[str, Any]) -> Spectrogram:
    """By a voice's audio settings, (frames, bands), with a frame for each hop that is begun.

    WaveFlow's frames are centred on the middle of their hops, and those of PaddleSpeech's vocoders on the start.
    """
    n_fft, hop, natural = audio["n_fft"], audio["hop_length"], audio["logarithm"] == "ln"
    before = max(n_fft - hop * natural, 0) // 2
    padded = np.pad(samples, (before, n_fft), "reflect")
    spectra = magnitudes(padded, n_fft, audio["win_length"], hop)[:, : math.ceil(len(samples) / hop)]
    bands = spectra.T @ mel_filters(audio["sample_rate"], n_fft, audio["n_mels"], audio["fmin"], audio["fmax"]).T
    return np.log(np.maximum(bands, LN_FLOOR)) if natural else np.log10(np.maximum(bands, LOG10_FLOOR))


def with_pitch(mel: Spectrogram, pitch_hz: NDArray[np.float32]) -> Spectrogram:
    """The pitch as one more channel, in octaves above 100 Hz."""
    return np.column_stack([mel, np.log2(pitch_hz / 100)])


def split_pitch(frames: Spectrogram, bands: int) -> tuple[Spectrogram, NDArray[np.float32] | None]:
    """Undoes `with_pitch`, if that was done, and holds the pitch to what a voice can have."""
    if frames.shape[1] == bands:
        return frames, None
    return np.ascontiguousarray(frames[:, :bands]), 100 * np.exp2(frames[:, bands].clip(-1, 3))
