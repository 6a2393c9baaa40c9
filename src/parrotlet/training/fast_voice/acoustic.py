"""The first stage: the acoustic model learns the speaker's timing, pitch and spectrum."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from parrotlet.models.fast_voice import FastVoice
from parrotlet.training.batches import Batches
from parrotlet.training.examples import Examples
from parrotlet.training.fast_voice.features import Example, Sentences
from parrotlet.training.fast_voice.losses import acoustic_losses, predicted
from parrotlet.training.fast_voice.samples import log_sample
from parrotlet.training.fast_voice.settings import StageSettings
from parrotlet.training.log import Log
from parrotlet.training.stage import Stage

_WEIGHTS = {"mel": 1.0, "duration": 0.3, "pitch": 0.5}
# What reads the text learned from far more of it than a corpus has, and so changes slowly.
_READING, _READING_RATE = ("encoder.phones", "encoder.tones", "encoder.place", "encoder.stack"), 0.3
_REHEARSAL_STEPS = 3  # a batch in so many has a rehearsed sentence
_RUINED = 1.3  # times the held-out loss that it began with


class AcousticStage(Stage):
    name = "acoustic model"
    averaging = 0.99
    patience = 3

    def __init__(
        self,
        voice: FastVoice,
        examples: Examples,
        rehearsal: Sequence[Example],
        settings: StageSettings,
        seed: int,
    ) -> None:
        super().__init__()
        self.voice, self.pieces = voice, settings.pieces
        self._examples, self._rehearsal, self._settings = examples, rehearsal, settings
        self._lengths = [label.seconds for label in examples.labels]
        self._batches = Batches(examples.training, self._lengths, settings.batch_seconds, seed)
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
        rehearsed = [len(self._examples) + turn % len(self._rehearsal)] if self._rehearsal and not wait else []
        return self._batches[step] + rehearsed

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        count = len(self._examples)
        examples = [self._examples[item] if item < count else self._rehearsal[item - count] for item in items]
        batch = Sentences.of(examples, self.device)
        losses = acoustic_losses(predicted(self.voice.acoustic, batch), batch)
        return {"loss": torch.stack([weight * losses[name] for name, weight in _WEIGHTS.items()]).sum(), **losses}

    def review(self, log: Log, progress: float) -> float:
        means = self._held_out_losses()
        if not means["loss"] < _RUINED * self._first_loss:  # a sample might then last for days
            return math.inf
        log.scalars({f"held_out_{name}": means[name] for name in _WEIGHTS})
        log_sample(log, self.voice, self._examples[self._examples.held_out[0]], pictured=progress == 1)
        return means["mel"]

    @torch.no_grad()
    def _held_out_losses(self) -> dict[str, float]:
        held_out = self._examples.held_out
        batches = Batches(held_out, self._lengths, self._settings.batch_seconds, 0)
        scores = [(len(batches[step]), self(batches[step], 0)) for step in range(len(batches))]
        return {name: sum(count * float(each[name]) for count, each in scores) / len(held_out) for name in scores[0][1]}
