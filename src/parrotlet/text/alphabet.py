"""How an acoustic model's text is written, for speaking and for training alike."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.text.parakeet.spellings import SPELLINGS, Token
from parrotlet.text.tokens import SPACE, tokens_of
from parrotlet.text.words import Word

OWN_SPELLING = "parrotlet"
OWN_TONES = tuple("01234567")


class Alphabet(NamedTuple):
    spelling: str
    languages: Sequence[str]
    symbols: Sequence[str]
    tones: Sequence[str] = ()

    def spell(self, words: Sequence[Word]) -> list[Token]:
        """Some of the tokens may have symbols that the model lacks."""
        # Every training text ended in a mark, and without one a decoder is apt to run on.
        ended = [*words[:-1], dataclasses.replace(words[-1], punctuation=words[-1].punctuation or ".")]
        return list((_own if self.spelling == OWN_SPELLING else SPELLINGS[self.spelling])(ended, self.symbols))

    def numbered(self, tokens: Sequence[Token]) -> dict[str, NDArray[np.int64]]:
        """`ids` and `tones`, each (tokens,)."""

        def places(names: Sequence[str], table: Sequence[str]) -> NDArray[np.int64]:
            return np.array([table.index(name) if name in table else 0 for name in names], np.int64)

        symbols, _, tones = zip(*tokens, strict=True)
        return {"ids": places(symbols, self.symbols), "tones": places(tones, self.tones)}


def _own(words: Sequence[Word], symbols: Collection[str]) -> Iterator[Token]:
    """The fast voice's tokens. A word's last sound runs on through the space after it."""
    phones, slices = tokens_of(words)
    owners = {
        place: word
        for word, (first, last) in enumerate(slices)
        for place in range(first, last + (phones[last] == SPACE))
    }
    return (Token(phone.symbol, owners.get(place), str(phone.tone)) for place, phone in enumerate(phones))
