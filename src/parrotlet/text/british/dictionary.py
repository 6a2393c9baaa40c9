"""One spoken word's British sounds. `recipes/british/dictionary.py` compiles the table.

The table holds, in lower case, only the words that the rules of the accent get wrong.
"""

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from parrotlet.text.british.accent import in_british_accent, without_american_sounds
from parrotlet.text.british.transcription import VOWELS, stressed
from parrotlet.text.english.rule import table
from parrotlet.text.english.sounds.accents import unaccented
from parrotlet.text.english.sounds.dictionary import dictionary as american_dictionary
from parrotlet.text.english.sounds.endings import with_ed, with_s
from parrotlet.text.english.sounds.letters import spelled
from parrotlet.text.english.sounds.table import Table
from parrotlet.text.english.sounds.transcription import demoted

PATH = Path(__file__).with_name("data") / "dictionary.table"
STORED = str.maketrans("ɒː", "o:")
"""Stand-ins for the characters that a table cannot hold."""
_RESTORED = str.maketrans("o:", "ɒː")

Entries = Callable[[str], str | None]
"""A word's stored transcriptions, one for each sense, with spaces between."""

# Endings that leave the stem's sounds alone, and how they may sound in American English.
_SUFFIXES = {
    **dict.fromkeys(("'s", "s'", "s", "es"), "(?<=[szʃʒʧʤ])[ɪə]z|[sz]"),
    **dict.fromkeys(("ed", "'d"), "(?<=[td])[ɪə]d|[td]"),
    **table("ing ɪŋ, ings ɪŋz, er əɹ, ers əɹz, est [ɪə]st, ly li, ness n[ɪə]s, less l[ɪə]s, ment mənt, ful fəl"),
    **table("'ll ə?l, 've ə?v"),
}
_PHONEMES = str.maketrans("Tᵊᵻ", "təɪ")
_UNSTRESSED = str.maketrans("", "", "ˈˌ")
_LONGEST_COMPOUND = 100


@functools.cache
def _table() -> Table:
    return Table(PATH)


def say(word: str, american: str, entries: Entries | None = None) -> str:
    """The British transcription of a word, in the sense that its American transcription shows."""
    entries = entries or _table().get
    plain = unaccented(word)
    if re.search("[A-Za-z]", plain) and demoted(american) == demoted(spelled(plain)):
        return without_american_sounds(re.sub("(?<=z[ˈˌ])i", "ɛd", american))
    lower = plain.lower()
    if not (entry := entries(lower)):
        derived = _with_suffix(lower, american, entries) or _hyphenated(lower, american, entries)
        return derived or in_british_accent(american, lower)
    senses = entry.translate(_RESTORED).split()
    listed = nearest(in_british_accent(american, lower), senses) if len(senses) > 1 else senses[0]
    mark = "ˈ" if "ˈ" in american else "ˌ" if "ˌ" in american else ""
    if _syllables(listed) == _syllables(american) == 1:  # the sentence has settled its stress
        listed = listed.translate(_UNSTRESSED)
    return stressed(listed, mark)


def nearest(transcription: str, senses: list[str]) -> str:
    """The sense that is stressed on the same syllable, and then the one that shares most sounds."""

    def parts(sounds: str) -> set[str]:
        return {*sounds, *(sounds[at : at + 2] for at in range(len(sounds)))}

    def distance(sense: str) -> tuple[bool, int]:
        moves_stress = _syllables(sense.partition("ˈ")[0]) != _syllables(transcription.partition("ˈ")[0])
        return moves_stress, len(parts(sense) ^ parts(transcription))

    return min(senses, key=distance)


def _syllables(transcription: str) -> int:
    return len(re.findall(f"[{VOWELS}æOᵻ]+", transcription))


def _stems(word: str) -> Iterator[tuple[str, str]]:
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(start := word[: -len(suffix)]) > 1:
            yield start, suffix
            if suffix[0] in "ei":
                yield start + "e", suffix
                if start[-1] == start[-2]:
                    yield start[:-1], suffix
            if start[-1] == "i":
                yield start[:-1] + "y", suffix


def _phonemes(american: str) -> str:
    return american.translate(_PHONEMES).translate(_UNSTRESSED)


def _with_suffix(word: str, american: str, entries: Entries) -> str | None:
    for stem, suffix in _stems(word):
        entry = entries(stem)
        if not entry or not (cut := re.search(f"(?<=.)(?:{_SUFFIXES[suffix]})$", american.translate(_PHONEMES))):
            continue
        shares_l = suffix == "ly" and stem.endswith("l")
        start, ending = american[: cut.start() + shares_l], american[cut.start() + shares_l :]
        listed = american_dictionary().any_case(stem)
        if " " not in entry and listed and _outline(listed) != _outline(start):
            continue  # "cared" is not from "car"
        british = say(stem, start, entries)
        if suffix.strip("'") in ("s", "es", "ed", "d"):
            ending = (with_ed if suffix.endswith("d") else with_s)(british[-1])[1:]
        return _joined(british, start, in_british_accent(ending, suffix))
    return None


def _outline(american: str) -> str:
    """Without the weak vowels, on which dictionaries differ."""
    return re.sub("[əɪ]", "", _phonemes(american))


def _hyphenated(word: str, american: str, entries: Entries) -> str | None:
    """Part by part, where the American transcription starts with that of the first part."""
    first, _, rest = word.partition("-")
    listed = rest and len(word) < _LONGEST_COMPOUND and american_dictionary().any_case(first)
    cut = listed and re.match("".join(f"[ˈˌ]?{sound}" for sound in _phonemes(listed)), american.translate(_PHONEMES))
    if not cut or cut.end() == len(american):
        return None

    def part(text: str, sounds: str) -> str:
        return say(text, sounds, entries) if "ˈ" in sounds else demoted(say(text, sounds, entries))

    start, end = american[: cut.end()], american[cut.end() :]
    return _joined(part(first, start), start, part(rest, end))


def _joined(british: str, american: str, rest: str) -> str:
    """The r that ends the American form comes back before a vowel."""
    return british + "ɹ" * (american.endswith("ɹ") and rest.lstrip("ˈˌ").startswith(tuple(VOWELS))) + rest
