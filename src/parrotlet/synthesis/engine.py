"""What turns words into samples. Each kind of voice file has its own engine."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from parrotlet.audio.samples import Samples
from parrotlet.text.words import Word


class Take(NamedTuple):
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
    parallel_sentences: bool
    """Whether to run several calls at once, which suits an engine that makes poor use of threads within one."""

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, hurry: bool) -> Take:
        """Say at least one word, each at its own `style.speed` and `style.pitch`.

        Volume, pauses between sentences and the guard against clipping are the caller's. With `hurry` someone is
        waiting for the first piece; the samples must be the same either way.
        """
