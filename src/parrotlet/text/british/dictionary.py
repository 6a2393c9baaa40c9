"""One spoken word's British sounds. `recipes/british/dictionary.py` compiles the table.

The table holds, in lower case, only the words that the rules of the accent get wrong.
"""

import difflib
import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from parrotlet.text.british.accent import in_british_accent
from parrotlet.text.british.transcription import VOWELS
from parrotlet.text.english.sounds.accents import unaccented
from parrotlet.text.english.sounds.dictionary import dictionary as american_dictionary
from parrotlet.text.english.sounds.letters import spelled
from parrotlet.text.english.sounds.table import Table
from parrotlet.text.english.sounds.transcription import stressed

PATH = Path(__file__).with_name("data") / "dictionary.table"
STORED = str.maketrans("ɒː", "o:")
"""Stand-ins for the characters that a table cannot hold."""
_RESTORED = str.maketrans("o:", "ɒː")

Entries = Callable[[str], str | None]
"""A word's stored transcriptions, one for each sense, with spaces between."""

_SUFFIXES = (
    "'s",
    "s'",
    "s",
    "es",
    "ed",
    "ing",
    "ings",
    "er",
    "ers",
    "est",
    "ly",
    "ness",
    "less",
    "ment",
    "ful",
    "'ll",
    "'d",
    "'ve",
)
_LOOSELY = str.maketrans("Tᵊᵻ", "təɪ", "ˈˌ")
_UNSTRESSED = str.maketrans("", "", "ˈˌ")


@functools.cache
def _table() -> Table:
    return Table(PATH)


def say(word: str, american: str, entries: Entries | None = None) -> str:
    """The British transcription of a word, in the sense that its American transcription shows."""
    entries = entries or _table().get
    plain = unaccented(word)
    if _is_spelled(plain, american):
        return _letters(plain, american)
    regular = in_british_accent(american, plain)
    lower = plain.lower()
    if entry := entries(lower):
        listed = nearest(regular, entry.translate(_RESTORED).split())
        if listed.translate(_UNSTRESSED) == regular.translate(_UNSTRESSED) and len(_syllables(listed)) == 1:
            return regular  # the sentence has settled its stress
        return listed if "ˈ" not in american and "ˌ" not in american else _with_stress(listed, american)
    return _derived(lower, american, entries) or _hyphenated(lower, american, entries) or regular


def nearest(transcription: str, senses: list[str]) -> str:
    if len(senses) == 1:
        return senses[0]

    def likeness(sense: str) -> tuple[bool, float]:
        same_stress = len(_syllables(sense.partition("ˈ")[0])) == len(_syllables(transcription.partition("ˈ")[0]))
        return same_stress, difflib.SequenceMatcher(None, sense, transcription).ratio()

    return max(senses, key=likeness)


def _syllables(transcription: str) -> list[str]:
    return re.findall(f"[{VOWELS}]+", transcription)


def _with_stress(british: str, american: str) -> str:
    """A word that is weak in the dictionary takes the stress that the sentence gave it."""
    if "ˈ" in british or ("ˌ" in british and "ˈ" not in american):
        return british
    return re.sub(f"ˌ?(?=[{VOWELS.replace('ə', '')}])", "ˈ" if "ˈ" in american else "ˌ", british, count=1)


def _is_spelled(word: str, american: str) -> bool:
    return (
        len(american) >= len(word) and re.search("[A-Za-z]", word) is not None and stressed(american) == spelled(word)
    )


def _letters(word: str, american: str) -> str:
    if "z" in word.lower():
        american = re.sub("(?<=z[ˈˌ])i", "ɛd", american)
    return in_british_accent(american).replace("ɒ", "ɑː")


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


def _derived(word: str, american: str, entries: Entries) -> str | None:
    """A listed word with an ending that leaves its sounds alone."""
    for stem, suffix in _stems(word):
        if not entries(stem) or not (ending := _ending(american, suffix)):
            continue
        start = american[: -len(ending)]
        if suffix == "ly" and stem.endswith("l"):
            start += "l"
        listed = american_dictionary().any_case(stem) or ""
        if " " not in (entries(stem) or "") and listed.translate(_LOOSELY) != start.translate(_LOOSELY):
            continue  # "cared" is not from "car"
        british = say(stem, start, entries)
        if suffix in ("s", "es", "'s", "s'"):
            return british + ("ɪz" if british[-1] in "szʃʒʧʤ" else "s" if british[-1] in "ptkfθ" else "z")
        if suffix == "ed":
            return british + ("ɪd" if british[-1] in "td" else "t" if british[-1] in "pkfθsʃʧ" else "d")
        ending = in_british_accent(ending, suffix).removeprefix("l" * (suffix == "ly" and british.endswith("l")))
        return british + "ɹ" * (start.endswith("ɹ") and ending[0] in VOWELS) + ending
    return None


_ENDING_SOUNDS = {
    **dict.fromkeys(("'s", "s'", "s", "es"), "(?<=[szʃʒʧʤ])[ᵻɪə]z|[sz]"),
    **dict.fromkeys(("ed", "'d"), "(?<=[tTd])[ᵻɪə]d|[td]"),
    "ing": "ɪŋ",
    "ings": "ɪŋz",
    "er": "əɹ",
    "ers": "əɹz",
    "est": "[ᵻɪə]st",
    "ly": "li",
    "ness": "n[əᵻɪ]s",
    "less": "l[əᵻɪ]s",
    "ment": "m[əᵊ]nt",
    "ful": "f[əᵊ]l",
    "'ll": "[əᵊ]?l",
    "'ve": "ə?v",
}


def _ending(american: str, suffix: str) -> str | None:
    match = re.search(f"(?<=.)(?:{_ENDING_SOUNDS[suffix]})$", american)
    return match and match[0]


def _hyphenated(word: str, american: str, entries: Entries) -> str | None:
    """Part by part, where the American transcription is that of its parts."""
    first, hyphen, rest = word.partition("-")
    listed = hyphen and rest and len(word) < 100 and american_dictionary().any_case(first)
    if not listed:
        return None
    cut = re.match("".join(f"[ˈˌ]?{symbol}" for symbol in listed.translate(_LOOSELY)), american.translate(_SAME_LENGTH))
    if not cut or cut.end() == len(american):
        return None
    parts = ((first, american[: cut.end()]), (rest, american[cut.end() :]))
    left, right = (
        say(text, sounds, entries) if "ˈ" in sounds else say(text, sounds, entries).replace("ˈ", "ˌ")
        for text, sounds in parts
    )
    return left + "ɹ" * (parts[0][1].endswith("ɹ") and right.lstrip("ˈˌ")[0] in VOWELS) + right


_SAME_LENGTH = str.maketrans("Tᵊᵻ", "təɪ")
