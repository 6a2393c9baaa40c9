"""WaveFlow's one objective: the likelihood of short crops of audio, given their mels."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from parrotlet.convert.pairing.audio_settings import AudioSettings
from parrotlet.corpus.features import features_of
from parrotlet.evaluation.pictures import spectrogram_figure
from parrotlet.models.waveflow import ConditionalWaveFlow, WaveFlowLoss
from parrotlet.training.examples import Examples
from parrotlet.training.log import Log
from parrotlet.training.muon import Muon, split_for_muon
from parrotlet.training.stage import Stage
from parrotlet.training.waveflow.settings import Settings

MARGIN_FRAMES = 1
"""Of mel on either side of a crop, which the upsampler sees."""

_REVIEWED_SECONDS, _REBUILT_SECONDS = 6, 2


class Likelihood(Stage):
    """An item is the number of a crop, from which alone the crop follows: how a batch is shared out changes nothing."""

    name = "waveflow"
    averaging = 0.995
    falling_share = 2 / 3

    def __init__(
        self, model: ConditionalWaveFlow, audio: AudioSettings, settings: Settings, examples: Examples, seed: int
    ) -> None:
        super().__init__()
        self.model, self.pieces = model, settings.pieces
        self._audio, self._settings, self._examples, self._seed = audio, settings, examples, seed
        self._loss = WaveFlowLoss()
        self._crop_frames = settings.crop_frames(audio)
        crop_seconds = self._crop_frames * audio.hop_length / audio.sample_rate
        self._batch_crops, self._reviewed_crops = (
            max(round(seconds / crop_seconds), 1) for seconds in (settings.batch_seconds, _REVIEWED_SECONDS)
        )
        self._seconds = np.array([label.seconds for label in examples.labels])

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        settings = self._settings
        learning = (self.model if settings.learn_upsampler else self.model.decoder).named_parameters()
        # The direction of a single number is its sign, which has no gradient but rounding errors.
        weights = {name: x for name, x in learning if not name.endswith("input_proj.parametrizations.weight.original1")}
        adam = functools.partial(torch.optim.Adam, lr=settings.learning_rate, betas=(0.9, 0.99), fused=True)
        if settings.optimizer == "adam":
            return [adam(weights.values())]
        matrices, rest = split_for_muon(weights.items())
        return [adam(rest), Muon(matrices.values(), settings.learning_rate)]

    def batch(self, step: int) -> Sequence[int]:
        return list(range(step * self._batch_crops, (step + 1) * self._batch_crops))

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        return {"loss": self._loss_on(items, self._examples.training)}

    def review(self, log: Log, progress: float) -> float:
        held_out, hop, rate = self._examples.held_out, self._audio.hop_length, self._audio.sample_rate
        mel = self._examples[held_out[0]]["mel"][: _REBUILT_SECONDS * rate // hop + 2 * MARGIN_FRAMES]
        rebuilt = np.nan_to_num(self.model.predict(mel.T)).clip(-1, 1)
        log.audio("rebuilt", rebuilt, rate)
        heard = features_of(rebuilt, rate, self._audio._asdict(), with_pitch=False).mel
        log.picture("spectrograms", spectrogram_figure({"held out": mel.numpy(), "rebuilt": heard}))
        crops, size = range(self._reviewed_crops), max(self._batch_crops // self.pieces, 1)
        pieces = [crops[first : first + size] for first in crops[::size]]
        return sum(float(self._loss_on(piece, held_out)) * len(piece) for piece in pieces) / len(crops)

    def _loss_on(self, items: Sequence[int], pool: Sequence[int]) -> Tensor:
        ends = self._seconds[pool].cumsum()
        crops = [self._crop(np.random.default_rng([self._seed, item]), pool, ends) for item in items]
        samples, mel = (torch.stack(each).to(self.device) for each in zip(*crops, strict=True))
        condition = self.model.encoder(mel.mT)[..., MARGIN_FRAMES * self._audio.hop_length :]
        return self._loss(*self.model.decoder(samples, condition))[0]

    def _crop(
        self, random: np.random.Generator, pool: Sequence[int], ends: NDArray[np.float64]
    ) -> tuple[Tensor, Tensor]:
        example = self._examples[pool[np.searchsorted(ends, random.uniform(0, ends[-1]))]]
        frames, hop = self._crop_frames, self._audio.hop_length
        first = random.integers(MARGIN_FRAMES, len(example["mel"]) - frames - MARGIN_FRAMES, endpoint=True)
        # Without noise, digital silence has no end of likelihood, and would take the model over.
        dither = 10 ** (self._settings.dither_db / 20) * random.standard_normal(frames * hop, np.float32)
        samples = example["samples"][first * hop : (first + frames) * hop] + torch.from_numpy(dither)
        return samples, example["mel"][first - MARGIN_FRAMES : first + frames + MARGIN_FRAMES]
