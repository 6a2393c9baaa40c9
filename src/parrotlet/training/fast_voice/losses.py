"""What the fast voice's two models minimise."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES
from parrotlet.models.fast_voice import Acoustic, Vocoder
from parrotlet.models.fast_voice.acoustic import regulate_length
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.fast_voice.features import magnitude, mel_bank, stft
from parrotlet.models.fast_voice.vocoder import render
from parrotlet.training.fast_voice.features import Crops, Sentences
from parrotlet.training.recipe import weighted_sum

EDGE_FRAMES = 4
"""At either end of a crop, which is not judged: the frames beyond it are missing there."""

_FFT_SIZES, _FINE_SIZES, _PHASE_SIZE = (64, 128, 256, 512, 1024, 2048), (256, 1024), 1024
_PHASE_BINS = 128  # up to 3 kHz: above that, pulses do not keep in step


class Predicted(NamedTuple):
    log_durations: Tensor
    pitch_hz: Tensor
    mel: Tensor


def predicted(model: Acoustic, batch: Sentences) -> Predicted:
    """Each from the true values of those before it."""
    encoded = model.encoder(batch.phones, batch.tones, batch.phones == 0)
    every_step = torch.arange(batch.mel.shape[1] // FRAMES_PER_STEP, device=batch.mel.device)
    steps = regulate_length(batch.steps, every_step.expand(len(batch.mel), -1))
    pitch_hz = model.pitch(encoded.for_pitch, steps)
    return Predicted(encoded.log_durations.float(), pitch_hz, model.mel(encoded.for_mel, steps, batch.pitch_hz))


def acoustic_losses(made: Predicted, batch: Sentences) -> dict[str, Tensor]:
    pitch_errors = F.smooth_l1_loss(made.pitch_hz.log(), batch.pitch_hz.log(), reduction="none", beta=0.02)
    return {
        "mel": _mean((made.mel - batch.mel).abs().mean(-1), batch.mel_weight),
        "duration": _mean((made.log_durations - batch.steps.log1p()).square(), batch.duration_weight),
        "pitch": _mean(pitch_errors, batch.pitch_weight),
    }


def vocoded(model: Vocoder, crops: Crops) -> tuple[Tensor, Tensor]:
    """What the vocoder makes of the crops, and their true audio."""
    features = model.controller.features(crops.mel, crops.pitch_hz)
    with torch.autocast(features.device.type, enabled=False):
        filters = model.shaper(model.controller.controls(features.float(), crops.mel))
        noise = torch.randn(len(features), (features.shape[1] + 1) * HOP_SAMPLES, device=features.device)
        made = render(filters, crops.pulse_hz, noise, crops.phase)
    judged = slice(EDGE_FRAMES * HOP_SAMPLES, -EDGE_FRAMES * HOP_SAMPLES)
    return made[:, judged], crops.audio.flatten(1)[:, judged]


def spectral_losses(made: Tensor, true: Tensor) -> dict[str, Tensor]:
    """Of log-mels at six resolutions, of compressed magnitudes, and of the phases of the low harmonics."""
    mel, fine = [], []
    with torch.autocast(made.device.type, enabled=False):
        for size in _FFT_SIZES:
            ours, theirs, bank = stft(made, size), stft(true, size), mel_bank(size // 8, size, made.device)
            our_level, their_level = magnitude(ours), magnitude(theirs)
            mel.append(F.l1_loss((our_level @ bank + 3e-5).log(), (their_level @ bank + 3e-5).log()))
            if size in _FINE_SIZES:
                fine.append(F.l1_loss(our_level.sqrt(), their_level.sqrt()) / their_level.sqrt().mean().clamp(min=1e-3))
            if size == _PHASE_SIZE:
                phase = _phase_loss(*(x[..., :_PHASE_BINS] for x in (ours, theirs, our_level, their_level)))
    return {"spectral": torch.stack(mel).mean(), "fine": torch.stack(fine).mean(), "phase": phase}


def adversarial_losses(discriminator: Discriminators, made: Tensor, true: Tensor) -> dict[str, Tensor]:
    """The generator's loss `fooled` and feature matching `matched`, and the discriminator's loss `judged`.

    Each has gradients only for its own side, so they can be summed.
    """
    with torch.autocast(made.device.type, enabled=False):
        our_views, their_views = discriminator.views(made), discriminator.views(true)
    frozen = {name: weight.detach() for name, weight in discriminator.named_parameters()}
    on_ours = torch.func.functional_call(discriminator, frozen, (our_views,))
    on_both = discriminator(
        [torch.cat([ours.detach(), theirs]) for ours, theirs in zip(our_views, their_views, strict=True)]
    )
    fooled, matched, judged = [], [], []
    for ours, both in zip(on_ours, on_both, strict=True):
        on_made, on_true = both[-1].chunk(2)
        fooled.append((ours[-1] - 1).square().mean())
        judged.append(on_made.square().mean() + (on_true - 1).square().mean())
        for layer, layer_of_both in zip(ours[:-1], both[:-1], strict=True):
            theirs = layer_of_both.detach()[len(layer) :]
            # The gradient of a mean would not have its channels last, which makes the way back a sixth slower.
            gap = (layer - theirs).abs().sum().float() / layer.numel()
            matched.append(gap / theirs.abs().mean().float().clamp(min=1e-3))
    losses = {"fooled": fooled, "matched": matched, "judged": judged}
    return {name: torch.stack(terms).sum() for name, terms in losses.items()}


def vocoder_losses(model: Vocoder, discriminator: Discriminators | None, crops: Crops) -> dict[str, Tensor]:
    """With their weighted sum as `loss`."""
    made, true = vocoded(model, crops)
    losses = spectral_losses(made, true)
    weights = {"spectral": 1.0, "fine": 0.5, "phase": 0.3}
    if discriminator:
        losses |= adversarial_losses(discriminator, made, true)
        weights = {"spectral": 1.0, "fine": 0.27, "phase": 0.1, "fooled": 1 / 30, "matched": 1 / 60, "judged": 1 / 2}
    return weighted_sum(losses, weights)


def _phase_loss(ours: Tensor, theirs: Tensor, our_level: Tensor, their_level: Tensor) -> Tensor:
    """One less a cosine, softened so that a faint sound of ours gains nothing by its phase."""
    agreement = 1.2 * (ours * theirs.conj()).real / ((our_level + 0.2 * their_level) * their_level)
    return _mean(1 - agreement, their_level**0.7)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)
