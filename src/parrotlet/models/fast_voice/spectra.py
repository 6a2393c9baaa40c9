"""Spectra of audio, as the fast voice and its losses see it."""

import functools

import torch
import torch.nn.functional as F
from torch import Tensor

from parrotlet.audio.framing import RATE
from parrotlet.models.fast_voice.scales import interpolation, mel_spaced_hz


def stft(audio: Tensor, size: int) -> Tensor:
    """Complex, (..., frames, bins), and scaled so that white noise keeps its level."""
    return torch.fft.rfft(audio.unfold(-1, size, size // 4) * _window(size, audio.device))


def power(spectrum: Tensor) -> Tensor:
    real, imaginary = torch.view_as_real(spectrum).unbind(-1)
    return real * real + imaginary * imaginary


def magnitude(spectrum: Tensor) -> Tensor:
    """Several times faster than `abs` on a CPU, and with a gradient at zero."""
    return (power(spectrum) + 1e-12).sqrt()


@functools.cache
@torch.inference_mode(False)
def mel_bank(bands: int, fft_samples: int, device: torch.device) -> Tensor:
    """Triangles, (bins, bands), that each average magnitudes."""
    bank = interpolation(mel_spaced_hz(bands + 2), torch.linspace(0, RATE / 2, fft_samples // 2 + 1))[1:-1]
    return (bank / bank.sum(1, keepdim=True).clamp(min=1e-6)).T.contiguous().to(device)


@functools.cache
@torch.inference_mode(False)
def _window(size: int, device: torch.device) -> Tensor:
    return F.normalize(torch.hann_window(size, device=device), dim=0)
