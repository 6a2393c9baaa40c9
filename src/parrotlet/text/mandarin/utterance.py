"""A sentence character by character, as the steps that choose its syllables and tones see it."""

from collections.abc import Sequence

from parrotlet.text.mandarin.dictionary import OPEN, character
from parrotlet.text.mandarin.pinyin import is_mandarin, syllables_of
from parrotlet.text.mandarin.tokenizer import TextToken

_UNKNOWN = "□"
ENGLISH = "它"
"""Stands for an English word, which is mostly a name. The network would take its letters for so many characters."""


class Utterance:
    """The lists have an item for each character of `text`, which has a blank at both ends to spare bounds checks."""

    def __init__(self, tokens: Sequence[TextToken]) -> None:
        texts, syllables, tags, words, places, settled = [" "], [""], [""], [range(1)], [], set[int]()
        for token in tokens:
            text, own, tag = _contents(token)
            start, size = len(syllables), len(text)
            place = range(start, start + size)
            if token.phones or token.level:
                settled.update(place if token.phones else [start + index for index in token.level])
            syllables += own
            tags += (tag,) * size
            words += (place,) * size
            places.append(place)
            texts.append(text)
        self.text = "".join(texts) + " "
        self.syllables = [*syllables, ""]
        """Numbered pinyin, `OPEN`, or empty for what is not Mandarin."""
        self.tags = [*tags, ""]
        """The part of speech of the character's word: `en` for English, and empty for a mark."""
        self.words = [*words, range(len(words), len(words) + 1)]
        """The positions of the character's word."""
        self.settled = settled
        """The positions whose tone must not change."""
        self.places = places
        """The positions of each token."""

    def word(self, position: int) -> str:
        place = self.words[position]
        return self.text[place.start : place.stop]

    def tag_beside(self, position: int, step: int) -> str:
        """The part of speech of the neighbour on one side: a word, or a character of the same word."""
        if position + step in self.words[position] and (entry := character(self.text[position + step])):
            return entry.tag
        return self.tags[position + step]


def _contents(token: TextToken) -> tuple[str, Sequence[str], str]:
    if entry := token.entry:
        is_traditional = token.spoken != token.text
        return token.text, _as_written(token, entry.syllables) if is_traditional else entry.syllables, entry.tag or "x"
    if token.phones and all(map(is_mandarin, token.phones)):
        syllables = [syllable for group in token.phones for syllable in syllables_of(group)]
        return token.text if len(token.text) == len(syllables) else _UNKNOWN * len(syllables), syllables, "n"
    return (ENGLISH, [""], "en") if token.phones else (token.text, [""] * len(token.text), "")


def _as_written(token: TextToken, syllables: Sequence[str]) -> Sequence[str]:
    """Where simplification merged two characters, as 髮 and 發, the traditional one tells the reading."""
    written = map(character, token.spoken)
    return [entry.syllables[0] if entry and s == OPEN else s for s, entry in zip(syllables, written, strict=True)]
