"""What turns words into samples. Each kind of voice file has its own engine."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias, runtime_checkable

from parrotlet.audio.samples import Floats, Samples
from parrotlet.synthesis.families import engine_kind, resolve
from parrotlet.text.words import Word
from parrotlet.threads import Item, Result
from parrotlet.voices.file import VoiceFile

if TYPE_CHECKING:
    from numpy.random import Generator

Seed: TypeAlias = "int | Generator"  # a number spares the 8 ms that importing NumPy's generators takes


class SegmentAudio(NamedTuple):
    """One segment, planned: its times are known before its samples are made."""

    word_seconds: Sequence[tuple[float, float]]
    """When each word starts and ends, from the first sample."""
    pieces: Iterator[Samples]
    """The audio, in order. An engine that can makes each piece only when it is asked for."""
    token_edges: Sequence[Sequence[float]] = ()
    """For each word, its `PhoneTiming.edges`."""


class Engine(Protocol):
    """Holds no state between calls, so that threads can share it."""

    languages: Sequence[str]
    """Words of any other language go to a bundled voice."""
    max_tokens: int
    """Longer sentences are cut, counting each phone, each spoken word and each pause mark as one."""

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        """Say at least one word, each at its own `style.speed` and `style.pitch`.

        Volume, pauses between sentences and the guard against clipping are the caller's. With `low_latency` someone is
        waiting for the first piece; the samples must be the same either way.
        """


@runtime_checkable
class Countable(Protocol):
    """An engine that can tell the length of its speech for much less than it costs to make it."""

    def sample_count(self, words: Sequence[Word]) -> int: ...


class Vocoder(Protocol):
    is_light: bool
    """Whether it runs on one thread, so that several calls at once are the way to use more."""

    def __call__(
        self, mel: Floats, seed: Seed, pitch_hz: Floats | None = None, *, low_latency: bool = False
    ) -> Iterator[Samples]:
        """A log-mel, (frames, bands), as pieces of whole frames. Only the source-filter vocoder needs their pitch."""


class Backend(Protocol):
    """Takes ONNX Runtime's place. What its engines are asked on several threads at once, it makes in batches."""

    def open_engine(self, file: VoiceFile) -> Engine: ...

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """A `map` in which all that `work` asks of the engines is batched."""


def open_engine(file: VoiceFile, threads: int) -> Engine:
    with file.blamed():
        return resolve(engine_kind(file).open)(file, threads)


def open_vocoder(file: VoiceFile, threads: int) -> Vocoder:
    """The vocoder of any voice, alone."""
    with file.blamed():
        return resolve(engine_kind(file).open_vocoder)(file, threads)
