"""A sentence as the homograph model sees it: words, hyphens, possessive endings and pause marks, each on its own."""

import functools
from collections.abc import Iterable

from parrotlet.text.english.g2p.spoken_word import SpokenWord
from parrotlet.text.english.rule import word_set

NUMBER = "0"
"""Stands for a whole run of number words."""

_NUMBER_WORDS = word_set(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
)
_INSIDE_NUMBERS = frozenset(("one", "oh", "point", "-"))


def extend(pieces: list[str], token: SpokenWord) -> None:
    for piece in _divided(token.text):
        if not (pieces and pieces[-1] == NUMBER and (piece == NUMBER or piece in _INSIDE_NUMBERS)):
            pieces.append(piece)
    if token.punctuation:
        pieces.append(token.punctuation)


@functools.lru_cache(4096)
def _divided(word: str) -> list[str]:
    pieces = []
    for at, part in enumerate(word.split("-")):
        stem = part.removesuffix("'s").removesuffix("'")
        pieces += ["-" * bool(at), NUMBER if stem.lower() in _NUMBER_WORDS else stem, "'s" * (stem != part)]
    return [piece for piece in pieces if piece]


def pieces_of(tokens: Iterable[SpokenWord]) -> list[str]:
    pieces: list[str] = []
    for token in tokens:
        extend(pieces, token)
    return pieces
