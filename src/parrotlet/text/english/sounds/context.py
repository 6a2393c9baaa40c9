"""A sentence as the homograph model sees it: words, hyphens, possessive endings and pause marks, each on its own."""

from collections.abc import Iterable

from parrotlet.text.english.rule import word_set
from parrotlet.text.english.sounds.tokens import Token

NUMBER = "0"
"""Stands for a whole run of number words."""

_NUMBER_WORDS = word_set(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
)
_INSIDE_NUMBERS = frozenset(("one", "oh", "point", "-"))


def extend(pieces: list[str], token: Token) -> None:
    for at, part in enumerate(token.text.split("-")):
        stem = part.removesuffix("'s").removesuffix("'")
        for piece in ("-" * bool(at), stem, "'s" * (stem != part)):
            if piece.lower() in _NUMBER_WORDS:
                piece = NUMBER
            if piece and not (pieces and pieces[-1] == NUMBER and (piece == NUMBER or piece in _INSIDE_NUMBERS)):
                pieces.append(piece)
    if token.punctuation:
        pieces.append(token.punctuation)


def pieces_of(tokens: Iterable[Token]) -> list[str]:
    pieces: list[str] = []
    for token in tokens:
        extend(pieces, token)
    return pieces
