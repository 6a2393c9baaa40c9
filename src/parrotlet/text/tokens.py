"""Words to the token sequence that a fast voice was trained on."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Self

from parrotlet.text.words import Phone, Word

START, END, SPACE = Phone("^"), Phone("$"), Phone(" ")
MARKS = frozenset(",.!?;:—…")


class Tokens(NamedTuple):
    phones: list[Phone]
    """From `^` to `$`, with spaces and marks."""
    words: list[tuple[int, int]]
    """Each word's slice of them, without its mark."""

    @classmethod
    def of_phones(cls, phones: Sequence[Phone]) -> Self:
        """Each run of sounds is a word."""
        changes = itertools.pairwise([False, *map(is_sound, phones)])
        edges = [index for index, (before, now) in enumerate(changes) if before != now]
        return cls(list(phones), list(zip(edges[::2], edges[1::2], strict=True)))

    @property
    def inner_marks(self) -> list[int]:
        return [end for _, end in self.words[:-1] if self.phones[end].symbol in MARKS]

    @property
    def repeats(self) -> list[int]:
        """The vowels that make a syllable by themselves, and follow the same such vowel.

        Their tones may differ by one, as in 五五 after sandhi. A greater change parts them by itself.
        """
        phones = self.phones
        vowels = [index for index, phone in enumerate(phones) if phone.tone]
        return [
            second
            for first, second in itertools.pairwise(vowels)
            if phones[first].symbol == phones[second].symbol and abs(phones[first].tone - phones[second].tone) <= 1
            if phones[first + 1 : second] in ([], [SPACE]) and not _is_onset(phones[first - 1])
        ]

    def runs(self, values: Sequence[float]) -> list[tuple[slice, float]]:
        """All the tokens in stretches, over each of which the words have one value. `values` has one for each word."""
        changes = [index for index in range(1, len(values)) if values[index] != values[index - 1]]
        edges = itertools.pairwise([0, *(self.words[index][0] for index in changes), len(self.phones)])
        return [(slice(*edge), values[index]) for edge, index in zip(edges, [0, *changes], strict=True)]


def is_sound(phone: Phone) -> bool:
    return phone.symbol not in MARKS and phone not in (START, END, SPACE)


def _is_onset(phone: Phone) -> bool:
    return not phone.tone and phone not in (START, SPACE)


def tokens_of(words: Sequence[Word]) -> Tokens:
    phones = [START]
    slices: list[tuple[int, int]] = []
    for word in words:
        if slices and phones[-1].symbol != "—":  # the training text set its dashes closed
            phones.append(SPACE)
        first = len(phones)
        for spoken in word.phones:
            phones += spoken
            phones.append(SPACE)
        phones.pop()
        slices.append((first, len(phones)))
        if word.punctuation:
            phones.append(Phone(word.punctuation))
    phones.append(END)
    return Tokens(phones, slices)


def parse_tokens(text: str) -> list[Phone]:
    """From the form `^ h ɛ l O/1 | ð ɛ/1 ɹ . $`, where a bar is the space and a tone follows a slash."""
    parts = (token.replace("|", " ").partition("/") for token in text.split())
    return [Phone(symbol, int(tone or 0)) for symbol, _, tone in parts]
