"""The voices that a server speaks with. All are opened at the start, and a request can only choose among them."""

import re
import reprlib
from pathlib import Path
from typing import NamedTuple

from parrotlet.errors import InputError
from parrotlet.server.errors import RequestError
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.routing import LoadedEngine, VoiceRouter
from parrotlet.voices.catalogue import DEFAULT_VOICES, bundled_names, bundled_voice, find_voice
from parrotlet.voices.file import Manifest, VoiceFile

_OPENAI_VOICES = frozenset("alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split())
_NAMES_IN_A_MESSAGE = 20


class ServedVoice(NamedTuple):
    name: str
    manifest: Manifest
    cast: VoiceRouter
    is_fast: bool
    is_countable: bool
    """Whether the length of its speech can be found ahead. On a GPU that may vary with the rest of the batch."""


class VoiceRegistry:
    def __init__(self, folder: str | None, default: str | None, threads: int, backend: Backend | None = None) -> None:
        files = {name: bundled_voice(name) for name in bundled_names()}
        for path in [] if folder is None else _voice_paths(Path(folder)):
            _add(files, VoiceFile(path))
        default = default or DEFAULT_VOICES["en"]
        default = default.lower() if default.lower() in files else _add(files, find_voice(default))

        fallbacks: dict[str, LoadedEngine] = {}
        self.voices: dict[str, ServedVoice] = {}
        """By name, the default first."""
        for name in sorted(files, key=lambda name: name != default):
            # Fast voices spread requests over the cores. The others may be slow enough to need them all.
            is_fast = files[name].manifest.engine == "fast"
            cast = VoiceRouter(files[name], 1 if is_fast else threads, fallbacks, backend)
            self.voices[name] = ServedVoice(name, files[name].manifest, cast, is_fast, is_fast and backend is None)
        fallbacks.update({name: voice.cast.primary for name, voice in self.voices.items()})
        self.default = self.voices[default]

    def named(self, name: str) -> ServedVoice:
        key = name.strip().lower()
        if key in self.voices:
            return self.voices[key]
        if not key or key in _OPENAI_VOICES:
            return self.default
        names = ", ".join(list(self.voices)[:_NAMES_IN_A_MESSAGE]) + ", …" * (len(self.voices) > _NAMES_IN_A_MESSAGE)
        raise RequestError(f"unknown voice {reprlib.repr(name)}: choose from {names}", "unknown_voice", "voice")

    def may_be_slow(self, voice: ServedVoice, text: str) -> bool:
        """Whether the voice is slow, or the text seems to name a slow one in SSML."""
        tags = "".join(re.findall("<voice[^<>]*", text.lower()))
        return not voice.is_fast or (
            bool(tags) and any(name in tags for name, each in self.voices.items() if not each.is_fast)
        )

    def speaking(self, language: str) -> ServedVoice:
        return self.default if self.default.manifest.language == language else self.voices[DEFAULT_VOICES[language]]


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
