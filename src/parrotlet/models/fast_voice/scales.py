"""The mel and pitch scales that the acoustic model and the vocoder share."""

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
