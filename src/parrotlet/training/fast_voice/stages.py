"""The two stages of fine-tuning a fast voice, and their settings. The presets say what each setting is for.

The acoustic stage also rehearses some sentences, so that the voice does not forget what its corpus lacks.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, RATE
from parrotlet.corpus.features import mel_of
from parrotlet.evaluation.pictures import spectrogram_figure
from parrotlet.models.fast_voice import Acoustic, FastVoice
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.storage import Depth, Positive
from parrotlet.training.dataset import BucketSampler, Dataset
from parrotlet.training.fast_voice.features import Crops, Example, Sentences
from parrotlet.training.fast_voice.losses import acoustic_losses, predicted, vocoder_losses
from parrotlet.training.log import Log
from parrotlet.training.optimizers import muon_with_adam
from parrotlet.training.recipe import Stage, weighted_sum

Seconds = Annotated[float, msgspec.Meta(ge=1, le=10_000)]

_WEIGHTS = {"mel": 1.0, "duration": 0.3, "pitch": 0.5}
# What reads the text learned from far more of it than a corpus has, and so changes slowly.
_READING, _READING_RATE = ("encoder.phones", "encoder.tones", "encoder.place", "encoder.stack"), 0.3
_REHEARSAL_STEPS = 3  # a batch in so many has a rehearsed sentence
_RARE_COUNT, _MOST_REHEARSED = 8, 100
_DIVERGED_ACOUSTIC = 1.3  # times the held-out loss that it began with

_CROP_FRAMES = 64
_REMEMBERED_MELS = 2048
_VALIDATION_CROPS, _PROBED_CROPS = 16, 4
_DIVERGED_VOCODER = 1.25  # times the spectral loss that it began with


class StageSettings(msgspec.Struct):
    batch_seconds: Seconds
    pieces: Depth
    learning_rate: Positive
    share: Positive
    most_epochs: Positive


class VocoderSettings(StageSettings):
    critic: bool


class FineTuningSettings(msgspec.Struct):
    half_trust_minutes: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    acoustic: StageSettings
    vocoder: VocoderSettings


class AcousticStage(Stage):
    name = "acoustic model"
    averaging = 0.99
    patience = 3

    def __init__(
        self, voice: FastVoice, dataset: Dataset, rehearsal: Sequence[Example], settings: StageSettings, seed: int
    ) -> None:
        super().__init__()
        self.voice, self.pieces = voice, settings.pieces
        self._dataset, self._rehearsal, self._settings = dataset, rehearsal, settings
        self._lengths = [label.seconds for label in dataset.labels]
        self._batches = BucketSampler(dataset.training, self._lengths, settings.batch_seconds, seed)
        self.share, self.most_steps = settings.share, math.ceil(settings.most_epochs * len(self._batches))
        self._first_loss = self.eval()._held_out_losses()["loss"]

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        slow: list[Tensor] = []
        rest: list[Tensor] = []
        for name, weight in self.voice.acoustic.named_parameters():
            (slow if name.startswith(_READING) else rest).append(weight)
        rate = self._settings.learning_rate
        groups: list[dict[str, Any]] = [{"params": rest}, {"params": slow, "lr": rate * _READING_RATE}]
        return [torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)]

    def batch(self, step: int) -> Sequence[int]:
        """Rehearsed sentences are numbered after the corpus's."""
        turn, wait = divmod(step, _REHEARSAL_STEPS)
        rehearsed = [len(self._dataset) + turn % len(self._rehearsal)] if self._rehearsal and not wait else []
        return self._batches[step] + rehearsed

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        count = len(self._dataset)
        examples = [self._dataset[item] if item < count else self._rehearsal[item - count] for item in items]
        batch = Sentences.of(examples, self.device)
        return weighted_sum(acoustic_losses(predicted(self.voice.acoustic, batch), batch), _WEIGHTS)

    def validate(self, log: Log, progress: float) -> float:
        means = self._held_out_losses()
        if not means["loss"] < _DIVERGED_ACOUSTIC * self._first_loss:  # a sample might then last for days
            return math.inf
        log.scalars({f"held_out_{name}": means[name] for name in _WEIGHTS})
        log_sample(log, self.voice, self._dataset[self._dataset.held_out[0]], pictured=progress == 1)
        return means["mel"]

    @torch.no_grad()
    def _held_out_losses(self) -> dict[str, float]:
        held_out = self._dataset.held_out
        batches = BucketSampler(held_out, self._lengths, self._settings.batch_seconds, 0)
        scores = [(len(batches[step]), self(batches[step], 0)) for step in range(len(batches))]
        return {name: sum(count * float(each[name]) for count, each in scores) / len(held_out) for name in scores[0][1]}


