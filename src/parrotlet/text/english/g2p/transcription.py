"""English phones as a string, the form in which words are stored and built: `wˈɔTəɹ`.

The symbols are the voices' own. `A I O W Y` are the vowels of bay, buy, bow, bough and boy, `T` is the flap, and
`ᵊ`, `ᵻ` and `ɐ` are reduced vowels. A stress mark stands directly before its vowel.
"""

from collections.abc import Sequence

from parrotlet.text.words import Phone, Phones

PRIMARY, SECONDARY = "ˈ", "ˌ"
VOWELS = "AIOWYiuæɐɑɔəɛɜɪʊʌᵊᵻ"
CONSONANTS = "bdfhjklmnpstvwzðŋɡɹTʃʒʤʧθ"
SIBILANTS = "szʃʒʧʤ"

_MARKS = ("", PRIMARY, SECONDARY)
_PHONES = {mark: {s: Phone(s, tone) for s in VOWELS + CONSONANTS} for tone, mark in enumerate(_MARKS)}


def to_phones(transcription: str) -> Phones:
    phones = []
    table = unstressed = _PHONES[""]
    for symbol in transcription:
        if symbol in _PHONES:
            table = _PHONES[symbol]
        else:
            phones.append(table[symbol])
            table = unstressed
    return tuple(phones)


def from_phones(phones: Phones) -> str:
    return "".join(_MARKS[tone] + symbol for symbol, tone in phones)


def demoted(transcription: str) -> str:
    return transcription.replace(PRIMARY, SECONDARY)


def stressed(transcription: str, mark: str = PRIMARY) -> str:
    """The word with at least this much stress on one syllable."""
    if PRIMARY in transcription:
        return transcription
    if SECONDARY in transcription:
        return transcription.replace(SECONDARY, mark, 1)
    for at, symbol in enumerate(transcription):
        if symbol in VOWELS and symbol not in "ɐəᵊᵻ":
            return transcription[:at] + mark + transcription[at:]
    return transcription


def stress_last(parts: Sequence[str]) -> str:
    """One word made of several, with the main stress on the last, as in FBI."""
    return demoted("".join(parts[:-1])) + stressed(parts[-1])


def syllables(transcription: str) -> int:
    return sum(symbol in VOWELS for symbol in transcription)
