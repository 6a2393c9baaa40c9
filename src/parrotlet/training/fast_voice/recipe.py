"""Fine-tuning a fast voice on one speaker."""

import copy
import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.fast_voice import export_parts, model_of
from parrotlet.corpus.prompts import prompts
from parrotlet.corpus.segmentation import Clip
from parrotlet.corpus.transcript import read_transcript
from parrotlet.errors import InputError
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.any_speaker import any_speaker_discriminator, any_speaker_vocoder
from parrotlet.synthesis.families import engine_kind
from parrotlet.synthesis.fast import Settings
from parrotlet.text.tokens import MARKS, tokens_of
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.fast_voice.features import example_of, ids_of
from parrotlet.training.fast_voice.speaker_transform import finished, match_speaker
from parrotlet.training.fast_voice.stages import AcousticStage, FineTuningSettings, VocoderStage, rehearsal_of
from parrotlet.training.recipe import Credits, Recipe, Request, Stage
from parrotlet.training.settings import flattened
from parrotlet.voices.catalogue import find_voice
from parrotlet.voices.file import VoiceFile, write_voice

_SPEECH_PER_MINUTE, _GPU_SPEECH_PER_MINUTE = 6, 20  # of the budget, which also has to pay for checking it
_CALIBRATION_SENTENCES = 50
_LONE_WORD_TOKENS = 12


class Base(NamedTuple):
    file: VoiceFile
    settings: Settings
    model: FastVoice
    digest: str
    """Of its weights, for a run that must go on with the same."""


def open_base(name: str) -> Base:
    file = find_voice(name)
    if not engine_kind(file).can_fine_tune:
        raise InputError(
            f"{name} is not a fast voice ({file.manifest.description}): leave out --from, or continue it with "
            "parrotlet train --model"
        )
    with file.blamed():
        digest = hashlib.sha256(file.read(WEIGHTS_PART)).hexdigest()[:8]
        return Base(file, Settings(**file.manifest.settings), model_of(file), digest)


class FineTuning(Recipe):
    default_minutes, least_minutes, export_seconds = 10, 0.5, 13.0
    feature_keys = ("the base voice",)

    def __init__(self, request: Request) -> None:
        if request.vocoder:
            raise InputError("a fast voice has its own vocoder: leave out --vocoder")
        if request.speakers:
            names = ", ".join(request.speakers[:5]) + ", …" * bool(request.speakers[5:])
            raise InputError(f"a fast voice has one speaker, and the corpus has {names}: choose one with --speaker")
        super().__init__(request)
        self._base, self._speaking, self._voice, digest = open_base(request.base or request.nearest_voice)
        manifest = self._base.manifest
        if manifest.language != request.language:
            raise InputError(
                f"the recordings are in {request.language} and the voice {manifest.name} is for {manifest.language}: "
                f"leave out --from to start from {request.nearest_voice}"
            )
        self._settings = request.settings(FineTuningSettings, gpu_preset="large")
        identity = self.identity = {"the base voice": f"{manifest.name} ({digest})", **flattened(self._settings)}
        del identity["half_trust_minutes"]  # only `write` uses it, so a new value needs no new training
        per_minute = _GPU_SPEECH_PER_MINUTE if request.on_gpu else _SPEECH_PER_MINUTE
        self.most_minutes = None if request.budget.steps else max(per_minute * request.budget.minutes, 5)

    def example(self, clip: Clip) -> Arrays:
        return example_of(clip, self._speaking.symbols)

    def stages(self, dataset: Dataset) -> Sequence[Stage]:
        voice, settings, seed = self._voice, self._settings, self.request.seed
        if not voice.config["sharpened"]:  # else it was fine-tuned before, and its vocoder knows real speech
            voice.set_vocoder(any_speaker_vocoder())
        voice.set_sharpener(None)
        match_speaker(voice, dataset)
        self._start = copy.deepcopy(voice)
        marks = [index for index, symbol in enumerate(self._speaking.symbols) if symbol in MARKS]
        rehearsal = rehearsal_of(voice.acoustic, dataset, self._prompts, marks)
        discriminator = any_speaker_discriminator() if settings.vocoder.critic else None
        return [
            AcousticStage(voice, dataset, rehearsal, settings.acoustic, seed),
            VocoderStage(voice, discriminator, dataset, settings.vocoder, seed),
        ]

    def write(self, path: Path, dataset: Dataset, credits: Credits) -> None:
        minutes = sum(dataset.labels[item].seconds for item in dataset.training) / 60
        trust = minutes / (minutes + self._settings.half_trust_minutes)
        voice, base = finished(self._voice, self._start, trust, dataset), self._base.manifest
        speaking = _with_fewer_remedies(self._speaking, trust)
        manifest = base._replace(
            name=credits.name,
            description=f"Adapted from {base.name}",
            licence=credits.licence or f"that of the recordings, and of the base voice: {base.licence}",
            provenance=f"{credits.provenance} It started from {base.name}: {base.provenance}",
            settings=speaking._asdict(),
            gender=None,
        )
        sentences = self._prompts
        calibration = [(phones, tones) for phones, tones in sentences[:: len(sentences) // _CALIBRATION_SENTENCES]]
        write_voice(path, manifest, export_parts(voice.to_bytes(half=True), calibration))

    @functools.cached_property
    def _prompts(self) -> list[Tensor]:
        return [
            ids_of(tokens_of(read_transcript(text, language, None).words).phones, self._speaking.symbols)
            for language in self._speaking.languages
            for text in prompts(language)
        ]


def _with_fewer_remedies(settings: Settings, trust: float) -> Settings:
    """Recordings teach how to begin and how to pause, but seldom how to say a word alone."""
    return settings._replace(
        lead_in_max_tokens=settings.lead_in_max_tokens or _LONE_WORD_TOKENS,
        first_consonant_max_steps=None,
        last_voiceless_max_steps=None,
        pause_steps=round(settings.pause_steps * (1 - trust)),
        pause_silence_steps=round(settings.pause_silence_steps * (1 - trust)),
    )
