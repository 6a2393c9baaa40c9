"""A sentence's words as the tokens that each family of models was trained on."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from parrotlet.text.english.g2p.accents import UNDIVIDED
from parrotlet.text.languages import language_named
from parrotlet.text.words import Phones, Word


class Token(NamedTuple):
    symbol: str
    word: int | None = None
    """The index of the word that it is a sound of. A pause, a space or an end mark has none."""
    tone: str = "0"
    """For a model that takes tones apart from symbols."""


Spelling = Callable[[Sequence[Word], Collection[str]], Iterator[Token]]
"""Takes the model's symbols too, and may yield others only where it has nothing near."""

_MARKS = {";": ",", ":": ",", "—": ",", "…": "..."}
# Weak forms that CMUdict lists first, or for which it has another vowel. The rest only lack their stress.
_FIRST_FORMS = {
    "AH0": "AH0",
    "DH AH0": "DH AH0",
    "DH IY0": "DH AH0",
    "AE0 N D": "AH0 N D",
    "IH0 N": "IH0 N",
    "T AH0": "T UW1",
    "T UH0": "T UW1",
    "AH0 N": "AE1 N",
    "AH0 M": "AE1 M",
    "W AH0 Z": "W AA1 Z",
    "DH AH0 N": "DH AE1 N",
    "Y UH0 R": "Y AO1 R",
}
_MANDARIN = "zh:"
_GLIDE = ("zh:i", 0)  # of "yo", which these models have as the one final "io"
_AISHELL3_FINALS = {"ong": "ueng", "iong": "veng", "in": "ien", "ing": "ieng", "vn": "ven"}


def plain_letters(word: Word) -> str:
    """What is said, in lower case and without accents."""
    spoken = word.spoken
    if (capitals := re.fullmatch("([A-Z]{2,})('?s)?", spoken)) and len(capitals[1]) <= _syllables(word):
        spoken = " ".join(capitals[1]) + (capitals[2] or "")  # it is spelled out, as "FBI" is
    decomposed = unicodedata.normalize("NFKD", spoken.casefold().translate(UNDIVIDED))
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def plain_mark(word: Word) -> str:
    """The nearest of the marks that Parakeet knows."""
    return _MARKS.get(word.punctuation, word.punctuation)


def characters(words: Sequence[Word], symbols: Collection[str]) -> Iterator[Token]:
    """Parakeet's Tacotron2 for LJSpeech, which never saw an apostrophe."""
    for index, word in enumerate(words):
        if index:
            yield Token(" ")
        yield from (Token(letter, index) for letter in plain_letters(word) if letter in symbols or letter.isalpha())
        yield from map(Token, plain_mark(word))


def phonemes(words: Sequence[Word], symbols: Collection[str]) -> Iterator[Token]:
    """Parakeet's TransformerTTS for LJSpeech: ARPAbet, with a space before each mark as well as between words."""
    yield Token("<s>")
    for index, word in enumerate(words):
        for place, group in enumerate(word.phones):
            if index or place:
                yield Token(" ")
            yield from (Token(symbol, index) for symbol in _arpabet(group))
        if word.punctuation:
            yield from (Token(" "), Token(plain_mark(word)))
    yield Token("</s>")


def paddlespeech(words: Sequence[Word], symbols: Collection[str]) -> Iterator[Token]:
    """PaddleSpeech's FastSpeech2: ARPAbet, or initials and toned finals, with `sp` for each mark but the last."""
    for index, word in enumerate(words):
        for group in word.phones:
            sounds = _toned_pinyin(group, symbols) if group[0].symbol.startswith(_MANDARIN) else _arpabet(group)
            yield from (Token(_with_known_tone(sound, symbols), index) for sound in sounds)
        if word.punctuation and index + 1 < len(words) and "sp" in symbols:
            yield Token("sp")


def aishell3(words: Sequence[Word], symbols: Collection[str]) -> Iterator[Token]:
    """Parakeet's Tacotron2 for AISHELL-3, whose transcripts end a prosodic word with `%` and a phrase with `$`."""
    syllables_since_pause = 0
    for index, word in enumerate(words):
        for group in word.phones:
            syllables = sum(phone.tone > 0 for phone in group)
            if min(syllables, syllables_since_pause) >= 2:  # a lone syllable leans on its neighbour
                yield Token("%")
                syllables_since_pause = 0
            syllables_since_pause += syllables
            previous = ""
            for sound, tone, is_erhua in _pinyin(group):
                final = (
                    "uo" if sound == "o" and previous in ("b", "p", "m", "f") else _AISHELL3_FINALS.get(sound, sound)
                )
                yield Token("&r" if is_erhua else final, index, tone or "0")
                previous = sound
        if word.punctuation or index + 1 == len(words):
            yield Token("$")
            syllables_since_pause = 0


SPELLINGS: dict[str, Spelling] = {spell.__name__: spell for spell in (characters, phonemes, paddlespeech, aishell3)}


def _syllables(word: Word) -> int:
    return sum(map(str.isdigit, word.pronunciation))


def _arpabet(group: Phones) -> list[str]:
    """The models learned from CMUdict's first pronunciations, which know nothing of a word's weak form."""
    notation = language_named("en").notate([group])
    return (notation if "1" in notation else _FIRST_FORMS.get(notation, notation.replace("0", "1", 1))).split()


def _pinyin(group: Phones) -> Iterator[tuple[str, str, bool]]:
    """Each initial or final, its tone from 1 to 5 if it has one, and whether it is the `r` that colours a syllable."""
    for place, (symbol, tone) in enumerate(group):
        sound, digit = symbol.removeprefix(_MANDARIN), str(tone - 2) if tone > 2 else ""
        if (symbol, tone) == _GLIDE:
            continue
        if place and group[place - 1] == _GLIDE:
            sound = "i" + sound
        yield sound, digit, place > 0 and (sound, digit) == ("er", "5")


def _toned_pinyin(group: Phones, symbols: Collection[str]) -> list[str]:
    """Erhua joins its final, as in `uor3`, if the corpus had that. Otherwise PaddleSpeech says `er2` after it."""
    sounds: list[str] = []
    for sound, tone, is_erhua in _pinyin(group):
        if is_erhua and (joined := f"{sounds[-1][:-1]}r{sounds[-1][-1]}") in symbols:
            sounds[-1] = joined
        else:
            sounds.append("er2" if is_erhua else sound + tone)
    return sounds


def _with_known_tone(sound: str, symbols: Collection[str]) -> str:
    """A corpus lacks some rare tones and stresses. Another is nearer to right than PaddleSpeech's silence."""
    if sound in symbols or not sound[-1].isdigit():
        return sound
    return next((other for tone in "142350" if (other := sound[:-1] + tone) in symbols), sound)
