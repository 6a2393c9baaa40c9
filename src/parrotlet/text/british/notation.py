"""British phones as a string, such as `wˈɔːtə`, and to and from the notations that users type.

The symbols are the voices' own. `A I Q W Y` are the vowels of bay, buy, go, bough and boy, and `a` is that of bat.
A long vowel is one phone, and `ɪə` and `ʊə` are two. A stress mark stands directly before its vowel.
"""

import re
import unicodedata
from collections.abc import Sequence

from parrotlet.text import english
from parrotlet.text.british.accent import without_american_sounds
from parrotlet.text.english.g2p.ipa import parse_ipa
from parrotlet.text.english.g2p.transcription import from_phones
from parrotlet.text.english.rule import table
from parrotlet.text.words import Phone, Phones

VOWELS = "AIQWYaiuɐɑɒɔəɛɜɪʊʌᵊ"
"""The characters that a vowel starts with."""
SYMBOLS = frozenset([*"AIQWYaiuɐɒəɛɪʊʌᵊbdfhjklmnpstvwzðŋɡɹʃʒʤʧθ", "ɑː", "ɔː", "ɜː", "ɛː", "iː", "uː"])

_TONES = {"": 0, "ˈ": 1, "ˌ": 2}
_PHONE = re.compile("([ˈˌ]?)(.ː?)")


def to_phones(transcription: str) -> Phones:
    return tuple(Phone(symbol, _TONES[mark]) for mark, symbol in _PHONE.findall(transcription))


def stressed(transcription: str, mark: str = "ˈ") -> str:
    """The word with this mark on its first full vowel, if it has no stress."""
    if "ˈ" in transcription or "ˌ" in transcription:
        return transcription
    return re.sub(f"(?=[{VOWELS}])(?![əᵊɐ])", mark, transcription, count=1)


_IPA = table("A eɪ, I aɪ, Q əʊ, W aʊ, Y ɔɪ, a æ, ɛː ɛə, ʧ tʃ, ʤ dʒ, ɹ r")
_SOUNDS = {
    **{symbol: symbol for symbol in SYMBOLS},
    **{ipa: symbol for symbol, ipa in _IPA.items()},
    **table("e ɛ, eə ɛː, əː|ɜ ɜː, ɑ ɑː, ɔ ɔː, ʌɪ I, oʊ Q, g ɡ, l\u0329 ᵊl, m\u0329 ᵊm, n\u0329 ᵊn"),
}
_STRESS_MARKS = {"ˈ": "ˈ", "'": "ˈ", "ˌ": "ˌ"}
_IGNORED = "/[]()."
_SYMBOL = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)) + "|.")
_NOT_BRITISH = re.compile(f"ɹ(?=[^ˈˌ{VOWELS}])|[ˈˌ][iu](?!ː)")
_BRITISH_ONLY = re.compile("[aQɒː]")


def notate(phones: Sequence[Phones]) -> str:
    """IPA between slashes, with each stress mark directly before its vowel."""
    return f"/{' '.join(map(_in_ipa, phones))}/"


def _in_ipa(word: Phones) -> str:
    text = last = ""
    for phone in word:
        symbol = _IPA.get(phone.symbol, phone.symbol)
        would_merge = last and not phone.tone and last + symbol[0] in _SOUNDS  # the t and ʃ of "nutshell"
        text += "." * bool(would_merge) + from_phones((phone._replace(symbol=symbol),))
        last = symbol
    return text


def parse(notation: str) -> tuple[Phones, ...]:
    """The phones of IPA or of ARPAbet. A word with no stress mark is stressed on its first full vowel."""
    if notation.isascii() and not notation.strip().startswith(("/", "[")):
        return tuple(map(as_british, english.parse(notation.strip("{}"))))
    words = unicodedata.normalize("NFD", notation).replace(":", "ː").split()
    sounds = [_from_ipa(word) for word in words if word.strip(_IGNORED)]
    if sounds and all(sounds):
        return tuple(to_phones(stressed(word)) for word in sounds)
    return tuple(map(as_british, parse_ipa(notation)))  # which knows foreign sounds, and names a bad symbol


def _from_ipa(word: str) -> str:
    """Nothing if the word has a symbol that British dictionaries do not use."""
    sounds = stress = ""
    for symbol in _SYMBOL.findall(re.sub(r"\(r\)|ʳ", "", word)):
        if symbol in _STRESS_MARKS:  # it opens its syllable, and waits here for the vowel
            stress = _STRESS_MARKS[symbol]
        elif symbol in _SOUNDS:
            if _SOUNDS[symbol][0] in VOWELS:
                sounds, stress = sounds + stress, ""
            sounds += _SOUNDS[symbol]
        elif symbol not in _IGNORED:
            return ""
    return "" if _NOT_BRITISH.search(sounds) else sounds


def as_british(word: Phones, spelling: str = "") -> Phones:
    """A pronunciation that the user gave, in either accent's phones, changed no more than a British voice needs."""
    if any(":" in phone.symbol for phone in word):  # another language's
        return word
    sounds = from_phones(word).replace("ᵻ", "ɪ")
    is_british = SYMBOLS.issuperset(phone.symbol for phone in to_phones(sounds)) and (
        _BRITISH_ONLY.search(sounds) or not _NOT_BRITISH.search(sounds + " ")
    )
    return to_phones(sounds if is_british else without_american_sounds(sounds, spelling)) or word
