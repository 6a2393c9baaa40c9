"""ARPAbet as CMUdict writes it, to and from the voices' phones."""

import re
from collections.abc import Iterable, Sequence

from parrotlet.errors import InputError
from parrotlet.text.english.g2p.transcription import (
    PRIMARY,
    SECONDARY,
    SIBILANTS,
    VOWELS,
    from_phones,
    stressed,
    to_phones,
)
from parrotlet.text.english.rule import words
from parrotlet.text.words import Phones

WORD_BREAK = "|"

_VOWELS = dict(zip(words("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"), [*"ɑæʌɔWIɛ", "ɜɹ", *"AɪiOYʊu"], strict=True))
_CONSONANTS = dict(
    zip(words("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"), "bʧdðfɡhʤklmnŋpɹsʃtθvwjzʒ", strict=True)
)
_SOUNDS = {
    **_CONSONANTS,
    **{
        name + digit: mark + vowel
        for name, vowel in _VOWELS.items()
        for digit, mark in (("", ""), ("0", ""), ("1", PRIMARY), ("2", SECONDARY))
    },
    "AH0": "ə",
    "ER0": "əɹ",
    # The wider ARPAbet of TIMIT and Festival.
    "AX": "ə",
    "AX0": "ə",
    "AXR": "əɹ",
    "IX": "ᵻ",
    "IX0": "ᵻ",
    "DX": "T",
    "EL": "ᵊl",
    "EM": "ᵊm",
    "EN": "ᵊn",
}
_NAMES = {
    **{sound[0]: name for name, sound in (_VOWELS | _CONSONANTS).items()},
    "T": "T",
    "ə": "AH",
    "ᵊ": "AH",
    "ɐ": "AH",
    "ᵻ": "IH",
}

# The habits of the lexicon that the voices learned from, each after what a word must hold to be worth the search.
_HABITS = (
    ("tən", f"(?<=[{VOWELS}ɹ])tən(?![{VOWELS}ˈˌ])", "tn"),  # button
    ("t", f"(?<=[{VOWELS}ɹ])t(?=[{VOWELS}])", "T"),  # water
    ("ɪz", f"(?<=[{SIBILANTS}])ɪz$", "ᵻz"),  # roses
    ("ɪd", "(?<=[tTd])ɪd$", "ᵻd"),  # wanted
    ("əl", f"(?<=[^{VOWELS}ɹjw])ə(?=l[zd]?$)", "ᵊ"),  # bottle
    ("ən", "(?<=[tdsz])ə(?=n[zdts]?$)", "ᵊ"),  # sudden
)


def in_voices_habits(transcription: str) -> str:
    """A dictionary's phonemes with the flaps and reduced vowels that the voices expect."""
    for needed, pattern, replacement in _HABITS:
        if needed in transcription:
            transcription = re.sub(pattern, replacement, transcription)
    return transcription


def transcribe(symbols: Iterable[str]) -> str:
    """One word's transcription. Raises `KeyError` for a symbol that is not ARPAbet."""
    return in_voices_habits("".join(map(_SOUNDS.__getitem__, symbols)))


def parse(notation: str) -> tuple[Phones, ...]:
    """The phones of "HH AH0 L OW1 | W ER1 L D". A word with no stress digits is stressed on its first full vowel."""
    said = []
    for word in notation.split(WORD_BREAK):
        try:
            sounds = "".join(map(_SOUNDS.__getitem__, word.upper().split()))
        except KeyError:
            typed = next(symbol for symbol in word.split() if symbol.upper() not in _SOUNDS)
            raise InputError(f"{typed!r} is not an ARPAbet symbol") from None
        if sounds:
            said.append(in_voices_habits(sounds if "1" in word or "0" in word or "2" in word else stressed(sounds)))
    if not said:
        raise InputError("the pronunciation has no phones")
    return tuple(map(to_phones, said))


def symbols_of(transcription: str) -> list[str]:
    """One word in ARPAbet. A weak form stays unstressed; any other word gets a main stress."""
    if SECONDARY in transcription:
        transcription = stressed(transcription)
    transcription = re.sub(f"(?<=[td])n(?![{VOWELS}ˈˌ])", "ən", transcription)
    symbols: list[str] = []
    previous = ""
    for symbol, tone in to_phones(transcription):
        if symbol == "ɹ" and previous in ("ə", "ᵊ", "ɜ"):
            symbols[-1] = "ER" + symbols[-1][-1]
        else:
            symbols.append(f"{_NAMES[symbol]}{tone}" if symbol in VOWELS else _NAMES[symbol])
        previous = symbol
    return symbols


def notate(phones: Sequence[Phones]) -> str:
    return f" {WORD_BREAK} ".join(" ".join(symbols_of(from_phones(word))) for word in phones)
