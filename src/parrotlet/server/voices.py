"""The voices that a server speaks with. All are opened at the start, and a request can only choose among them."""

import itertools
import re
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from parrotlet.errors import InputError
from parrotlet.server.errors import RequestError
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.families import engine_kind
from parrotlet.synthesis.routing import LoadedEngine
from parrotlet.synthesis.voice import Voice
from parrotlet.text.script import Cue, Passage
from parrotlet.voices.catalogue import bundled_names, bundled_voice, default_voice, find_voice
from parrotlet.voices.file import Manifest, VoiceFile

# As they are commonly heard: OpenAI states neither sex nor accent. The best known come first.
_OPENAI_VOICES = {
    ("female", "en-US"): ("alloy", "nova", "shimmer", "coral", "sage", "marin"),
    ("male", "en-US"): ("echo", "onyx", "ash", "verse", "cedar"),
    ("male", "en-GB"): ("fable", "ballad"),
}
_NAMES_IN_A_MESSAGE = 20


class VoiceRegistry:
    def __init__(self, folder: str | None, default: str | None, threads: int, backend: Backend | None = None) -> None:
        files = {name: bundled_voice(name) for name in bundled_names()}
        # Slow voices are no use to the agents that ask for these. A chosen default stands for them all.
        light = {name: file.manifest for name, file in files.items() if engine_kind(file).is_light}
        self._aliases = openai_aliases({} if default else light, default_voice().path.stem)
        for path in [] if folder is None else _voice_paths(Path(folder)):
            _add(files, VoiceFile(path))
        default = default or default_voice().path.stem
        default = default.lower() if default.lower() in files else _add(files, find_voice(default))

        fallbacks: dict[str, LoadedEngine] = {}
        self.voices: dict[str, Voice] = {}
        """By name, the default first."""
        for name in sorted(files, key=lambda name: name != default):
            # Light voices spread requests over the cores. The others may be slow enough to need them all.
            own_threads = 1 if engine_kind(files[name]).is_light else threads
            self.voices[name] = Voice(files[name], own_threads, backend, fallbacks)
            self.voices[name].name = name
        fallbacks.update({name: voice.router.primary for name, voice in self.voices.items()})
        self.default = self.voices[default]

    def named(self, name: str) -> Voice:
        key = name.strip().lower()
        if key in self.voices:
            return self.voices[key]
        if not key or key in self._aliases:
            return self.voices.get(self._aliases.get(key, ""), self.default)
        names = ", ".join(list(self.voices)[:_NAMES_IN_A_MESSAGE]) + ", …" * (len(self.voices) > _NAMES_IN_A_MESSAGE)
        raise RequestError(f"unknown voice {reprlib.repr(name)}: choose from {names}", "unknown_voice", "voice")

    def may_be_slow(self, voice: Voice, text: str, script: Iterable[Cue]) -> bool:
        """Whether the voice is slow, or the text's SSML or its script seems to name a slow one."""
        named = {cue.manner.voice or "" for cue in script if isinstance(cue, Passage)}
        tags = "".join([*named, *re.findall("(?i)<voice[^<>]*", text)]).lower()
        return not voice.is_light or (
            bool(tags) and any(name in tags for name, each in self.voices.items() if not each.is_light)
        )

    def speaking(self, language: str) -> Voice:
        """The default voice if the language is its own in any accent, or else the language's default."""
        if language.partition("-")[0] == self.default.language.partition("-")[0]:
            return self.default
        return self.named(default_voice(language).path.stem)


def openai_aliases(voices: Mapping[str, Manifest], first: str) -> dict[str, str]:
    """The voice for each of OpenAI's names, or "" if none fits.

    The names of one sex and accent take the voices of that sex and accent in turn, so that as many as can sound unlike.
    Where the accent has none, any English voice of that sex will do.
    """
    aliases: dict[str, str] = {}
    ordered = sorted(voices, key=lambda name: (name != first, name))
    for (gender, locale), names in _OPENAI_VOICES.items():
        english = [name for name in ordered if voices[name].gender == gender and voices[name].locale.startswith("en-")]
        fitting = [name for name in english if voices[name].locale == locale] or english or [""]
        aliases.update(zip(names, itertools.cycle(fitting)))
    return aliases


def _voice_paths(folder: Path) -> list[Path]:
    try:
        # macOS leaves a hidden `._name.voice` beside each file that it copies.
        return sorted(path for path in folder.iterdir() if path.suffix.lower() == ".voice" and path.name[0] != ".")
    except OSError as error:
        raise InputError(f"cannot read the folder of voices {folder}: {error.strerror}") from error


def _add(files: dict[str, VoiceFile], file: VoiceFile) -> str:
    """A voice goes by the name of its file, which the user can change."""
    name = file.path.stem.strip().lower()
    if ":" in name:
        raise InputError(f"{file.path} cannot be served, since a colon parts a voice from its speaker: rename it")
    if not files.setdefault(name, file).path.samefile(file.path):
        raise InputError(f"{file.path} cannot be served, since there is already a voice named {name}: rename it")
    return name
