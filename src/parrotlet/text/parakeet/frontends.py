"""Parakeet's two English front ends. The ids are Parakeet's; the reading of numbers, signs and words is ours."""

import warnings
from collections.abc import Iterable

from parrotlet.errors import ParrotletWarning
from parrotlet.text.languages import language_named
from parrotlet.text.parakeet import spellings
from parrotlet.text.parakeet.vocab import CHARACTERS, PHONEMES, Vocab
from parrotlet.text.words import Word


class _Frontend:
    vocab: Vocab

    @property
    def vocab_size(self) -> int:
        return len(self.vocab)

    def phoneticize(self, sentence: str) -> Iterable[str]:
        raise NotImplementedError

    def numericalize(self, phonemes: Iterable[str]) -> list[int]:
        """The ids of those symbols that the table has."""
        return [self.vocab.lookup(symbol) for symbol in phonemes if symbol in self.vocab.stoi]

    def reverse(self, ids: Iterable[int]) -> list[str]:
        return [self.vocab.reverse(index) for index in ids]

    def __call__(self, sentence: str) -> list[int]:
        return self.numericalize(self.phoneticize(sentence))


class English(_Frontend):
    """Text to the ids of ARPAbet phonemes, as Parakeet's TransformerTTS takes them."""

    def __init__(self) -> None:
        self.vocab = Vocab(PHONEMES)

    def phoneticize(self, sentence: str) -> list[str]:
        return [token.symbol for token in spellings.phonemes(_read(sentence), PHONEMES)]


class EnglishCharacter(_Frontend):
    """Text to the ids of letters, as Parakeet's Tacotron2 takes them."""

    def __init__(self) -> None:
        self.vocab = Vocab(CHARACTERS)

    def phoneticize(self, sentence: str) -> str:
        """The text as it is said: in lower case, with numbers and signs as words."""
        return " ".join(spellings.plain_letters(word) + spellings.plain_mark(word) for word in _read(sentence))


def _read(sentence: str) -> list[Word]:
    words, skipped = language_named("en").read(sentence)
    if skipped:
        unspoken = ", ".join(repr(item.written) for item in skipped[:5])
        warnings.warn(f"skipped what cannot be said in English: {unspoken}", ParrotletWarning, stacklevel=3)
    return words
