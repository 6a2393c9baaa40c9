"""The voices that a server speaks with. All are opened at the start, and a request can only choose among them."""

import re
import reprlib
from pathlib import Path

from parrotlet.errors import InputError
from parrotlet.server.errors import RequestError
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.families import engine_kind
from parrotlet.synthesis.routing import LoadedEngine
from parrotlet.synthesis.voice import Voice
from parrotlet.voices.catalogue import bundled_names, bundled_voice, default_voice, find_voice
from parrotlet.voices.file import VoiceFile

_OPENAI_VOICES = frozenset("alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split())
_NAMES_IN_A_MESSAGE = 20


class VoiceRegistry:
    def __init__(self, folder: str | None, default: str | None, threads: int, backend: Backend | None = None) -> None:
        files = {name: bundled_voice(name) for name in bundled_names()}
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
        if not key or key in _OPENAI_VOICES:
            return self.default
        names = ", ".join(list(self.voices)[:_NAMES_IN_A_MESSAGE]) + ", …" * (len(self.voices) > _NAMES_IN_A_MESSAGE)
        raise RequestError(f"unknown voice {reprlib.repr(name)}: choose from {names}", "unknown_voice", "voice")

    def may_be_slow(self, voice: Voice, text: str) -> bool:
        """Whether the voice is slow, or the text seems to name a slow one in SSML."""
        tags = "".join(re.findall("<voice[^<>]*", text.lower()))
        return not voice.is_light or (
            bool(tags) and any(name in tags for name, each in self.voices.items() if not each.is_light)
        )

    def speaking(self, language: str) -> Voice:
        """The default voice if the language is its own in any accent, or else the language's default."""
        if language.partition("-")[0] == self.default.language.partition("-")[0]:
            return self.default
        return self.named(default_voice(language).path.stem)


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
