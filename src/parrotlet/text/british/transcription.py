"""British phones as a string: `wˈɔːtə`.

The symbols are the voices' own. `A I Q W Y` are the vowels of bay, buy, go, bough and boy, and `a` is that of bat.
A long vowel is one phone, and `ɪə` and `ʊə` are two. A stress mark stands directly before its vowel.
"""

import re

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
