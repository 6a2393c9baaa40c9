"""The words whose sounds are known. `recipes/english_g2p/dictionary.py` compiles them.

An ordinary word is listed in lower case, a name with a capital, and an acronym that is said as a word in capitals.
"""

import functools
from collections.abc import Callable

from parrotlet.text.english.g2p.table import DATA, Table

PATH = DATA / "dictionary.table"
RARE_PATH = DATA / "rare.table"
EVERYDAY = "+"
"""Starts the entry of a word that both source dictionaries know, which is therefore in common use."""


class Dictionary:
    def __init__(self, entry: Callable[[str], str | None]) -> None:
        self._entry = entry

    def exact(self, word: str) -> str | None:
        entry = self._entry(word)
        return entry and entry.removeprefix(EVERYDAY)

    def everyday(self, word: str) -> str | None:
        entry = self._entry(word)
        return entry[1:] if entry and entry[0] == EVERYDAY else None

    def any_case(self, word: str) -> str | None:
        """The word as written or, failing that, as an ordinary word, a name or an acronym."""
        return self.exact(word) or self.exact(word.lower()) or self.exact(word.capitalize()) or self.exact(word.upper())


@functools.cache
def dictionary() -> Dictionary:
    return Dictionary(Table(PATH).get)


@functools.cache
def rare_words() -> Dictionary:
    """Names, borrowed words and dialect from less certain sources. They are better than a guess, and no more."""
    return Dictionary(Table(RARE_PATH).get)
