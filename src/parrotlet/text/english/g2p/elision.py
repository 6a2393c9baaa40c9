"""Words with an apostrophe for a sound that is dropped, as in dialect and verse: 'ouse, jus', nothin'."""

import re

from parrotlet.text.english.g2p.derivation import look_up
from parrotlet.text.english.g2p.dictionary import dictionary
from parrotlet.text.english.g2p.transcription import VOWELS, stressed
from parrotlet.text.english.rule import word_set

_NEVER_LOST_AN_H = word_set("a an are on over open our us even")  # after a quotation mark: 'over, not 'hover'
_WEAK_STARTS = {"a": "[əæ]", "e": "[əɪi]", "be": "b[əɪi]", "re": "ɹ[əɪi]", "in": "ɪn", "ex": "[ɪɛ]k"}


def without_start(stem: str) -> str | None:
    """The sounds of `stem` after an apostrophe, if it is a word that has lost its h or a weak first syllable."""
    words, lower = dictionary(), stem.lower()
    if lower[0] in "aeiou" and lower not in _NEVER_LOST_AN_H:
        whole = words.everyday("h" + lower) if words.everyday(lower) else look_up(words, "h" + lower)
        if whole:
            return whole.removeprefix("h")
    if not look_up(words, stem):
        for start, sounds in _WEAK_STARTS.items():
            if rest := re.fullmatch(f"{sounds}(.*ˈ.+)", look_up(words, start + lower) or ""):
                return rest[1]
    return None


def without_end(stem: str) -> str | None:
    """The sounds of `stem` before an apostrophe, if it is a word that has lost its last consonant."""
    words, lower = dictionary(), stem.lower()
    if lower[-1] == "n" and (whole := words.exact(lower + "'t")):
        return whole.removesuffix("t")
    if lower[-1] == "o" and (whole := words.everyday(lower + "re")) and whole.endswith("ɔɹ"):
        return whole[:-2] + "O"
    if lower[-1] in "cfhlnpsx":
        for letter in "dtf":
            if (
                (whole := words.everyday(lower + letter) or _reflexive(lower + letter))
                and whole[-1] == letter
                and whole[-2] not in VOWELS
            ):
                return stressed(whole[:-1])
    if lower.endswith("in") and (whole := look_up(words, lower + "g")):
        return whole.removesuffix("ŋ") + "n"
    return None


def _reflexive(word: str) -> str | None:
    return dictionary().exact(word) if word.endswith("self") else None


def without_middle(start: str, end: str) -> str | None:
    """The sounds of a word with an apostrophe for a weak vowel: reg'lar, heav'n."""
    words, before = dictionary(), len(re.findall("[aeiouy]+", start.lower()))
    for vowel in "euaio":
        word = (start + vowel + end).lower()
        if whole := words.everyday(word) or (end == "d" and look_up(words, word)):
            # It is the vowel after so many others, and is dropped if one more follows.
            return re.sub(
                f"^((?:[^{VOWELS}]*[{VOWELS}]){{{before}}}[^{VOWELS}]*?)j?[əᵊɪᵻ](?=.*[{VOWELS}])", r"\1", whole
            )
    return None
