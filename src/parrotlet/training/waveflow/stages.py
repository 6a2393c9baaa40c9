"""WaveFlow's two stages, on short crops of audio: likelihood, and then adversarial training. Also their settings."""

import abc
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np
import torch
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor

from parrotlet.convert.two_stage.audio_settings import FAST_SETTINGS, AudioSettings
from parrotlet.corpus.features import features_of
from parrotlet.evaluation.pictures import spectrogram_figure
from parrotlet.models.fast_voice.any_speaker import any_speaker_discriminator
from parrotlet.models.storage import Depth, Positive, Size
from parrotlet.models.waveflow import ConditionalWaveFlow, WaveFlowLoss
from parrotlet.training.dataset import Dataset
from parrotlet.training.fast_voice.losses import adversarial_losses, spectral_losses
from parrotlet.training.log import Log
from parrotlet.training.optimizers import Muon, muon_with_adam, split_for_muon
from parrotlet.training.recipe import Stage, weighted_sum

MARGIN_FRAMES = 1
"""Of mel on either side of a crop, which the upsampler sees."""

_VALIDATION_SECONDS, _REBUILT_SECONDS = 6, 2
_ADVERSARIAL_WEIGHTS = {"spectral": 1.0, "fine": 0.5, "fooled": 1 / 30, "matched": 1 / 60, "judged": 1 / 2}


class Architecture(msgspec.Struct):
    n_flows: Annotated[int, Meta(ge=2, le=128)]  # a lone flow would leave its first row as noise
    n_layers: Depth
    n_group: Size
    channels: Size
    kernel_size: Depth | list[Depth]
    sigma: Positive


class Audio(msgspec.Struct):
    sample_rate: Annotated[int, Meta(ge=4000, le=192_000)]
    n_fft: Size
    win_length: Size
    hop_length: Size
    n_mels: Annotated[int, Meta(ge=1, le=512)]
    fmin: Annotated[float, Meta(ge=0)]
    fmax: float
    logarithm: Literal["ln", "log10", "fast"]

    def checked(self) -> AudioSettings:
        """Raises ValueError for settings that contradict each other."""
        audio = AudioSettings(**msgspec.structs.asdict(self))
        if not self.hop_length <= self.win_length <= self.n_fft:
            raise ValueError("audio.win_length must be from hop_length to n_fft")
        if not self.fmin < self.fmax <= self.sample_rate / 2:
            raise ValueError("audio.fmax must be above fmin, and at most half of sample_rate")
        if self.logarithm == "fast" and (differences := audio.differences(FAST_SETTINGS)):
            raise ValueError(f'the mel "fast" is fixed ({", ".join(differences)}): also set audio.logarithm = "ln"')
        return audio


class AdversarialSettings(msgspec.Struct):
    share: Annotated[float, Meta(ge=0, le=1)]
    learning_rate: Positive
    batch_seconds: Annotated[float, Meta(gt=0, le=3600)]
    crop_seconds: Annotated[float, Meta(ge=0.1, le=10)]


class Settings(msgspec.Struct):
    optimizer: Literal["muon", "adam"]
    learning_rate: Positive
    continued_rate: Positive
    batch_seconds: Annotated[float, Meta(gt=0, le=3600)]
    pieces: Size
    crop_seconds: Annotated[float, Meta(gt=0, le=10)]
    dither_db: Annotated[float, Meta(ge=-120, le=-20)]
    learn_upsampler: bool
    model: Architecture
    audio: Audio
    adversarial: AdversarialSettings

    def for_adversarial(self) -> "Settings":
        names = "learning_rate", "batch_seconds", "crop_seconds"
        return msgspec.structs.replace(self, **{name: getattr(self.adversarial, name) for name in names})

    def crop_frames(self, audio: AudioSettings) -> int:
        """No fewer than a flow sees, up to a second: its widest layers would meet nothing but padding."""
        seen = min(self.model.n_group << (self.model.n_layers + 1), audio.sample_rate)
        return max(round(self.crop_seconds * audio.sample_rate / audio.hop_length), math.ceil(seen / audio.hop_length))


