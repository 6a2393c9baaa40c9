"""A WaveFlow from a corpus, new or continued, and the voice that it ends in."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from parrotlet.audio.framing import RATE
from parrotlet.convert.importing import open_source, vocoder_in
from parrotlet.convert.two_stage.audio_settings import FAST_SETTINGS
from parrotlet.convert.two_stage.components import Component, Inputs, acoustic_of, digest_of
from parrotlet.convert.two_stage.voice import write_pair, write_relay
from parrotlet.corpus.features import features_of
from parrotlet.corpus.segmentation import Clip
from parrotlet.errors import InputError
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.synthesis.families import engine_kind
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.memory import check_batch, check_model
from parrotlet.training.recipe import Credits, Recipe, Request, Stage
from parrotlet.training.settings import flattened, read_toml
from parrotlet.training.waveflow.stages import (
    MARGIN_FRAMES,
    Adversarial,
    Architecture,
    Likelihood,
    Settings,
    upsample_factors,
)
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import VoiceFile

_OF_A_CROP = ("crop_seconds", "model.n_group", "model.n_layers")  # a short clip is padded to hold one
_CPU_MINUTES_HEARD = 3  # in each minute of training
_SAMPLED_EXAMPLES = 32

_KNEE_DEVIATIONS = 1.5  # under the mean; the upsampler's leaky ReLUs flatten what lies lower, which is silence
_HEARD_LEVEL = 1.4  # what the first flow's network scales the audio to


class WaveFlowRecipe(Recipe):
    def __init__(self, request: Request) -> None:
        if request.vocoder:
            raise InputError("a WaveFlow is itself a vocoder: to continue one, give it as --from")
        super().__init__(request)
        self._settings = request.settings(Settings)
        self._acoustic: tuple[Component, Inputs] | None = None
        self._base: Component | None = None
        """The WaveFlow to continue."""
        if request.base:
            self._start_from(request.base)
        else:
            try:
                self._audio = self._settings.audio.checked()
            except ValueError as error:
                raise InputError(f"{request.config}: {error}") from error
        if not self._acoustic and self._audio == FAST_SETTINGS:
            self._acoustic = acoustic_of(bundled_voice(request.nearest_voice))
        settings, budget = self._settings, request.budget
        check_model(ConditionalWaveFlow.outline(self._arguments(), request.config), on_gpu=request.on_gpu)

        audio = flattened({"audio": self._audio._asdict()})
        identity = self.identity = flattened(settings) | audio | {"the WaveFlow of --from": digest_of(self._base)}
        del identity["model.sigma"]  # only synthesis uses it, so a new value needs no new training
        self.feature_keys = (*audio, *_OF_A_CROP)
        self.crop_frames = settings.crop_frames(self._audio)
        if settings.adversarial.share:
            self.feature_keys = (*self.feature_keys, "adversarial.crop_seconds")
            self.crop_frames = max(self.crop_frames, settings.for_adversarial().crop_frames(self._audio))
        heard = budget.steps * settings.batch_seconds / 60 if budget.steps else budget.minutes * _CPU_MINUTES_HEARD
        self.most_minutes = None if request.on_gpu else max(heard, 5.0)
        self.export_seconds = 4 + 0.4 * settings.model.n_layers

    def example(self, clip: Clip) -> Arrays:
        least_frames = self.crop_frames + 2 * MARGIN_FRAMES
        lacking = math.ceil(least_frames * self._audio.hop_length * RATE / self._audio.sample_rate) - len(clip.samples)
        samples = np.pad(clip.samples, (0, max(lacking, 0)))
        features = features_of(samples, RATE, self._audio._asdict(), with_pitch=False)
        return {"samples": features.samples, "mel": features.mel}

    def stages(self, dataset: Dataset) -> Sequence[Stage]:
        if self._base:
            assert isinstance(self._base.model, ConditionalWaveFlow)
            self._model = self._base.model
        else:
            self._model = ConditionalWaveFlow(**self._arguments())
            some = [dataset[index] for index in dataset.training[:_SAMPLED_EXAMPLES]]
            samples, mel = (torch.cat([example[name] for example in some]) for name in ("samples", "mel"))
            initialize_from_data(self._model, samples, mel)
        share = self._settings.adversarial.share
        kinds = [kind for kind, own in ((Likelihood, 1 - share), (Adversarial, share)) if own]
        stages = [kind(self._model, self._audio, self._settings, dataset, self.request.seed) for kind in kinds]
        if not self.request.on_gpu:
            for stage in stages:
                check_batch(stage, stage.batch(0), 0)
        return stages

    def write(self, path: Path, dataset: Dataset, credits: Credits) -> None:
        vocoder, acoustic = Component(self._model, self._audio, credits.provenance), self._acoustic
        borrowed = [part for part in (self._base, acoustic and acoustic[0]) if part]
        licences = [credits.licence or "that of the recordings", *(part.licence for part in borrowed)]
        licence = " and ".join(dict.fromkeys(filter(None, licences)))
        provenance = f"WaveFlow: {credits.provenance}" + (f" It began as {self._base.origin}." if self._base else "")
        if acoustic:
            provenance += f" The acoustic model is that of {acoustic[0].origin}."
            write = functools.partial(write_pair, path, *acoustic)
        else:
            write = functools.partial(write_relay, path, self.request.nearest_voice, self.request.language)
        write(vocoder, licence=licence, provenance=provenance, name=credits.name, compact=self.request.compact)

    def _start_from(self, base: str) -> None:
        """Takes its audio settings, its acoustic model if it has one, and its vocoder if that is a WaveFlow."""
        with open_source(base) as source:
            vocoder = vocoder_in(source)
            if isinstance(source, VoiceFile) and engine_kind(source).has_acoustic_model:
                self._acoustic = acoustic_of(source)
        self._audio, settings = vocoder.audio, self._settings
        asked = read_toml(self.request.config, self.request.encoding) if self.request.config else {}
        fixed = {"audio": vocoder.audio._asdict()}
        if isinstance(model := vocoder.model, ConditionalWaveFlow):
            model.sigma = model.config["sigma"] = float(asked.get("model", {}).get("sigma", model.sigma))
            self._base, fixed["model"] = vocoder, model.config
            settings.model = Architecture(*(model.config[name] for name in Architecture.__struct_fields__))
            settings.learning_rate *= settings.continued_rate
        elif not self._acoustic:
            raise InputError(f"{base} holds a {vocoder.kind}: --from takes a WaveFlow, or a voice to make one for")
        for table, values in fixed.items():
            for key, value in asked.get(table, {}).items():
                if value != values[key]:
                    raise InputError(
                        f"{self.request.config} sets {table}.{key} to {value}, but {base} has {values[key]}: "
                        "leave out that key, or --from"
                    )

    def _arguments(self) -> dict[str, Any]:
        sizes = {"upsample_factors": upsample_factors(self._audio.hop_length), "n_mels": self._audio.n_mels}
        return sizes | msgspec.structs.asdict(self._settings.model)


@torch.no_grad()
def initialize_from_data(model: ConditionalWaveFlow, samples: Tensor, mel: Tensor) -> None:
    """Scale a new model's inputs by some of its training data. The upsampler begins as linear interpolation."""
    deviation = mel.std().clamp(min=0.1)
    scales, biases = (1 / deviation, 1), (_KNEE_DEVIATIONS - mel.mean() / deviation, 0)
    layers: Any = zip(model.encoder, model.encoder.upsample_factors, scales, biases, strict=True)
    for conv, factor, scale, bias in layers:
        kernel = torch.zeros_like(conv.weight)
        kernel[0, 0, 1] = scale * (1 - (torch.arange(2 * factor) + 0.5 - factor).abs() / factor)
        conv.weight = kernel
        conv.bias.fill_(bias)
    gain = _HEARD_LEVEL / samples.std().clamp(min=1e-3)
    flows: Any = model.decoder.flows
    for index, flow in enumerate(flows):
        # Each flow brings the signal nearer to the level of the noise.
        flow.input_proj.weight = flow.input_proj.weight * gain ** max(1 - index / 2, 0)
        flow.input_proj.bias.mul_(0.3)
        for block in flow.resnet:
            block.condition_proj.bias.sub_(_KNEE_DEVIATIONS * block.condition_proj.weight.sum((1, 2, 3)))
