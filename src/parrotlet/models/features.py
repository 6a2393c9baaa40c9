"""The log-mel spectrograms that the models were trained on.

There are two families, which do not mix. Parakeet's takes the natural logarithm of audio scaled to full level, and
suits Tacotron2, TransformerTTS and WaveFlow. PaddleSpeech's takes log10, and suits FastSpeech2 and the GAN vocoders.
"""

import math
from typing import Any, Literal, Self

import numpy as np
import soundfile
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.paddle.sources import File, as_file, read_array

Spectrogram = NDArray[np.float32]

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


class AudioProcessor:
    """Parakeet's mel spectrogram: magnitudes, (n_mels, frames). `LogMagnitude` takes their logarithm."""

    def __init__(
        self,
        sample_rate: int,
        n_fft: int,
        win_length: int,
        hop_length: int,
        n_mels: int = 80,
        fmin: float = 0,
        fmax: float | None = None,
        window: str = "hann",
        center: bool = True,
        pad_mode: Any = "reflect",
        normalize: bool = True,
    ) -> None:
        if window != "hann":
            raise InputError(f"only the Hann window is supported, not {window!r}")
        self.sample_rate, self.n_fft, self.hop_length = sample_rate, n_fft, hop_length
        self.center, self.pad_mode, self.normalize = center, pad_mode, normalize
        self.mel_filter = mel_filters(sample_rate, n_fft, n_mels, fmin, fmax or sample_rate / 2)
        spare = n_fft - win_length
        self._window = np.pad(np.hanning(win_length + 1)[:-1], (spare // 2, spare - spare // 2))

    def read_wav(self, filename: PathLike) -> Samples:
        """Mono, at this sample rate, and at full level if `normalize` is set."""
        try:
            channels, rate = soundfile.read(filename, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise InputError(f"cannot read {filename}: {error}") from error
        wav = np.concatenate(list(resampled([channels.mean(1)], rate, self.sample_rate)))
        return at_full_level(wav) if self.normalize else wav

    def spectrogram(self, wav: ArrayLike) -> Spectrogram:
        """(n_fft // 2 + 1, frames)"""
        return self._magnitudes(np.pad(wav, self.n_fft // 2, self.pad_mode) if self.center else np.asarray(wav))

    def mel_spectrogram(self, wav: ArrayLike) -> Spectrogram:
        return self.mel_filter @ self.spectrogram(wav)

    def waveflow_example(self, wav: ArrayLike) -> tuple[Samples, Spectrogram]:
        """The audio and the log-mel that WaveFlow trains on, with exactly `hop_length` samples to a frame."""
        length = np.size(wav)
        samples, margin = math.ceil(length / self.hop_length) * self.hop_length, (self.n_fft - self.hop_length) // 2
        added = samples + self.n_fft - self.hop_length - length
        padded = at_full_level(np.pad(wav, (added // 2, added - added // 2), "reflect"))
        return padded[margin : margin + samples], LogMagnitude().transform(self.mel_filter @ self._magnitudes(padded))

    def _magnitudes(self, padded: NDArray[Any]) -> Spectrogram:
        frames = np.lib.stride_tricks.sliding_window_view(padded, self.n_fft)[:: self.hop_length]
        return np.abs(np.fft.rfft(frames * self._window)).T.astype(np.float32)


class LogMagnitude:
    def __init__(self, min: float = 1e-5) -> None:
        self.min = min

    def transform(self, x: Spectrogram) -> Spectrogram:
        return np.log(np.maximum(x, self.min))

    def inverse(self, x: Spectrogram) -> Spectrogram:
        return np.exp(x)


class LogMelFBank:
    """PaddleSpeech's log-mel spectrogram, (frames, n_mels)."""

    def __init__(
        self,
        sr: int = 24000,
        n_fft: int = 2048,
        hop_length: int = 300,
        win_length: int | None = None,
        window: str = "hann",
        n_mels: int = 80,
        fmin: float | None = 80,
        fmax: float | None = 7600,
    ) -> None:
        self._processor = AudioProcessor(sr, n_fft, win_length or n_fft, hop_length, n_mels, fmin or 0, fmax, window)
        self.mel_filter = self._processor.mel_filter

    def get_log_mel_fbank(self, wav: ArrayLike, base: Literal["10", "e"] = "10") -> Spectrogram:
        logarithm = np.log if base == "e" else np.log10
        return logarithm(np.maximum(self._processor.mel_spectrogram(wav), 1e-10)).T


class ZScore(nn.Module):
    """Normalises each band of a log-mel, (..., n_mels). FastSpeech2 and each GAN vocoder have their own statistics."""

    mu: Tensor
    sigma: Tensor

    def __init__(self, mu: Tensor, sigma: Tensor) -> None:
        super().__init__()
        self.register_buffer("mu", mu)
        self.register_buffer("sigma", sigma)

    @classmethod
    def from_file(cls, path: PathLike | File) -> Self:
        """From a `*_stats.npy`."""
        statistics = read_array(as_file(path))
        if statistics.ndim != 2 or len(statistics) != 2 or not (statistics[1] > 0).all():
            raise InputError(f"{path} should hold a row of means and a row of positive standard deviations")
        return cls(torch.tensor(statistics[0]), torch.tensor(statistics[1]))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mu) / self.sigma

    def inverse(self, x: Tensor) -> Tensor:
        return x * self.sigma + self.mu