def upsample_factors(hop_samples: int) -> list[int]:
    """Two that are near each other, and even if they can be: an odd one puts its frames half a sample off."""
    pairs = [[low, hop_samples // low] for low in range(1, math.isqrt(hop_samples) + 1) if hop_samples % low == 0]
    return max(pairs, key=lambda pair: (pair[0] % 2 == pair[1] % 2 == 0, pair[0]))


class _CropStage(Stage):
    """An item is the number of a crop, from which alone the crop follows: how a batch is shared out changes nothing."""

    averaging = 0.995
    falling_share = 2 / 3

    def __init__(
        self, model: ConditionalWaveFlow, audio: AudioSettings, settings: Settings, dataset: Dataset, seed: int
    ) -> None:
        super().__init__()
        self.model, self.pieces = model, settings.pieces
        self._audio, self._settings, self._dataset, self._seed = audio, settings, dataset, seed
        self._crop_frames = settings.crop_frames(audio)
        crop_seconds = self._crop_frames * audio.hop_length / audio.sample_rate
        self._batch_crops, self._validation_crops = (
            max(round(seconds / crop_seconds), 1) for seconds in (settings.batch_seconds, _VALIDATION_SECONDS)
        )
        seconds = np.array([label.seconds for label in dataset.labels])
        self._training, self._held_out = (
            (pool, seconds[pool].cumsum()) for pool in (dataset.training, dataset.held_out)
        )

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
        return self._objective(*self._crops(items, self._training))

    @abc.abstractmethod
    def _objective(self, samples: Tensor, mel: Tensor, noise: Tensor) -> dict[str, Tensor]: ...

    def _log_copy_synthesis(self, log: Log) -> None:
        hop, rate = self._audio.hop_length, self._audio.sample_rate
        mel = self._dataset[self._dataset.held_out[0]]["mel"][: _REBUILT_SECONDS * rate // hop + 2 * MARGIN_FRAMES]
        rebuilt = np.nan_to_num(self.model.predict(mel.T)).clip(-1, 1)
        log.audio("rebuilt", rebuilt, rate)
        heard = features_of(rebuilt, rate, self._audio._asdict(), with_pitch=False).mel
        log.picture("spectrograms", spectrogram_figure({"held out": mel.numpy(), "rebuilt": heard}))

    def _condition(self, mel: Tensor) -> Tensor:
        return self.model.encoder(mel.mT)[..., MARGIN_FRAMES * self._audio.hop_length :]

    def _crops(self, items: Sequence[int], pool: tuple[Sequence[int], NDArray[np.float64]]) -> list[Tensor]:
        """Samples, mels, and white noise for each sample."""
        crops = [self._crop(np.random.default_rng([self._seed, item]), *pool) for item in items]
        return [torch.stack(each).to(self.device) for each in zip(*crops, strict=True)]

    def _crop(self, random: np.random.Generator, pool: Sequence[int], ends: NDArray[np.float64]) -> tuple[Tensor, ...]:
        example = self._dataset[pool[np.searchsorted(ends, random.uniform(0, ends[-1]))]]
        frames, hop = self._crop_frames, self._audio.hop_length
        first = random.integers(MARGIN_FRAMES, len(example["mel"]) - frames - MARGIN_FRAMES, endpoint=True)
        return (
            example["samples"][first * hop : (first + frames) * hop],
            example["mel"][first - MARGIN_FRAMES : first + frames + MARGIN_FRAMES],
            torch.from_numpy(random.standard_normal(frames * hop, np.float32)),
        )


class Likelihood(_CropStage):
    """The paper's objective."""

    name = "waveflow"

    def __init__(
        self, model: ConditionalWaveFlow, audio: AudioSettings, settings: Settings, dataset: Dataset, seed: int
    ) -> None:
        super().__init__(model, audio, settings, dataset, seed)
        self.share = 1 - settings.adversarial.share

    def validate(self, log: Log, progress: float) -> float:
        self._log_copy_synthesis(log)
        crops, size = range(self._validation_crops), max(self._batch_crops // self.pieces, 1)
        pieces = [crops[first : first + size] for first in crops[::size]]
        losses = (self._objective(*self._crops(piece, self._held_out))["loss"] * len(piece) for piece in pieces)
        return sum(map(float, losses)) / len(crops)

    def _objective(self, samples: Tensor, mel: Tensor, noise: Tensor) -> dict[str, Tensor]:
        # Without dither, digital silence has no end of likelihood, and would take the model over.
        dithered = samples + 10 ** (self._settings.dither_db / 20) * noise
        return {"loss": WaveFlowLoss()(*self.model.decoder(dithered, self._condition(mel)))[0]}


class Adversarial(_CropStage):
    """The flow is run backwards, and its samples are judged as a GAN vocoder's are (Flow-GAN, Grover et al., 2018).

    Likelihood is won mostly on the noise floor, and hardly cares whether harmonics are clean, which is what is heard.
    """

    name = "adversarial"
    max_gradient_norm = 5.0

    def __init__(
        self, model: ConditionalWaveFlow, audio: AudioSettings, settings: Settings, dataset: Dataset, seed: int
    ) -> None:
        super().__init__(model, audio, settings.for_adversarial(), dataset, seed + 1)
        # Checkpoints know the discriminator as "critic".
        self.critic, self.share = any_speaker_discriminator(), settings.adversarial.share

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        return [*super().optimizers(), *muon_with_adam(self.critic, self._settings.learning_rate, (), 0.8)]

    def validate(self, log: Log, progress: float) -> None:
        """Against a discriminator no held-out loss tells the better weights, so the last are kept."""
        self._log_copy_synthesis(log)

    def _objective(self, samples: Tensor, mel: Tensor, noise: Tensor) -> dict[str, Tensor]:
        made = self.model.decoder.inverse(self.model.sigma * noise, self._condition(mel))
        true = samples[:, : made.shape[1]]
        losses = spectral_losses(made, true) | adversarial_losses(self.critic, made, true)
        return weighted_sum({name: losses[name] for name in _ADVERSARIAL_WEIGHTS}, _ADVERSARIAL_WEIGHTS)
