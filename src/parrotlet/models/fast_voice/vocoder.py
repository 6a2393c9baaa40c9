"""A source-filter vocoder: for each frame, a network sets one filter for a pulse train and another for noise."""

import itertools
import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.audio.framing import (
    HIGHEST_HARMONIC_HZ,
    HOP_SAMPLES,
    MEL_BANDS,
    MEL_MEAN,
    MEL_SCALE,
    RATE,
    TRAINED_FFT_SAMPLES,
)
from parrotlet.models.fast_voice.blocks import ConvBlock, Stack
from parrotlet.models.fast_voice.features import PitchFeatures, interpolation, mel_centres_hz, mel_spaced_hz
from parrotlet.models.storage import Depth, Model, Size

# A frame's controls, in order. The first three are knots spaced in mel, and the fourth is knots in time.
PULSE_GAIN, PULSE_PHASE, NOISE_GAIN, ENVELOPE, FLUTTER = CONTROLS = (128, 96, 64, 9, 2)
MOST_LOG_GAIN, MOST_LOG_ENVELOPE = 3, 5
PRIOR_MEAN = MEL_MEAN - 0.5
PHASE_SCALE = 3
"""Radians for each unit of its control."""


class Filters(NamedTuple):
    """Each is (..., frames, n)."""

    pulse_gain: Tensor
    pulse_phase: Tensor
    noise_gain: Tensor
    log_envelope: Tensor
    """The noise's level at each sample of the frame's two hops."""
    flutter: Tensor
    """How that level also follows the cosine and the sine of the pulse train's phase, as breath does."""


class Controller(nn.Module):
    """The vocoder's network."""

    prior: Tensor

    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.pitch_features = PitchFeatures()
        self.start = nn.Linear(MEL_BANDS + PitchFeatures.WIDTH, width)
        self.stack = Stack(width, (ConvBlock(width, hidden, 5) for _ in range(layers)))
        self.head = nn.Linear(width, sum(CONTROLS))
        # Both gains start from the mel's own envelope, smoothed over the harmonics, so the network only corrects it.
        smoothing = F.avg_pool1d(torch.eye(MEL_BANDS, device="cpu"), 7, 1, 3, count_include_pad=False)
        pulse, noise = (interpolation(mel_centres_hz(), mel_spaced_hz(knots)) for knots in (PULSE_GAIN, NOISE_GAIN))
        prior = torch.cat([F.pad(pulse, (0, PULSE_PHASE)), F.pad(noise, (0, ENVELOPE + FLUTTER))], 1)
        self.register_buffer("prior", smoothing @ prior, persistent=False)

    def forward(self, mel: Tensor, pitch_hz: Tensor, padding: Tensor | None = None) -> Tensor:
        """(batch, frames, bands) and (batch, frames) to (batch, frames, controls)."""
        return self.controls(self.features(mel, pitch_hz, padding), mel)

    def features(self, mel: Tensor, pitch_hz: Tensor, padding: Tensor | None = None) -> Tensor:
        return self.stack(self.start(torch.cat([mel, self.pitch_features(pitch_hz)], -1)), padding)

    def controls(self, features: Tensor, mel: Tensor) -> Tensor:
        """Apart from `features`, because half precision is too coarse for it."""
        return self.head(features) + (mel * MEL_SCALE + PRIOR_MEAN) @ self.prior


class ToBins(nn.Module):
    """Linear interpolation from knots spaced in mel to the FFT's bins.

    The matrix is nearly all zeros, so it is applied as a few blocks along its diagonal.
    """

    _BLOCK_STARTS = (0, 48, 128, 256)

    def __init__(self, knots: int, bins_hz: Tensor, scale: float = 1.0) -> None:
        super().__init__()
        matrix = scale * interpolation(mel_spaced_hz(knots), bins_hz)
        self.knots = []
        for index, (low, high) in enumerate(itertools.pairwise([*self._BLOCK_STARTS, len(bins_hz)])):
            used = matrix[:, low:high].any(1).nonzero()
            self.knots.append(slice(int(used[0]), int(used[-1]) + 1))
            self.register_buffer(f"block{index}", matrix[self.knots[-1], low:high].contiguous(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x[..., knots] @ block for knots, block in zip(self.knots, self.buffers(), strict=True)], -1)


