"""Making the acoustic model like the speaker without gradients: before it trains, and after."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import Sharpener
from parrotlet.models.fast_voice.features import MIDDLE_PITCH_HZ
from parrotlet.training.dataset import Dataset
from parrotlet.training.fast_voice.features import Sentences
from parrotlet.training.fast_voice.losses import predicted

_COMPARED_SECONDS = 300
_LEAST_HELD_OUT_SECONDS = 3  # a word or two say nothing of how much speech varies
_QUIET_SHARE = 0.2
_PROSODY = ("pitch", "encoder.for_pitch", "encoder.duration")


class _Compared(NamedTuple):
    """Each is the model's and then the speaker's, on axis 0."""

    mel: Tensor
    pitch: Tensor
    """In the units of the pitch network's last layer."""
    log_durations: Tensor


@torch.no_grad()
def match_speaker(voice: FastVoice, dataset: Dataset) -> None:
    """Give the mel the speaker's mean and covariance, and move the pitch and the pace.

    Of the linear maps that do so, this is the one that changes the mel least. A regression would blur it, since no
    two readings line up in every detail.
    """
    model, compared = voice.acoustic, _compared(voice, dataset, dataset.training)
    level = compared.mel.mean(-1)
    made, true = compared.mel[:, (level >= level.quantile(_QUIET_SHARE, 1, keepdim=True)).all(0)].double()
    ours, theirs = (mel.T.cov() + 1e-3 * torch.eye(mel.shape[1]) for mel in (made, true))
    root, inverse_root = _power(ours, 0.5), _power(ours, -0.5)
    transport = inverse_root @ _power(root @ theirs @ root, 0.5) @ inverse_root
    shift = true.mean(0) - made.mean(0) @ transport
    _follow(model.mel.out, torch.block_diag(*[transport.float()] * FRAMES_PER_STEP), shift.repeat(FRAMES_PER_STEP))
    _follow(model.pitch.out, torch.eye(FRAMES_PER_STEP), compared.pitch.diff(dim=0).median())
    _follow(model.encoder.duration.linear, torch.eye(1), compared.log_durations.diff(dim=0).mean())


@torch.no_grad()
def finished(trained: FastVoice, start: FastVoice, trust: float, dataset: Dataset) -> FastVoice:
    """The acoustic model goes only the share `trust` of the way from its start (Wortsman et al., 2022).

    All of the way, a few minutes of speech leave it rough on new text. Timing and pitch go less far still, since a
    sentence teaches far less of them than of the spectrum. The mel is then made to vary as much as the speaker's.
    """
    voice = copy.deepcopy(trained)
    for (name, weight), first in zip(voice.acoustic.named_parameters(), start.acoustic.parameters(), strict=True):
        weight.lerp_(first, 1 - trust ** (2 if name.startswith(_PROSODY) else 1))
    sharpener, items = Sharpener(), dataset.held_out
    if sum(dataset.labels[item].seconds for item in items) < _LEAST_HELD_OUT_SECONDS:
        items = [*items, *dataset.training]
    sharpener.fit(*_compared(voice, dataset, items).mel)
    voice.set_sharpener(sharpener)
    return voice


def _compared(voice: FastVoice, dataset: Dataset, items: Sequence[int]) -> _Compared:
    parts, seconds = [], 0.0
    for item in items:
        example = dataset[item]
        batch, frames = Sentences.of([example], torch.device("cpu")), len(example["mel"])
        made = predicted(voice.acoustic.eval(), batch)
        parts.append(
            _Compared(
                torch.cat([made.mel, batch.mel])[:, :frames],
                3 * (torch.cat([made.pitch_hz, batch.pitch_hz])[:, :frames] / MIDDLE_PITCH_HZ).log(),
                torch.cat([made.log_durations, batch.steps.log1p()])[:, : len(example["steps"])],
            )
        )
        if (seconds := seconds + dataset.labels[item].seconds) > _COMPARED_SECONDS:
            break
    return _Compared(*(torch.cat(field, 1) for field in zip(*parts, strict=True)))


def _follow(layer: nn.Linear, matrix: Tensor, shift: Tensor) -> None:
    """Make the layer's output `output @ matrix + shift`."""
    layer.weight.copy_(matrix.T @ layer.weight)
    layer.bias.copy_(layer.bias @ matrix + shift)


def _power(covariance: Tensor, exponent: float) -> Tensor:
    values, vectors = torch.linalg.eigh(covariance)
    return vectors * values.clamp(min=1e-9) ** exponent @ vectors.T
