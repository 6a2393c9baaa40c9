"""Latin letters beyond ASCII."""

import re
import unicodedata

from parrotlet.text.english.g2p.transcription import PRIMARY, VOWELS, demoted, syllables

UNDIVIDED = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i", "ŋ": "ng", "ħ": "h"}
)
# How an English reader would have to see the letter written to say it about right.
_AS_HEARD = str.maketrans(
    {"ñ": "ny", "ç": "ss", "š": "sh", "ş": "sh", "ș": "sh", "ś": "sh", "č": "ch", "ć": "ch", "ž": "zh", "ż": "zh"}
    | {"ř": "rzh", "ț": "ts", "ğ": "", "å": "o"}
)
_STRESSED_VOWELS = {"á": "ɑ", "í": "i", "ó": "O", "ú": "u", "è": "ɛ"}


def unaccented(word: str) -> str:
    """The word in ASCII, with a capital where it had one. A letter with no likeness there becomes "e"."""
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFKD", word.lower().translate(UNDIVIDED))
    plain = "".join(c if c.isascii() else "e" for c in letters if not unicodedata.combining(c)).lower() or "e"
    return plain.upper() if word.isupper() else plain.capitalize() if word[0].isupper() else plain


def as_heard(word: str) -> str:
    """The word in ASCII, spelled so that its accents still tell."""
    respelled = word.lower().translate(_AS_HEARD) or word
    return unaccented(respelled.capitalize() if word[0].isupper() else respelled)


def with_final_accent(transcription: str, word: str) -> str:
    """The word stressed on its last syllable, if a Spanish or French accent is there: Martín, Thérèse."""
    accent = re.search("[áíóú][ns]?$|è[^aeiou]{1,2}e$", word)
    if not accent or syllables(transcription) < 2:
        return transcription
    vowel = PRIMARY + _STRESSED_VOWELS[accent[0][0]]
    return re.sub(f"ˌ?[{VOWELS}](?=[^{VOWELS}]*$)", vowel, demoted(transcription))
