"""How the student learns: the acoustic model, then the vocoder by regression, and then against a discriminator."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, MEL_BANDS, RATE
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import regulate_length
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.fast_voice.voice import speaking_as
from parrotlet.training.fast_voice.features import Crops, Example, Sentences
from parrotlet.training.fast_voice.losses import EDGE_FRAMES, Predicted, acoustic_losses, predicted, vocoder_losses
from parrotlet.training.fast_voice.stages import log_sample
from parrotlet.training.log import Log
from parrotlet.training.optimizers import muon_with_adam
from parrotlet.training.recipe import Stage, weighted_sum

from .examples import TeacherDataset
from .plan import Plan

_WINDOW_STEPS = 128  # of a sentence, for the pitch and the mel; the encoder sees all of it
_CROP_FRAMES = 64 + 2 * EDGE_FRAMES
_ACOUSTIC_WEIGHTS = {"mel": 1.0, "duration": 2.0, "pitch": 2.0}
_PITCH_JITTER = 0.004  # the mel decoder will be given a predicted pitch, which is never exact
_TRAINED_RATE_SHARE = 0.7  # for weights that have learned another voice
_ADVERSARIAL_RATE_SHARE = 0.3
_NOT_HIDDEN = ("encoder.phones.", "mel.out.", "controller.head.")


def stages_of(
    voice: FastVoice,
    discriminator: Discriminators,
    dataset: TeacherDataset,
    plan: Plan,
    seed: int,
    *,
    from_scratch: bool,
) -> list[Stage]:
    rate = plan.learning_rate * (1 if from_scratch else _TRAINED_RATE_SHARE)
    vocoder: list[Stage] = [
        VocoderStage(voice, None, dataset, plan, seed, rate),
        VocoderStage(voice, discriminator, dataset, plan, seed, plan.learning_rate * _ADVERSARIAL_RATE_SHARE),
    ]
    return vocoder if plan.any_speaker else [AcousticStage(voice, dataset, plan, seed, rate), *vocoder]


def steps_of(plan: Plan) -> int:
    return (plan.regression_steps + plan.critic_steps) * (1 if plan.any_speaker else 2)


class _StudentStage(Stage):
    """It ends on the running average of its last weights."""

    averaging = 0.996

    def __init__(
        self, voice: FastVoice, dataset: TeacherDataset, plan: Plan, seed: int, rate: float, steps: int
    ) -> None:
        super().__init__()
        self.voice, self.share, self.pieces = voice, steps, plan.pieces
        self.warm_up_steps, self.validations = min(math.ceil(steps / 7), 200), min(math.ceil(steps / 20), 10)
        self._dataset, self._plan, self._seed, self._highest_rate = dataset, plan, seed, rate
        self._windows = plan.batch_seconds * RATE / (_WINDOW_STEPS * FRAMES_PER_STEP * HOP_SAMPLES)

    def validate(self, log: Log, progress: float) -> None:
        held_out = self._dataset.held_out.tolist()
        log.scalars({f"held_out_{name}": float(loss) for name, loss in self(held_out, progress).items()})
        with self._speaking([sample := self._dataset[held_out[0]]]):
            log_sample(log, self.voice, sample, pictured=progress == 1)

    def _speaking(self, examples: Sequence[Example]) -> AbstractContextManager[None]:
        if not self.voice.config["speakers"]:
            return nullcontext()
        return speaking_as(self.voice, torch.stack([example["blend"] for example in examples]).to(self.device))

    def _drawn(self, step: int, pools: Sequence[NDArray[np.int64]], count: float) -> list[int]:
        chance = np.random.default_rng([self._seed, step, *self.name.encode()])
        return [int(item) for pool in pools for item in chance.choice(pool, max(round(count), 1))]

    def _optimizers(self, model: nn.Module, momentum: float, decay: float) -> list[torch.optim.Optimizer]:
        return muon_with_adam(model, self._highest_rate, _NOT_HIDDEN, momentum, momentum=momentum, weight_decay=decay)


class AcousticStage(_StudentStage):
    name = "acoustic model"

    def __init__(self, voice: FastVoice, dataset: TeacherDataset, plan: Plan, seed: int, rate: float) -> None:
        super().__init__(voice, dataset, plan, seed, rate, plan.regression_steps + plan.critic_steps)

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        return self._optimizers(self.voice.acoustic, 0.95, 0.05)

    def rate(self, progress: float) -> float:
        return min((1 - progress) * self.share / self._plan.critic_steps + 0.01, 1)

    def batch(self, step: int) -> Sequence[int]:
        """As many again teach only durations and pitch, which need far more text than the mel does."""
        dataset = self._dataset
        timed = dataset.rehearsed if step % 2 and len(dataset.rehearsed) else dataset.timed
        return self._drawn(step, [dataset.heard, timed], self._windows)

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        starts, windows = zip(*(_window_of(self._dataset[item]) for item in items), strict=True)
        model, batch = self.voice.acoustic, Sentences.of(windows, self.device)
        wanted = torch.tensor(starts)[:, None] + torch.arange(batch.mel.shape[1] // FRAMES_PER_STEP)
        steps = regulate_length(batch.steps, wanted.to(self.device))
        given_hz = batch.pitch_hz * (_PITCH_JITTER * torch.randn_like(batch.pitch_hz)).exp()
        with self._speaking(windows):
            encoded = model.encoder(batch.phones, batch.tones, batch.phones == 0)
            pitch_hz, mel = model.pitch(encoded.for_pitch, steps), model.mel(encoded.for_mel, steps, given_hz)
        losses = acoustic_losses(Predicted(encoded.log_durations.float(), pitch_hz, mel), batch)
        return weighted_sum(losses, _ACOUSTIC_WEIGHTS)


class VocoderStage(_StudentStage):
    falling_share = 1 / 1.4

    def __init__(
        self,
        voice: FastVoice,
        discriminator: Discriminators | None,
        dataset: TeacherDataset,
        plan: Plan,
        seed: int,
        rate: float,
    ) -> None:
        super().__init__(
            voice, dataset, plan, seed, rate, plan.critic_steps if discriminator else plan.regression_steps
        )
        self.name, self.critic = "vocoder and critic" if discriminator else "vocoder", discriminator
        self.max_gradient_norm = 10.0 if discriminator else 5.0
        self.last_rate = 0.05 if discriminator else 0.4
        self._crops = self._windows * (3 / 8 if discriminator else 3 / 4)
        # In the end it is the acoustic model's mels, which are smoother than true ones, that must be made to sound.
        self._predicted_share = 0 if plan.any_speaker else 0.75 if discriminator else 0.25

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        for_discriminator = self._optimizers(self.critic, 0.8, 0.05) if self.critic else []
        return self._optimizers(self.voice.vocoder, 0.9, 0.02) + for_discriminator

    def batch(self, step: int) -> Sequence[int]:
        return self._drawn(step, [self._dataset.heard], self._crops)

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        examples = [self._dataset[item] for item in items]
        if shown := examples[: round(self._predicted_share * len(examples))]:
            with torch.no_grad(), self._speaking(shown):
                mels = predicted(self.voice.acoustic.eval(), Sentences.of(shown, self.device)).mel.cpu()
            for example, mel in zip(shown, mels, strict=True):
                example["mel"] = mel[: len(example["mel"])]
        with self._speaking(examples):
            return vocoder_losses(self.voice.vocoder, self.critic, Crops.of(examples, _CROP_FRAMES, self.device))


def _window_of(example: Example) -> tuple[int, Example]:
    """A first step, and the example with its frames from there on only. Both ends of a sentence get their share."""
    room, overhang = max(int(example["steps"].sum()) - _WINDOW_STEPS, 0), _WINDOW_STEPS // 4
    start = int(torch.randint(-overhang, room + overhang, ()).clamp(0, room))
    frames = slice(start * FRAMES_PER_STEP, (start + _WINDOW_STEPS) * FRAMES_PER_STEP)
    by_frame = "pitch_hz", "voiced", "mel", "mel_weight", "pitch_weight"
    window = {name: example[name][frames] for name in by_frame if name in example}
    if "mel" not in window:
        count = len(window["voiced"])
        window |= {"mel": torch.zeros(count, MEL_BANDS), "mel_weight": torch.zeros(count)}
    return start, {**example, **window}
