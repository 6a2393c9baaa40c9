"""What a language must do, and the table of those that exist."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from parrotlet.errors import InputError

if TYPE_CHECKING:
    from parrotlet.text.words import Phones, Skipped, Span, Word

# Imported on first use, so that one language never pays for another's data.
_MODULES = {"en": "parrotlet.text.english", "zh": "parrotlet.text.mandarin"}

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


class Language(Protocol):
    """A language is a package with these functions."""

    def read(self, sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
        """One sentence's words and its unspeakable characters, in order, with spans counted from its start.

        `given` is in order and does not overlap. Any string is accepted, and every letter and digit of it
        ends up in a word or among the skipped.
        """

    def notate(self, phones: Sequence[Phones]) -> str:
        """Phones in the notation that users type."""

    def parse(self, notation: str) -> tuple[Phones, ...]:
        """The inverse of `notate`. Raises `InputError`, naming the symbol that it does not know."""


@functools.cache
def language_named(code: str) -> Language:
    if code not in _MODULES:
        raise InputError(f"unknown language {code!r}: choose from {', '.join(_MODULES)}")
    return importlib.import_module(_MODULES[code])