class VocoderStage(Stage):
    """With a discriminator, the held-out loss does not tell the better weights, so the last are kept."""

    averaging = 0.98
    max_gradient_norm = 5.0
    validations = 4

    def __init__(
        self,
        voice: FastVoice,
        discriminator: Discriminators | None,
        dataset: Dataset,
        settings: StageSettings,
        seed: int,
    ) -> None:
        super().__init__()
        # Checkpoints know the discriminator as "critic", in this name and as an attribute.
        self.name = "vocoder and critic" if discriminator else "vocoder"
        self.voice, self.critic = voice, discriminator
        self.pieces, self.share = settings.pieces, settings.share
        self._dataset, self._settings, self._seed = dataset, settings, seed
        seconds = np.array([dataset.labels[item].seconds for item in dataset.training])
        self._chances = seconds / seconds.sum()
        self.most_steps = math.ceil(settings.most_epochs * seconds.sum() / settings.batch_seconds)
        self._mel = functools.lru_cache(_REMEMBERED_MELS)(self._predicted_mel)
        self._probe = Crops.of([dataset[item] for item in dataset.held_out[:_PROBED_CROPS]], _CROP_FRAMES, self.device)
        self._first_loss = self._probed_loss()

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        models = [self.voice.vocoder, *filter(None, [self.critic])]
        rate = self._settings.learning_rate
        return [each for model in models for each in muon_with_adam(model, rate, ("controller.head.",), 0.8)]

    def batch(self, step: int) -> Sequence[int]:
        count = round(self._settings.batch_seconds * RATE / (_CROP_FRAMES * HOP_SAMPLES))
        return np.random.default_rng([self._seed, step]).choice(self._dataset.training, count, p=self._chances).tolist()

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        return vocoder_losses(self.voice.vocoder, self.critic, self._crops(items))

    def validate(self, log: Log, progress: float) -> float | None:
        held_out = self._dataset.held_out
        if not self._probed_loss() < _DIVERGED_VOCODER * self._first_loss:
            return math.inf
        log_sample(log, self.voice, self._dataset[held_out[0]], pictured=progress == 1)
        if self.critic:
            return None
        return float(self([held_out[index % len(held_out)] for index in range(_VALIDATION_CROPS)], progress)["loss"])

    @torch.no_grad()
    def _probed_loss(self) -> float:
        probe = Crops(*(field.to(self.device) for field in self._probe))
        return float(vocoder_losses(self.voice.vocoder, None, probe)["spectral"])

    def _crops(self, items: Sequence[int]) -> Crops:
        """Half have their true mels, or the vocoder would learn to hedge as the acoustic model does."""
        examples = [self._dataset[item] for item in items]
        for item, example in zip(items, examples, strict=True):
            if torch.rand(()) < 0.5:
                example["mel"] = self._mel(item)
        return Crops.of(examples, _CROP_FRAMES, self.device)

    @torch.no_grad()
    def _predicted_mel(self, item: int) -> Tensor:
        """With the recording's own durations and pitch, so that the two line up."""
        example = self._dataset[item]
        mel = predicted(self.voice.acoustic.eval(), Sentences.of([example], self.device)).mel
        return mel[0, : len(example["mel"])].half().cpu()


def log_sample(log: Log, voice: FastVoice, example: Example, *, pictured: bool) -> None:
    """The voice reads the example's text, with its own timing and pitch."""
    device = next(voice.parameters()).device
    audio = voice(example["phones"].to(device), example["tones"].to(device))[0].cpu().numpy()
    log.audio("voice", audio, RATE)
    if pictured:
        log.audio("recording", example["audio"].float().flatten().numpy(), RATE)
        panels = {"recording": example["mel"].float().numpy(), "voice": mel_of(audio)}
        log.picture("spectrograms", spectrogram_figure(panels))


@torch.no_grad()
def rehearsal_of(model: Acoustic, dataset: Dataset, sentences: Sequence[Tensor], marks: Sequence[int]) -> list[Example]:
    """The model's own readings of those `sentences`, as ids, that have a phone or a mark that is rare in the corpus.

    Only such a phone counts, or the voice would be drawn back to its base. A rare mark counts for the timing and the
    pitch of the whole sentence, since a question's rise begins well before it.
    """
    counts = torch.zeros(model.encoder.phones.num_embeddings)
    for item in dataset.training:
        counts += dataset[item]["phones"].bincount(minlength=len(counts))
    rehearsal: list[Example] = []
    for phones, tones in sentences:
        rare = counts[phones] < _RARE_COUNT
        if rare.any() and len(rehearsal) < _MOST_REHEARSED:
            counts += 0.5 * phones.bincount(minlength=len(counts))
            whole = bool((rare & torch.isin(phones, torch.tensor(marks))).any())
            rehearsal.append(_reading(model.eval(), phones, tones, rare.float(), whole=whole))
    return rehearsal


def _reading(model: Acoustic, phones: Tensor, tones: Tensor, counted: Tensor, *, whole: bool) -> Example:
    durations, pitch_hz, mel = model(phones, tones)
    # A phone is heard from the middle of the one before it.
    counted = torch.maximum(counted, counted.roll(-1))
    frames = counted.repeat_interleave(FRAMES_PER_STEP * durations[0])
    return {
        "phones": phones,
        "tones": tones,
        "steps": durations[0],
        "mel": mel[0],
        "pitch_hz": pitch_hz[0],
        "voiced": torch.ones_like(frames),
        "mel_weight": frames,
        "duration_weight": counted.clamp(min=0.5 * whole),
        "pitch_weight": frames.clamp(min=0.5 * whole),
    }
