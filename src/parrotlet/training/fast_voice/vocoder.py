"""The second stage: the vocoder learns to make the speaker's recordings, from the acoustic model's mels."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.discriminators import Critic
from parrotlet.training.examples import Examples
from parrotlet.training.fast_voice.features import Crops, Sentences
from parrotlet.training.fast_voice.losses import predicted, vocoder_losses
from parrotlet.training.fast_voice.samples import log_sample
from parrotlet.training.fast_voice.settings import StageSettings
from parrotlet.training.log import Log
from parrotlet.training.muon import muon_with_adam
from parrotlet.training.stage import Stage

_CROP_FRAMES = 64
_REMEMBERED_MELS = 2048
_REVIEWED_CROPS, _PROBED_CROPS = 16, 4
_RUINED = 1.25  # times the spectral loss that it began with


class VocoderStage(Stage):
    """With a critic, the held-out loss does not tell the better weights, so the last are kept."""

    averaging = 0.98
    max_gradient_norm = 5.0
    reviews = 4

    def __init__(
        self, voice: FastVoice, critic: Critic | None, examples: Examples, settings: StageSettings, seed: int
    ) -> None:
        super().__init__()
        self.name = "vocoder and critic" if critic else "vocoder"
        self.voice, self.critic, self.pieces = voice, critic, settings.pieces
        self.share = settings.share
        self._examples, self._settings, self._seed = examples, settings, seed
        seconds = np.array([examples.labels[item].seconds for item in examples.training])
        self._chances = seconds / seconds.sum()
        self.most_steps = math.ceil(settings.most_epochs * seconds.sum() / settings.batch_seconds)
        self._mel = functools.lru_cache(_REMEMBERED_MELS)(self._predicted_mel)
        self._probe = Crops.of(
            [examples[item] for item in examples.held_out[:_PROBED_CROPS]], _CROP_FRAMES, self.device
        )
        self._first_loss = self._probed_loss()

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        models = [self.voice.vocoder, *filter(None, [self.critic])]
        rate = self._settings.learning_rate
        return [each for model in models for each in muon_with_adam(model, rate, ("controller.head.",), 0.8)]

    def batch(self, step: int) -> Sequence[int]:
        count = round(self._settings.batch_seconds * RATE / (_CROP_FRAMES * HOP_SAMPLES))
        return (
            np.random.default_rng([self._seed, step]).choice(self._examples.training, count, p=self._chances).tolist()
        )

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        return vocoder_losses(self.voice.vocoder, self.critic, self._crops(items))

    def review(self, log: Log, progress: float) -> float | None:
        held_out = self._examples.held_out
        if not self._probed_loss() < _RUINED * self._first_loss:
            return math.inf
        log_sample(log, self.voice, self._examples[held_out[0]], pictured=progress == 1)
        if self.critic:
            return None
        return float(self([held_out[index % len(held_out)] for index in range(_REVIEWED_CROPS)], progress)["loss"])

    @torch.no_grad()
    def _probed_loss(self) -> float:
        probe = Crops(*(field.to(self.device) for field in self._probe))
        return float(vocoder_losses(self.voice.vocoder, None, probe)["spectral"])

    def _crops(self, items: Sequence[int]) -> Crops:
        """Half have their true mels, or the vocoder would learn to hedge as the acoustic model does."""
        examples = [self._examples[item] for item in items]
        for item, example in zip(items, examples, strict=True):
            if torch.rand(()) < 0.5:
                example["mel"] = self._mel(item)
        return Crops.of(examples, _CROP_FRAMES, self.device)

    @torch.no_grad()
    def _predicted_mel(self, item: int) -> Tensor:
        """With the recording's own durations and pitch, so that the two line up."""
        example = self._examples[item]
        mel = predicted(self.voice.acoustic.eval(), Sentences.of([example], self.device)).mel
        return mel[0, : len(example["mel"])].half().cpu()
