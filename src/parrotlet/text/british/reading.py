"""One written sentence to words with spans and British phones."""

import functools
from collections.abc import Iterator, Sequence

from parrotlet.text import english
from parrotlet.text.british.dictionary import say
from parrotlet.text.british.transcription import VOWELS, to_phones
from parrotlet.text.english.sounds.letters import spelled
from parrotlet.text.english.sounds.transcription import from_phones
from parrotlet.text.languages import Given
from parrotlet.text.words import Phone, Phones, Skipped, Word

CODE = "en-GB"
_R = Phone("ɹ")
_WEAK = {sounds: to_phones(sounds) for sounds in ("ðə", "ði", "tə", "tʊ", "ɐ", "ɐn", "ɐm")}


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    words, skipped = english.read(sentence, given)
    before_vowel = False
    for word in reversed(words):  # backwards, as a final r is sounded only before a vowel
        before_vowel &= not word.punctuation
        groups = []
        spellings = (word.spoken,) if len(word.phones) == 1 else list(_spellings(word))
        for spelling, american in zip(reversed(spellings), reversed(word.phones), strict=True):
            phones = _said(spelling, american)
            groups.append((*phones, _R) if before_vowel and american[-1] == _R != phones[-1] else phones)
            before_vowel = phones[0].symbol[0] in VOWELS
        word.phones, word.language = tuple(reversed(groups)), CODE
    return words, skipped


@functools.lru_cache(20_000)
def _said(spelling: str, american: Phones) -> Phones:
    sounds = from_phones(american)
    return _WEAK.get(sounds) or to_phones(say(spelling.replace(" ", ""), sounds))


def _spellings(word: Word) -> Iterator[str]:
    """The spoken word of each group of phones. Letters are spoken words of their own, but may share a group."""
    spoken = word.spoken.split()
    spare, at = len(spoken) - len(word.phones), 0
    for group in word.phones:
        count = 1
        if spare > 0 and len(spoken[at]) == 1:
            sounds = from_phones(group)
            count = next((n for n in range(2, spare + 2) if spelled("".join(spoken[at : at + n])) == sounds), 1)
        yield "".join(spoken[at : at + count])
        at, spare = at + count, spare - count + 1
