"""Words that sound otherwise within a borrowed phrase or a name: c'est la vie, Des Moines."""

import functools
from collections.abc import Sequence

from parrotlet.text.english.g2p.accents import unaccented
from parrotlet.text.english.g2p.context import SpokenWord
from parrotlet.text.english.g2p.table import DATA, Table

PATH = DATA / "phrases.table"
"""For each word, its phrases and its sounds there: `c'est la _=vˈi;eau de _=vˈi`."""


@functools.cache
def _table() -> Table:
    return Table(PATH)


def _key(word: str) -> str:
    return unaccented(word).lower()


def is_in_a_phrase(word: str) -> bool:
    return _table().get(word.lower() if word.isascii() else _key(word)) is not None


@functools.cache
def _phrases(word: str) -> list[tuple[int, list[str], str]]:
    """The word's place in each of its phrases, the words of the phrase, and the word's sounds."""
    entries = [entry.split("=") for entry in (_table().get(word) or "").split(";")]
    return [(phrase.split().index("_"), phrase.replace("_", word).split(), sounds) for phrase, sounds in entries]


def is_phrase(words: Sequence[str]) -> bool:
    keys = [_key(word) for word in words]
    return any(phrase == keys for key in keys if is_in_a_phrase(key) for _, phrase, _ in _phrases(key))


def say_in_phrase(tokens: Sequence[SpokenWord], at: int) -> str | None:
    """The sounds of a word for which `is_in_a_phrase` holds, if the rest of such a phrase is around it."""
    for place, words, sounds in _phrases(_key(tokens[at].text)):
        around = tokens[at - place : at - place + len(words)] if at >= place else []
        if (
            len(around) == len(words)
            and all(_key(token.text) == word for token, word in zip(around, words, strict=True))
            and all(token.punctuation in ("", "-") for token in around[:-1])
        ):
            return sounds
    return None
