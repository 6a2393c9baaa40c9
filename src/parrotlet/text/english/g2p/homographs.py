"""Words with more than one sound, such as "read" and "record", and which is meant."""

import functools
from collections.abc import Sequence

from parrotlet.text.english.g2p.context import SpokenWord, extend, units_of
from parrotlet.text.english.g2p.table import DATA, Table
from parrotlet.text.english.g2p.word import Sounds, around_apostrophe

PATH = DATA / "homographs.table"
"""For each word, the number of its first sense in the model, then each sense's transcription."""
HAS_NAME = "^"
"""Starts the entry of a word such as "Polish", whose capital matters."""
NEARBY = 20
"""How many words on each side may bear on the choice."""


@functools.cache
def _table() -> Table:
    return Table(PATH)


@functools.cache
def _words() -> frozenset[str]:
    return _table().words()


def is_homograph(word: str) -> bool:
    return word.lower().removesuffix("'s") in _words()


def say_homograph(tokens: Sequence[SpokenWord], at: int) -> Sounds:
    from parrotlet.text.english.g2p.homograph_model import homograph_model  # NumPy waits until it is needed

    token = tokens[at]
    word = token.text.lower().removesuffix("'s")
    entry = _table().get(word) or ""
    first, *senses = entry.removeprefix(HAS_NAME).split()

    units = units_of(tokens[max(0, at - NEARBY) : at])
    place = len(units)
    for following in tokens[at : at + 1 + NEARBY]:
        extend(units, following)
    # In a shout or a heading, capitals do not mark names.
    if token.text.isupper() or (len(units) > 2 and not any(len(unit) > 3 and unit.islower() for unit in units)):
        units = [unit.lower() if n else unit.capitalize() for n, unit in enumerate(units)]
        if entry.startswith(HAS_NAME):
            units[place] = token.text[: len(word)].capitalize() if token.text[0].isupper() else word

    scores = homograph_model().scores(range(int(first), int(first) + len(senses)), units, place)
    sounds = Sounds(senses[int(scores.argmax())])
    return sounds if len(word) == len(token.text) else around_apostrophe(token.text, lambda _: sounds)
