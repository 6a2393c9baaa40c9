"""What a language is: one record of the functions that read it, and of the facts that the rest of parrotlet needs."""

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from parrotlet.text import registry
from parrotlet.text.words import Phones, Skipped, Span, Word

LATIN, HAN = "LATIN", "CJK"

Kind = Literal[
    "characters", "digits", "cardinal", "ordinal", "date", "time", "telephone", "fraction", "duration", "unit"
]


class Given(NamedTuple):
    """A stretch of a sentence whose reading the user has settled, by lexicon or by SSML. It becomes one word."""

    span: Span
    respelling: str | None = None
    """Text to read in its place."""
    phones: tuple[Phones, ...] | None = None
    kind: Kind | None = None
    """What the written characters are, as SSML's `say-as` tells it."""
    format: str | None = None
    """The order of a date's parts, such as "mdy", or of a duration's, such as "hm"."""
    ipa: str | None = None
    """The IPA, between slashes, that `phones` were parsed from as American English. Other accents parse it anew."""


class Read(Protocol):
    def __call__(self, sentence: str, given: Sequence[Given] = (), /) -> tuple[list[Word], list[Skipped]]: ...


class Language(NamedTuple):
    """All that parrotlet knows of a language. Pass it to `register`.

    Attributes:
        code: A BCP 47 tag, such as "es" or "en-GB". Words and voices carry it.
        name: Its name in English, for messages.
        read: Gives one sentence's words and its unspeakable characters, in order, with spans counted from its start.
            The `Given` stretches are in order and do not overlap. Any string is accepted, and every letter and digit
            of it ends up in a word or among the skipped.
        notate: Gives phones in the notation that users type.
        parse: The inverse of `notate`. Raises `InputError`, naming the symbol that it does not know.
        calibration_sentence: A short, ordinary sentence, which an imported voice says so that its level can be set.
        script: The first word of its letters' Unicode names, such as "LATIN", "CYRILLIC" or "CJK".
        abbreviations: Words, with their full stop, after which no sentence ends. English's apply to every language.
        word_separator: What is written between two words.
        has_tones: Whether its phones carry lexical tones, and not stress.
        default_voice: The name or path of the voice that speaks it when the chosen voice cannot.
        pitch_sentence: A mostly voiced sentence, on which voices' pitches are compared. By default, the calibration's.
        prompts: The path of a file of sentences for a speaker to record, one on each line.
        test_sentences: The path of a file of sentences that `evaluate` scores a voice on.
        error_unit: What its error rate counts.
        recognisers: The speech recognisers that `evaluate` uses unless others are named.
    """

    code: str
    name: str
    read: Read
    notate: Callable[[Sequence[Phones]], str]
    parse: Callable[[str], tuple[Phones, ...]]
    calibration_sentence: str
    script: str = LATIN
    abbreviations: tuple[str, ...] = ()
    word_separator: str = " "
    has_tones: bool = False
    default_voice: str | None = None
    pitch_sentence: str | None = None
    prompts: str | None = None
    test_sentences: str | None = None
    error_unit: Literal["word", "syllable"] = "word"
    recognisers: tuple[str, ...] = ("whisper-small",)

    @property
    def base(self) -> str:
        """The code without its region: "en" for "en-GB"."""
        return self.code.partition("-")[0]

    def variant(self, code: str, name: str, **changes: Any) -> "Language":
        """A regional variant, which has this language's facts but for the changes."""
        return self._replace(code=code, name=name, **changes)


def register(language: Language) -> Language:
    """Make a language known to this process, and return it."""
    registry.RECORDS[language.code.lower()] = language
    return language


def deferred(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported at its first call, so that a language costs nothing until it is used."""
    load = functools.cache(lambda: getattr(importlib.import_module(module), function))
    return lambda *args, **options: load()(*args, **options)


language_named: Callable[[str], Language] = registry.require
"""The language of a tag, in any case: "en-gb" gives `en-GB`, and "en-US" gives `en`. Raises `InputError` for none."""
find_language: Callable[[str], Language | None] = registry.find
"""As `language_named`, but gives None for an unknown tag."""


def all_languages() -> list[Language]:
    return [language_named(code) for code in registry.codes()]
