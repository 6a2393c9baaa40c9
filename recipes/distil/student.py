"""The voice that learns: what it starts from, and the files that it ends in."""

import functools
from collections.abc import Sequence
from pathlib import Path

import torch

from parrotlet.audio.framing import RATE, TRAINED_FFT_SAMPLES
from parrotlet.convert.fast_voice import export_parts
from parrotlet.errors import InputError
from parrotlet.files import Inputs, replacing, require_place_for
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.any_speaker import any_speaker_discriminator, any_speaker_vocoder
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.synthesis.fast import Settings
from parrotlet.text.languages import language_named
from parrotlet.training.fast_voice.features import ids_of
from parrotlet.training.fast_voice.recipe import open_base
from parrotlet.training.run_directory import name_of
from parrotlet.voices.file import Manifest, VoiceFile, write_voice

from .plan import Plan
from .rehearser import Rehearser
from .resizing import resized
from .sentences import MAX_TOKENS, Line

SCRATCH = "scratch"

_CALIBRATION_LINES = 60
_GENDERS = {"f": "female", "m": "male"}


def discriminator_beside(voice: Path) -> Path:
    return voice.with_name(f"{name_of(voice)}.critic.safetensors")


class Student:
    def __init__(self, parent: str | None, plan: Plan, lines: Sequence[Line]) -> None:
        """`parent` is `SCRATCH`, or a fast voice. With none it is the bundled one, with the any-speaker vocoder."""
        self._plan, self.from_scratch = plan, parent == SCRATCH
        if self.from_scratch and plan.any_speaker:
            raise InputError("the any-speaker vocoder needs an acoustic model to go with it: start --from a voice")
        bundled = str(language_named(plan.language).default_voice)
        base = self._base = open_base(parent if parent and not self.from_scratch else bundled)
        known = base.settings.symbols
        self.symbols = known + sorted({phone.symbol for line in lines for phone in line.phones}.difference(known))
        sizes = {**plan.model, "symbols": len(self.symbols), "speakers": len(plan.speakers)}
        if self.from_scratch:
            self.voice, self.discriminator, self.origin = FastVoice(**sizes), Discriminators(), SCRATCH
            self.voice.vocoder.controller.head.weight.data *= 0.1  # so that its filters begin near the mel's envelope
            self._parent = None
            return
        self._parent = base.file.manifest
        self.discriminator = (
            Discriminators.load(own)
            if (own := discriminator_beside(base.file.path)).exists()
            else any_speaker_discriminator()
        )
        if not parent:
            base.model.set_vocoder(any_speaker_vocoder())
        self.voice = resized(base.model, sizes, self.symbols)
        self.origin = f"{parent or 'the bundled weights'} ({base.digest})"

    def rehearser(self) -> Rehearser:
        return Rehearser(self._base.file, len(self._plan.teachers))

    def require_places(self, output: Path, inputs: Inputs) -> None:
        """Refuses now what `write` could not write, or would lose. The user named only `output`."""
        for path, teacher in self.voice_files(output).items():
            if path != output:
                is_own = functools.partial(_has_provenance, self._provenance(output, teacher))
                require_place_for(path, [*inputs, self._base.file.path], is_own)
            require_place_for(discriminator_beside(path), inputs, _is_discriminator)

    def voice_files(self, output: Path) -> dict[Path, str]:
        """Each with its teacher. Of many speakers, each has a file beside `output`, which then only names the run."""
        beside = {output.with_name(f"{name}.voice"): teacher for name, teacher in self._plan.speakers.items()}
        return beside or {output: self._plan.teacher}

    def write(self, output: Path, lines: Sequence[Line]) -> None:
        self.require_places(output, ())  # a file may have come there during the run
        files, discriminator = self.voice_files(output), self.discriminator.to_bytes(half=True)
        for speaker, (path, teacher) in enumerate(files.items()):
            voice, own = self.voice, lines
            if self._plan.speakers:
                voice = voice.cpu().speaker(torch.eye(len(files))[speaker])
                own = [line for line in lines if line.blend[speaker] == max(line.blend)] or lines
            ids = (ids_of(line.phones, self.symbols) for line in own[:_CALIBRATION_LINES])
            parts = export_parts(voice.to_bytes(half=True), [(phones, tones) for phones, tones in ids])
            with replacing(discriminator_beside(path)) as file:
                file.write(discriminator)
            write_voice(path, self._manifest(name_of(path), teacher, self._provenance(output, teacher)), parts)

    def _provenance(self, output: Path, teacher: str) -> str:
        what = "The vocoder was distilled from the voices" if self._plan.any_speaker else "Distilled from the voice"
        among = f", as a speaker of the model {name_of(output)!r}" if self._plan.speakers else ""
        return f"{what} {teacher} of Kokoro-82M v1.0 (hexgrad, Apache-2.0){among}."

    def _manifest(self, name: str, teacher: str, provenance: str) -> Manifest:
        parent, language = self._parent, self._plan.language_of(teacher)
        settings = Settings(
            symbols=self.symbols,
            languages=list(dict.fromkeys([language, "en"])),  # Mandarin text has English in it
            max_tokens=MAX_TOKENS,
            vocoder_reach_frames=self.voice.vocoder.controller.stack.reach,
            fft_samples=TRAINED_FFT_SAMPLES,
            silence_db=-90,
            onset_frames=3,
            pause_silence_steps=6,  # Kokoro's commas are short, and not all its voices fall silent in a longer one
            repeat_silence_steps=2,
        )
        return Manifest(
            name=name,
            description=f"Distilled from Kokoro's {teacher}",
            language=language,
            licence=parent.licence if parent else "Apache-2.0",
            provenance=provenance + (f" It started from {parent.name}: {parent.provenance}" if parent else ""),
            rate=RATE,
            speakers=[],
            engine="fast",
            settings=settings._asdict(),
            gender=parent.gender if parent and self._plan.any_speaker else _GENDERS.get(teacher[1:2]),
        )


def _has_provenance(provenance: str, path: Path) -> bool:
    try:
        return VoiceFile(path).manifest.provenance.startswith(provenance)
    except InputError:
        return False


def _is_discriminator(path: Path) -> bool:
    try:
        Discriminators.load(path)
    except InputError:
        return False
    return True