class FilterShaper(nn.Module):
    """From knots to every bin and sample."""

    to_envelope: Tensor

    def __init__(self, fft_samples: int = TRAINED_FFT_SAMPLES) -> None:
        super().__init__()
        bins_hz = torch.linspace(0, RATE / 2, fft_samples // 2 + 1, device="cpu")
        self.to_pulse_gain = ToBins(PULSE_GAIN, bins_hz)
        self.to_pulse_phase = ToBins(PULSE_PHASE, bins_hz, PHASE_SCALE)
        self.to_noise_gain = ToBins(NOISE_GAIN, bins_hz)
        knots = torch.linspace(-HOP_SAMPLES, HOP_SAMPLES, ENVELOPE, device="cpu")
        self.register_buffer("to_envelope", interpolation(knots, _sample_offsets()), persistent=False)

    def forward(self, controls: Tensor) -> Filters:
        pulse_gain, pulse_phase, noise_gain, envelope, flutter = controls.split(CONTROLS, -1)
        return Filters(
            self.to_pulse_gain(pulse_gain).clamp(max=MOST_LOG_GAIN).exp(),
            self.to_pulse_phase(pulse_phase),
            self.to_noise_gain(noise_gain).clamp(max=MOST_LOG_GAIN).exp(),
            envelope @ self.to_envelope,
            flutter,
        )


class Vocoder(Model):
    display_name = "source-filter vocoder"

    def __init__(self, width: Size = 192, hidden: Size = 512, layers: Depth = 8) -> None:
        super().__init__()
        self.controller = Controller(width, hidden, layers)
        self.shaper = FilterShaper()

    def forward(self, mel: Tensor, pitch_hz: Tensor, noise: Tensor | None = None) -> Tensor:
        """Audio, (batch, frames * hop). `noise` is standard normal, and one hop longer than the audio."""
        if noise is None:
            noise = torch.randn(mel.shape[0], (mel.shape[1] + 1) * HOP_SAMPLES, device=mel.device)
        return render(self.shaper(self.controller(mel, pitch_hz)), pitch_hz, noise)


def running_phase(pitch_hz: Tensor) -> Tensor:
    """A pulse train's phase at the centre of each frame."""
    return 2 * math.pi * (pitch_hz.double() * HOP_SAMPLES / RATE).cumsum(-1).frac().float()


def render(filters: Filters, pitch_hz: Tensor, noise: Tensor, centre_phase: Tensor | None = None) -> Tensor:
    """Filter each frame's two sources and overlap-add. synthesis/fast/render.py is this, tuned for a CPU.

    Training gives the `centre_phase` that keeps the pulses in step with a recording.
    """
    offsets = _sample_offsets().to(noise.device)
    if centre_phase is None:
        centre_phase = running_phase(pitch_hz)
    next_hz = torch.cat([pitch_hz[:, 1:], pitch_hz[:, -1:]], 1)
    sample_hz = torch.where(offsets < 0, pitch_hz[..., None], next_hz[..., None])
    phase = centre_phase[..., None] + sample_hz * (2 * math.pi / RATE) * offsets
    phase = (phase + math.pi).remainder(2 * math.pi) - math.pi

    # The Dirichlet kernel sums equal harmonics in closed form. The train has unit power.
    harmonics = (HIGHEST_HARMONIC_HZ / torch.maximum(pitch_hz, next_hz)).floor()[..., None]
    angle = phase.abs().clamp(min=1e-4)
    pulses = (torch.sin((harmonics + 0.5) * angle) / (2 * torch.sin(angle / 2)) - 0.5) * (2 / harmonics).sqrt()

    level = filters.log_envelope + filters.flutter[..., :1] * phase.cos() + filters.flutter[..., 1:] * phase.sin()
    breath = noise.unfold(1, 2 * HOP_SAMPLES, HOP_SAMPLES) * level.clamp(max=MOST_LOG_ENVELOPE).exp()

    hops = 2 * (filters.pulse_gain.shape[-1] - 1) // HOP_SAMPLES
    spare = (hops - 2) * HOP_SAMPLES // 2
    window = torch.cos(math.pi * offsets / (2 * HOP_SAMPLES)) ** 2
    voiced, unvoiced = (torch.fft.rfft(F.pad(x * window, (spare, spare))) for x in (pulses, breath))
    spectrum = voiced * torch.polar(filters.pulse_gain, filters.pulse_phase) + unvoiced * filters.noise_gain

    rise, fall = torch.hann_window(spare, device=noise.device).chunk(2)
    taper = torch.cat([rise, rise.new_ones(hops * HOP_SAMPLES - spare), fall])
    parts = (torch.fft.irfft(spectrum) * taper).chunk(hops, -1)
    audio = torch.stack([F.pad(part, (0, 0, i, hops - 1 - i)) for i, part in enumerate(parts)]).sum(0).flatten(1)
    margin = spare + HOP_SAMPLES // 2
    return audio[:, margin:-margin]


def _sample_offsets() -> Tensor:
    """Each sample's distance from its frame's centre."""
    return torch.arange(-HOP_SAMPLES, HOP_SAMPLES, device="cpu") + 0.5
