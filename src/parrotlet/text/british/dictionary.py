"""One spoken word's British sounds. `recipes/british/dictionary.py` compiles the table.

The table holds, in lower case, only the words that the rules of the accent get wrong.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from parrotlet.text.british.accent import in_british_accent, without_american_sounds
from parrotlet.text.british.notation import VOWELS, stressed
from parrotlet.text.english.g2p.accents import unaccented
from parrotlet.text.english.g2p.dictionary import dictionary as american_dictionary
from parrotlet.text.english.g2p.endings import with_ed, with_s
from parrotlet.text.english.g2p.letters import spelled
from parrotlet.text.english.g2p.table import Table
from parrotlet.text.english.g2p.transcription import demoted
from parrotlet.text.english.rule import table

PATH = Path(__file__).with_name("data") / "dictionary.table"
STORED = str.maketrans("ɒː", "o:")
"""Stand-ins for the characters that a table cannot hold."""
_RESTORED = str.maketrans("o:", "ɒː")

Entries = Callable[[str], str | None]
"""A word's stored transcription. If it has several senses: the American and the British one of each, with spaces."""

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
    listed, *others = senses = entry.translate(_RESTORED).split()
    if others:
        _, listed = min(zip(senses[::2], senses[1::2], strict=True), key=lambda sense: distance(sense[0], american))
    mark = "ˈ" if "ˈ" in american else "ˌ" if "ˌ" in american else ""
    if _syllables(listed) == _syllables(american) == 1:  # the sentence has settled its stress
        listed = listed.translate(_UNSTRESSED)
    return stressed(listed, mark)


def distance(first: str, second: str) -> int:
    """How many sounds and pairs of sounds two transcriptions do not share. A stress mark counts as a sound."""
    one, other = ({*sounds, *map("".join, itertools.pairwise(sounds))} for sounds in (first, second))
    return len(one ^ other)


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
    """A word of the American dictionary with an ending, so that the two agree."""
    for stem, suffix in sorted(_stems(word), key=lambda cut: not entries(cut[0])):
        has_senses = " " in (entries(stem) or "")
        listed = american_dictionary().any_case(stem)
        for at in _ending_starts(american, suffix) if has_senses or listed else ():
            start = american[: at + (suffix == "ly" and stem.endswith("l"))]  # "really" has one l for both
            if not has_senses and _outline(listed or "") != _outline(start):
                continue  # "cared" is not from "car"
            british, ending = say(stem, start, entries), american[len(start) :]
            if suffix.strip("'") in ("s", "es", "ed", "d"):
                ending = (with_ed if suffix.endswith("d") else with_s)(british[-1])[1:]
            return _joined(british, start, in_british_accent(ending, suffix))
    return None


def _ending_starts(american: str, suffix: str) -> list[int]:
    ending, sounds = re.compile(_SUFFIXES[suffix]), american.translate(_PHONEMES)
    return [at for at in range(max(1, len(sounds) - 4), len(sounds)) if ending.fullmatch(sounds, at)]


def _outline(american: str) -> str:
    """Without the weak vowels inside it, on which dictionaries differ."""
    return re.sub("[əɪ](?!$)", "", _phonemes(american))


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
