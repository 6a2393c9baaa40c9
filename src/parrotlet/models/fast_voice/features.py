"""Mel scales, pitch features and spectra, which the acoustic model, the vocoder and their losses share."""

import functools
import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.audio.framing import MEL_BANDS, RATE

MIDDLE_PITCH_HZ = 170


def mel_spaced_hz(count: int) -> Tensor:
    """From 0 Hz to the Nyquist frequency. Fixed tables name the CPU, since loading builds a model without memory."""
    return 700 * torch.linspace(0, math.log1p(RATE / 2 / 700), count, dtype=torch.float64, device="cpu").expm1()


def mel_centres_hz() -> Tensor:
    return mel_spaced_hz(MEL_BANDS + 2)[1:-1]


def interpolation(knots: Tensor, positions: Tensor) -> Tensor:
    """The matrix (knots, positions) of linear interpolation, held level beyond the outer knots."""
    knots = knots.double()
    positions = positions.double().clamp(knots[0], knots[-1])
    right = torch.searchsorted(knots, positions).clamp(1, len(knots) - 1)
    share = (positions - knots[right - 1]) / (knots[right] - knots[right - 1])
    return (F.one_hot(right, len(knots)).T * share + F.one_hot(right - 1, len(knots)).T * (1 - share)).float()


class PitchFeatures(nn.Module):
    """A frame's pitch as its level, and as where its harmonics fall among the low mel bands."""

    WIDTH = 32
    centres_hz: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centres_hz", mel_centres_hz()[1 : self.WIDTH].float(), persistent=False)

    def forward(self, pitch_hz: Tensor) -> Tensor:
        """(...) to (..., WIDTH)."""
        pitch_hz = pitch_hz[..., None]
        comb = torch.cos(2 * math.pi * self.centres_hz / pitch_hz)
        return torch.cat([3 * (pitch_hz / MIDDLE_PITCH_HZ).log(), 0.5 * comb], -1)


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
