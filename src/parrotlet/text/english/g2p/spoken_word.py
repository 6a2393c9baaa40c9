"""What goes into pronouncing a sentence, and what comes out."""

from typing import NamedTuple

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
