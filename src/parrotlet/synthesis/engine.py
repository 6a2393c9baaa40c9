"""What turns words into samples. Each kind of voice file has its own engine."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.text.words import Word
from parrotlet.threads import Item, Result
from parrotlet.voices.file import VoiceFile


class SegmentAudio(NamedTuple):
    """One sentence, planned: its times are known before its samples are made."""

    word_seconds: Sequence[tuple[float, float]]
    """When each word starts and ends, from the first sample."""
    pieces: Iterator[Samples]
    """The audio, in order. An engine that can makes each piece only when it is asked for."""


class Engine(Protocol):
    """Holds no state between calls, so that threads can share it."""

    languages: Sequence[str]
    """Words of any other language go to a bundled voice."""
    max_tokens: int
    """Longer sentences are cut, counting each phone, each spoken word and each pause mark as one."""
    is_light: bool
    """Whether a call takes so little time and memory that many more may be under way than there are cores."""

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        """Say at least one word, each at its own `style.speed` and `style.pitch`.

        Volume, pauses between sentences and the guard against clipping are the caller's. With `low_latency` someone is
        waiting for the first piece; the samples must be the same either way.
        """


class Backend(Protocol):
    """Takes ONNX Runtime's place. What its engines are asked on several threads at once, it makes in batches."""

    def open_engine(self, file: VoiceFile) -> Engine: ...

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """A `map` in which all that `work` asks of the engines is batched."""


# Each module has `open_engine(file, threads)`, and is imported only for a voice of its kind.
_MODULES = {
    "fast": "parrotlet.synthesis.fast.engine",
    "imported": "parrotlet.synthesis.two_stage.engine",
    "relay": "parrotlet.synthesis.two_stage.relay",
}


def open_engine(file: VoiceFile, threads: int) -> Engine:
    kind = file.manifest.engine
    if kind not in _MODULES:
        raise InputError(f"{file.path} needs the engine {kind!r}, which this parrotlet lacks: upgrade parrotlet")
    module = importlib.import_module(_MODULES[kind])
    with file.blamed():
        return module.open_engine(file, threads)
