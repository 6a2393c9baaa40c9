"""A sentence character by character, as the steps that choose its syllables and tones see it."""

from collections.abc import Sequence

from parrotlet.text.mandarin.dictionary import OPEN, character
from parrotlet.text.mandarin.pinyin import is_mandarin, syllables_of
from parrotlet.text.mandarin.tokens import Token

_UNKNOWN = "□"


class Utterance:
    """The lists have an item for each character of `text`, which has a blank at both ends to spare bounds checks."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.syllables = [""]
        """Numbered pinyin, `OPEN`, or empty for what is not Mandarin."""
        self.tags = [""]
        """The part of speech of the character's word: `en` for English, and empty for a mark."""
        self.words = [range(1)]
        """The positions of the character's word."""
        self.settled: set[int] = set()
        """The positions whose tone must not change."""
        self.places: list[range] = []
        """The positions of each token."""
        texts = [" "]
        for token in tokens:
            start = len(self.syllables)
            text, syllables, tag = _contents(token)
            place = range(start, start + len(text))
            self.settled.update(place if token.phones else [start + index for index in token.level])
            self.syllables += syllables
            self.tags += [tag] * len(text)
            self.words += [place] * len(text)
            self.places.append(place)
            texts.append(text)
        self.text = "".join(texts) + " "
        self.syllables.append("")
        self.tags.append("")
        self.words.append(range(len(self.text) - 1, len(self.text)))

    def word(self, position: int) -> str:
        place = self.words[position]
        return self.text[place.start : place.stop]

    def tag_beside(self, position: int, step: int) -> str:
        """The part of speech of the neighbour on one side: a word, or a character of the same word."""
        if position + step in self.words[position] and (entry := character(self.text[position + step])):
            return entry.tag
        return self.tags[position + step]


def _contents(token: Token) -> tuple[str, Sequence[str], str]:
    if token.entry:
        return token.text, _with_traditional_readings(token, token.entry.syllables), token.entry.tag or "x"
    if token.phones and all(map(is_mandarin, token.phones)):
        syllables = [syllable for group in token.phones for syllable in syllables_of(group)]
        return token.text if len(token.text) == len(syllables) else _UNKNOWN * len(syllables), syllables, "n"
    return token.text, [""] * len(token.text), "en" if token.phones else ""


def _with_traditional_readings(token: Token, syllables: Sequence[str]) -> Sequence[str]:
    """Where simplification merged two characters, as 髮 and 發, the traditional one tells the reading."""
    if token.spoken == token.text or OPEN not in syllables:
        return syllables
    written = map(character, token.spoken)
    return [entry.syllables[0] if entry and s == OPEN else s for s, entry in zip(syllables, written, strict=True)]
