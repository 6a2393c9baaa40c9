"""Cutting a sentence into stretches that an engine can say in one go."""

import dataclasses
import itertools
from collections.abc import Iterator

from parrotlet.text.words import Word

# A reader with no comma to go by breathes before one of these.
_OPENERS = frozenset(
    {"and", "but", "or", "because", "which", "that", "who", "when", "where", "while", "if", "although", "so", "until"}
)


def clauses_of(words: list[Word], max_tokens: int) -> Iterator[list[Word]]:
    """A word that is too long by itself comes back as several words with one span."""
    ends = list(itertools.accumulate(map(_tokens, words)))
    if ends[-1] <= max_tokens:
        yield words
    elif len(words) == 1:
        for half in _halves(words[0]):
            yield from clauses_of([half], max_tokens)
    else:
        cut = min(range(1, len(words)), key=lambda at: abs(ends[at - 1] / ends[-1] - 0.5) - _ease(words, at))
        yield from clauses_of(words[:cut], max_tokens)
        yield from clauses_of(words[cut:], max_tokens)


def _tokens(word: Word) -> int:
    return sum(map(len, word.phones)) + len(word.phones) + bool(word.punctuation)


def _ease(words: list[Word], cut: int) -> float:
    """How far from the middle, as a share of the sentence, it is worth going for this cut."""
    if mark := words[cut - 1].punctuation:
        return 0.4 if mark == "," else 0.48
    return 0.15 if words[cut].spoken in _OPENERS else 0.0


def _halves(word: Word) -> tuple[Word, Word]:
    groups = word.phones
    if len(groups) == 1:
        middle = len(groups[0]) // 2
        groups = (groups[0][:middle], groups[0][middle:])
    middle = len(groups) // 2
    first = dataclasses.replace(word, phones=groups[:middle], punctuation="")
    return first, dataclasses.replace(word, phones=groups[middle:])
