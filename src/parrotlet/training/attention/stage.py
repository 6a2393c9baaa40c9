"""What training does alike for Tacotron2 and TransformerTTS: settings, batches, guided attention and validation."""

import abc
import functools
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from parrotlet.audio.mel import split_pitch
from parrotlet.audio.samples import Samples
from parrotlet.convert.two_stage.components import Component, Inputs
from parrotlet.decoding.alignment import clearest
from parrotlet.errors import ParrotletWarning
from parrotlet.evaluation.pictures import attention_figure, spectrogram_figure
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.prediction import steps_for
from parrotlet.models.storage import Model, Positive, Rate, Size
from parrotlet.synthesis.two_stage import AutoregressiveRunner, Mel
from parrotlet.text.alphabet import OWN_SPELLING
from parrotlet.training.attention.guided_attention import AttentionTarget
from parrotlet.training.dataset import BucketSampler, Dataset, padded
from parrotlet.training.log import Log
from parrotlet.training.optimizers import Muon, split_for_muon
from parrotlet.training.recipe import Request, Stage

_Weight = Annotated[float, msgspec.Meta(ge=0, le=1e3)]

_ITEM_MULTIPLE, _TOKEN_MULTIPLE, _STEP_MULTIPLE = 4, 8, 8  # each new shape is slow at first
_FREE_SENTENCES = 8
_ON_COURSE_SECONDS = 0.1
_ON_TIME = 0.3  # of the recording's length, either way
_FORMED = 0.5  # of attention on course, where an even spread has 0.1; and of sentences on time
_STEPS_TO_FORM = {"durations": 500, "diagonal": 2000, "none": 10_000}
_FEWEST_VALIDATIONS, _VALIDATION_MINUTES = 20, 10


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """The keys of the presets. docs/training-models.md explains each."""

    batch_seconds: Positive
    pieces: Size
    optimizer: Literal["adam", "muon"]
    learning_rate: Positive
    continued_rate: Annotated[float, msgspec.Meta(gt=0, le=1)]
    weight_decay: _Weight
    warm_up_steps: Size
    averaging: Rate
    guide: Literal["durations", "diagonal", "none"]
    guide_weight: _Weight
    tones: Literal["auto", "mandarin", "none"]
    speakers: Literal["auto", "several", "one"]
    d_speaker: Size
    model: dict[str, Any]
    """Arguments of the model's constructor, which checks them."""


class Start(NamedTuple):
    vocoder: Component
    base: Component | None
    inputs: Inputs
    """With the corpus's speakers."""


class Batch(NamedTuple):
    ids: Tensor
    tones: Tensor
    speakers: Tensor | None
    frames: Tensor
    """Normalised. Beyond its end an item repeats its last frame, to fill its last step and one more."""
    frame_lens: Tensor
    target: AttentionTarget


class Generated(NamedTuple):
    frames: Tensor
    frame_lens: Tensor
    attention: Tensor
    """(batch, heads, steps, tokens)"""
    reached_limit: Tensor


