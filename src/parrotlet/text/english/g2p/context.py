"""A sentence as g2p takes it, and as the homograph model sees it: words, hyphens, endings and pauses, each alone."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from parrotlet.text.english.rule import word_set
from parrotlet.text.words import Phones


class SpokenWord(NamedTuple):
    """One spoken word."""

    text: str
    """Latin letters as written, with inner hyphens and inner or final apostrophes."""
    punctuation: str = ""
    """The pause mark after it."""
    spell: bool = False
    """Whether it must be said as letter names."""
    phones: Phones | None = None
    """A settled pronunciation, so that the word serves only as context."""


class Pronounced(NamedTuple):
    phones: Phones
    guessed: bool


NUMBER = "0"
"""Stands for a whole run of number words."""

_NUMBER_WORDS = word_set(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
)
_INSIDE_NUMBERS = frozenset(("one", "oh", "point", "-"))


def extend(units: list[str], token: SpokenWord) -> None:
    for unit in _divided(token.text):
        if not (units and units[-1] == NUMBER and (unit == NUMBER or unit in _INSIDE_NUMBERS)):
            units.append(unit)
    if token.punctuation:
        units.append(token.punctuation)


@functools.lru_cache(4096)
def _divided(word: str) -> list[str]:
    units = []
    for at, part in enumerate(word.split("-")):
        stem = part.removesuffix("'s").removesuffix("'")
        units += ["-" * bool(at), NUMBER if stem.lower() in _NUMBER_WORDS else stem, "'s" * (stem != part)]
    return [unit for unit in units if unit]


def units_of(tokens: Iterable[SpokenWord]) -> list[str]:
    units: list[str] = []
    for token in tokens:
        extend(units, token)
    return units
