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

from parrotlet.audio.mel import LN_FLOOR, LOG10_FLOOR, Spectrogram, at_full_level, magnitudes, mel_filters
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.paddle.sources import File, as_file, read_array


class AudioProcessor:
    """Parakeet's mel spectrogram: magnitudes, (n_mels, frames). `LogMagnitude` takes their logarithm.

    Args:
        sample_rate: In Hz.
        n_fft: The size of the FFT, in samples.
        win_length: The size of the window, in samples.
        hop_length: The samples from one frame to the next.
        n_mels: The number of bands, on Slaney's mel scale.
        fmin: The lower edge of the first band, in Hz.
        fmax: The upper edge of the last. By default, half the sample rate.
        window: Only "hann" is supported.
        center: Pad the audio by half an FFT, so that a frame is centred on the start of its hop.
        pad_mode: How, as in `numpy.pad`.
        normalize: Whether `read_wav` scales audio to a peak of 0.999.
    """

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
        self.sample_rate, self.n_fft, self.win_length, self.hop_length = sample_rate, n_fft, win_length, hop_length
        self.center, self.pad_mode, self.normalize = center, pad_mode, normalize
        self.mel_filter = mel_filters(sample_rate, n_fft, n_mels, fmin, fmax or sample_rate / 2)

    def read_wav(self, filename: PathLike) -> Samples:
        """Mono, at this sample rate, and at full level if `normalize` is set."""
        try:
            channels, rate = soundfile.read(filename, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise InputError(f"cannot read {filename}: {error}") from error
        wav = np.concatenate(list(resampled([channels.mean(1)], rate, self.sample_rate)))
        return at_full_level(wav) if self.normalize else wav

    def spectrogram(self, wav: ArrayLike) -> Spectrogram:
        """Audio, (samples,), to magnitudes, (n_fft // 2 + 1, frames)."""
        return self._magnitudes(np.pad(wav, self.n_fft // 2, self.pad_mode) if self.center else np.asarray(wav))

    def mel_spectrogram(self, wav: ArrayLike) -> Spectrogram:
        """Audio, (samples,), to magnitudes, (n_mels, frames)."""
        return self.mel_filter @ self.spectrogram(wav)

    def waveflow_example(self, wav: ArrayLike) -> tuple[Samples, Spectrogram]:
        """The audio and the log-mel that WaveFlow trains on, with exactly `hop_length` samples to a frame."""
        length = np.size(wav)
        samples, margin = math.ceil(length / self.hop_length) * self.hop_length, (self.n_fft - self.hop_length) // 2
        added = samples + self.n_fft - self.hop_length - length
        padded = at_full_level(np.pad(wav, (added // 2, added - added // 2), "reflect"))
        return padded[margin : margin + samples], LogMagnitude().transform(self.mel_filter @ self._magnitudes(padded))

    def _magnitudes(self, padded: NDArray[Any]) -> Spectrogram:
        return magnitudes(padded, self.n_fft, self.win_length, self.hop_length)


class LogMagnitude:
    """The natural logarithm of magnitudes, of any shape.

    Args:
        min: Smaller magnitudes are raised to this first.
    """

    def __init__(self, min: float = LN_FLOOR) -> None:
        self.min = min

    def transform(self, x: Spectrogram) -> Spectrogram:
        """Magnitudes to their logarithms."""
        return np.log(np.maximum(x, self.min))

    def inverse(self, x: Spectrogram) -> Spectrogram:
        """Logarithms to magnitudes."""
        return np.exp(x)


class LogMelFBank:
    """PaddleSpeech's log-mel spectrogram.

    Args:
        sr: The sample rate, in Hz.
        n_fft: The size of the FFT, in samples.
        hop_length: The samples from one frame to the next.
        win_length: The size of the window. By default, `n_fft`.
        window: Only "hann" is supported.
        n_mels: The number of bands, on Slaney's mel scale.
        fmin: The lower edge of the first band, in Hz. None is 0.
        fmax: The upper edge of the last. None is half the sample rate.
    """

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
        """Audio, (samples,), to its log-mel in the given base, (frames, n_mels)."""
        logarithm = np.log if base == "e" else np.log10
        return logarithm(np.maximum(self._processor.mel_spectrogram(wav), LOG10_FLOOR)).T


class ZScore(nn.Module):
    """Normalises each band of a log-mel, (..., n_mels). FastSpeech2 and each GAN vocoder have their own statistics.

    Args:
        mu: The mean of each band, (n_mels,).
        sigma: The standard deviation of each.
    """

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
        """A log-mel to a normalised one."""
        return (x - self.mu) / self.sigma

    def inverse(self, x: Tensor) -> Tensor:
        """A normalised log-mel to a plain one."""
        return x * self.sigma + self.mu