class AttentionStage(Stage):
    patience = 6
    falling_share = 2 / 3
    architecture: ClassVar[type[Model]]
    settings_kind: ClassVar[type[Settings]] = Settings
    vocabulary_argument: ClassVar[str]
    channels_argument: ClassVar[str]
    fixed_arguments: ClassVar[Mapping[str, Any]] = {}
    symbols_module: ClassVar[str]
    outer_weights: ClassVar[tuple[str, ...]]
    """The beginnings of the names of embeddings and output layers, which Muon does not suit."""

    def __init__(
        self, model: Any, statistics: ZScore | None, start: Start, settings: Any, dataset: Dataset, request: Request
    ) -> None:
        super().__init__()
        self.name, self.model, self.statistics = request.model, model, statistics
        self.start, self.settings, self.dataset = start, settings, dataset
        self.speakers = nn.Parameter(torch.tensor(start.inputs.embeddings)) if start.inputs.embedding_width else None
        self.pieces, self.averaging, self.warm_up_steps = settings.pieces, settings.averaging, settings.warm_up_steps
        self.validations = max(_FEWEST_VALIDATIONS, round(request.budget.minutes / _VALIDATION_MINUTES))
        # The aligner times the product's own tokens. Of another spelling it knows only the words.
        exact = start.inputs.alphabet.spelling == OWN_SPELLING
        self.guide = "diagonal" if settings.guide == "durations" and not exact else settings.guide
        lengths = [label.seconds for label in dataset.labels]
        self._batches = BucketSampler(dataset.training, lengths, settings.batch_seconds, request.seed)
        epoch = [self._batches[step] for step in range(len(self._batches))]
        self.largest_batch = max(epoch, key=lambda items: len(items) * max(lengths[item] for item in items) ** 2)

    @classmethod
    def check(cls, model: Any, settings: Any) -> None:
        """Refuse settings that do not suit this outline of the model."""

    @abc.abstractmethod
    def frames_per_step(self, progress: float) -> int:
        """Also sets the model to whatever else its schedules call for."""

    @abc.abstractmethod
    def teacher_forced(self, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
        """Under teacher forcing: the `loss` with its terms, and the attention of the heads that may be guided."""

    @abc.abstractmethod
    def free_running(self, batch: Batch, max_frames: int) -> Generated:
        """Decoding from the model's own frames."""

    def muon_groups(self, matrices: Mapping[str, Tensor], rate: float) -> Iterable[dict[str, Any]]:
        return [{"params": list(matrices.values())}]

    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        settings = self.settings
        rate = settings.learning_rate * (settings.continued_rate if self.start.base else 1)
        adam = functools.partial(
            torch.optim.AdamW, lr=rate, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )
        if settings.optimizer == "adam":
            return [adam(self.parameters())]
        outer = "speakers", *(f"model.{name}" for name in self.outer_weights)
        matrices, rest = split_for_muon(self.named_parameters(), outer)
        return [adam(rest), Muon(self.muon_groups(matrices, rate), rate, settings.weight_decay)]

    def batch(self, step: int) -> Sequence[int]:
        """The largest comes first, so that a lack of memory shows at once."""
        items = self._batches[step] if step else self.largest_batch
        return items[len(items) % _ITEM_MULTIPLE :] if len(items) > 4 * _ITEM_MULTIPLE else items

    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        batch = self.collated(items, progress)
        losses, attention = self.teacher_forced(batch)
        if self.guide == "none":
            return losses
        guide = (batch.target.cross_entropy if self.guide == "durations" else batch.target.off_diagonal)(attention)
        return losses | {"loss": losses["loss"] + self.settings.guide_weight * guide, "guide_loss": guide}

    def collated(self, items: Sequence[int], progress: float) -> Batch:
        loaded, r, device = [self.dataset[item] for item in items], self.frames_per_step(progress), self.device
        ids, tones = (padded([each[name] for each in loaded], _TOKEN_MULTIPLE).to(device) for name in ("ids", "tones"))
        frame_lens, text_lens = (torch.tensor([len(each[name]) for each in loaded]) for name in ("frames", "ids"))
        step_lens = steps_for(frame_lens, r) + 1
        places = torch.arange(r * _STEP_MULTIPLE * math.ceil(step_lens.max() / _STEP_MULTIPLE))
        stored = [each["frames"].float() for each in loaded]
        frames = torch.stack([x.index_select(0, places.clamp(max=len(x) - 1)) for x in stored]).to(device)
        starts = padded([each["starts"] for each in loaded], _TOKEN_MULTIPLE, math.inf) / r
        edges = nn.functional.pad(starts, (0, 1), value=math.inf)
        names = self.start.inputs.names
        who = [names.index(self.dataset.labels[item].speaker or "") if names else 0 for item in items]
        return Batch(
            ids,
            tones,
            None if self.speakers is None else self.speakers[who],
            self.statistics(frames) if self.statistics else frames,
            frame_lens.to(device),
            AttentionTarget(*(x.to(device) for x in (edges, step_lens, text_lens))),
        )

    def validate(self, log: Log, progress: float) -> float | None:
        last_r = self.frames_per_step(1)
        audio, held_out, r = self.start.vocoder.audio, self.dataset.held_out, self.frames_per_step(progress)
        margin, total, aligned = _ON_COURSE_SECONDS * audio.sample_rate / audio.hop_length / r, 0.0, 0.0
        for first in range(0, len(held_out), _FREE_SENTENCES):
            batch = self.collated(held_out[first : first + _FREE_SENTENCES], progress)
            losses, attention = self.teacher_forced(batch)
            total += float(losses["loss"]) * len(batch.ids) / len(held_out)
            aligned += float(batch.target.share_within(attention, margin).max()) * len(batch.ids) / len(held_out)
        if not math.isfinite(total):
            return total
        stopping = self._run_free(log, progress)
        log.scalars({"attention_on_course": aligned, "stopping_on_time": stopping})
        log.tell(
            f"Step {log.step}: held-out loss {total:.3f}, {aligned:.0%} of attention on course, "
            f"{stopping:.0%} of sentences stop on time."
        )
        if min(aligned, stopping) < _FORMED and (log.step >= _STEPS_TO_FORM[self.guide] or progress == 1):
            log.tell(f"Attention is not forming, and without it the voice will babble. {self._remedy(log.step)}")
        # Weights from before the last change of the reduction factor are of no use afterwards.
        return total if r == last_r else None

    def _run_free(self, log: Log, progress: float) -> float:
        """Logs one sentence, and returns the share that stopped by themselves at about the right length."""
        batch, vocoder = self.collated(self.dataset.held_out[:_FREE_SENTENCES], progress), self.start.vocoder
        with warnings.catch_warnings(action="ignore", category=ParrotletWarning):
            said = self.free_running(batch, AutoregressiveRunner.LIMIT_FRAMES + 3 * int(batch.frame_lens.max()) // 2)
        steps = steps_for(said.frame_lens[0], self.frames_per_step(progress))
        heads = said.attention[0, :, :steps, : batch.target.text_lens[0]].transpose(0, 1)
        log.picture("attention", attention_figure(clearest(heads.cpu().numpy()), f"Running free at step {log.step}"))
        mels = {
            "recorded": batch.frames[0, : batch.frame_lens[0]],
            "running free": said.frames[0, : said.frame_lens[0]],
        }
        plain = {name: (self.statistics.inverse(x) if self.statistics else x).cpu().numpy() for name, x in mels.items()}
        log.picture("mel", spectrogram_figure({name: x[:, : vocoder.audio.n_mels] for name, x in plain.items()}))
        if (samples := audio_of(plain["running free"], vocoder)) is not None:
            log.audio("speech", np.nan_to_num(samples), vocoder.audio.sample_rate)
        on_time = (said.frame_lens / batch.frame_lens - 1).abs() < _ON_TIME
        return float((on_time & ~said.reached_limit).float().mean())

    def _remedy(self, step: int) -> str:
        if step < _STEPS_TO_FORM[self.guide]:
            return f"It may need {_STEPS_TO_FORM[self.guide]} steps: allow more --minutes or --steps."
        if self.settings.guide != "durations":
            return 'Set guide = "durations" in a --config file, and add --restart.'
        return (
            "See whether `parrotlet check` doubts the transcripts. If not, raise guide_weight or lower learning_rate "
            "in a --config file, and add --restart."
        )


def audio_of(frames: Mel, vocoder: Component) -> Samples | None:
    """None for a WaveFlow, which would take longer than the training between two validations."""
    mel, pitch_hz = split_pitch(frames, vocoder.audio.n_mels)
    if isinstance(vocoder.model, Vocoder):
        return vocoder.model(torch.tensor(mel)[None], torch.tensor(pitch_hz)[None])[0].numpy()
    if isinstance(vocoder.model, HiFiGANGenerator | PWGGenerator) and vocoder.statistics:
        return vocoder.model.inference(vocoder.statistics(torch.tensor(mel)))[:, 0].numpy()
    return None
