"""What reading a text gives: sentences of words, each with its written span and its phones."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from parrotlet.text import registry

Span = tuple[int, int]
"""Start and end in the source text, in characters, as for a slice."""


class Phone(NamedTuple):
    """A sound as the voices name it: `ɛ` or `zh:ang`."""

    symbol: str
    tone: int = 0
    """0 for none; 1 and 2 for English stress; 3 to 7 for Mandarin tones 1 to 5."""


Phones = tuple[Phone, ...]
"""One spoken word."""


class Style(NamedTuple):
    """How to say a word, relative to what the caller asked for the whole text."""

    speed: float = 1.0
    pitch: float = 0.0
    """Semitones."""
    volume: float = 1.0

    def changed_by(self, change: "Style") -> "Style":
        return Style(self.speed * change.speed, self.pitch + change.pitch, self.volume * change.volume)

    def within_limits(self) -> "Style":
        limits = STYLE_LIMITS.values()
        return Style(*(min(max(value, low), high) for value, (low, high) in zip(self, limits, strict=True)))


STYLE_LIMITS = {"speed": (0.25, 4.0), "pitch": (-12.0, 12.0), "volume": (0.0, 4.0)}


@dataclass(slots=True)
class Word:
    """One written word, which may be several spoken ones: `$4.50` is "four dollars fifty cents".

    `parrotlet.read` gives a list of them.

    Attributes:
        written: The word as the text has it, without the punctuation around it.
        span: Its start and end in the source, in characters, as for a slice. In a document, markup counts too.
        spoken: The words that are said for it, after normalisation.
        phones: A tuple of `Phone` for each spoken word. Neither the tuple nor any of its items is ever empty.
        language: The code of the language that it is said in, such as "en", "en-GB" or "zh".
        punctuation: The one pause mark after the word, from `, . ! ? ; : — …`, or an empty string.
        guessed: Whether a model predicted the pronunciation, because no dictionary or lexicon has the word.
        style: The speed, pitch and volume that markup asks for, relative to those of the whole text.

    Examples:
        >>> word = parrotlet.read("It costs $4.50.")[-1]
        >>> word.written, word.span, word.spoken, word.punctuation
        ('$4.50', (9, 14), 'four dollars fifty cents', '.')
    """

    written: str
    span: Span
    spoken: str
    phones: tuple[Phones, ...]
    language: str
    punctuation: str = ""
    guessed: bool = False
    style: Style = Style()  # noqa: RUF009 (immutable)
    # Where a sentence is spoken in parts, an engine may use these to keep its melody whole.
    goes_on: bool = field(default=False, repr=False, compare=False)
    follows: tuple["Word", ...] = field(default=(), repr=False, compare=False)

    @property
    def pronunciation(self) -> str:
        """The phones as a lexicon file takes them: "R EH1 D" or "yi2 ding4"."""
        return str(registry.require(self.language).notate(self.phones))


class Skipped(NamedTuple):
    """A stretch of the source that is left out, such as an emoji, a code listing or a language that no voice has."""

    written: str
    """The text, or the start of it."""
    span: Span
    reason: str = "what cannot be spoken"
    """Completes "skipped …". It never quotes the text, so it may be logged."""


class Mark(NamedTuple):
    """A named point in the source whose time the caller wants."""

    name: str
    position: int


class Gap(enum.IntEnum):
    """What parts a sentence from the one before it, from the narrowest to the widest."""

    WORD = enum.auto()
    """Only a cut: the sentence was too long, or the voice changed."""
    CLAUSE = enum.auto()
    SENTENCE = enum.auto()
    PARAGRAPH = enum.auto()
    SECTION = enum.auto()


@dataclass(slots=True)
class Sentence:
    """What is spoken in one breath. It may have no words, and carry only a silence, marks or skipped characters.

    It holds the pause before it, not after, because in a stream only that one is known in time.
    """

    words: list[Word]
    language: str
    gap: Gap = Gap.SENTENCE
    silence_seconds: float | None = None
    """A pause that the text asks for, in place of the gap's natural one."""
    voice: str | None = None
    """The name of a voice that the text asks for."""
    marks: list[Mark] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    gender: str | None = None
    """That of the voice that the text asks for, "male" or "female", for when it names none that we have."""
    is_awaited: bool = False
    """Whether the listener has probably heard all that came before it, as at a flush."""
