"""One word's sounds, apart from any sentence: from the dictionary, by derivation, or by a guess."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from parrotlet.text.english.sounds.accents import as_heard, unaccented, with_final_accent
from parrotlet.text.english.sounds.arpabet import transcribe
from parrotlet.text.english.sounds.derivation import LONGEST_WORD, derive, look_up
from parrotlet.text.english.sounds.dictionary import dictionary
from parrotlet.text.english.sounds.endings import with_clitic, with_s
from parrotlet.text.english.sounds.letters import looks_sayable, spelled
from parrotlet.text.english.sounds.transcription import SECONDARY, VOWELS, demoted, stressed, syllables

_LONGEST_GUESS = 20
"""Letters. Few words that the model learned from are longer."""
_ONSET = "(?:s|sh|sch|z)?(?:[bcdfgkpqtvz]h?)?[jlmnrw]?|[hx]|[prt][szh]|pf|tch|w[hr]"  # generous, for borrowed words
_ELIDED = {"o": "O", "d": "d", "l": "l"}


class Sounds(NamedTuple):
    transcription: str
    guessed: bool = False


def is_word(text: str) -> bool:
    """Whether this is an ordinary word or a name that the dictionary knows, in any letter case."""
    plain = unaccented(text)
    return bool(text) and bool(look_up(dictionary(), plain.lower()) or dictionary().any_case(text))


def is_listed(text: str) -> bool:
    """Whether the dictionary has an entry of its own for it, so that "JavaScript" stays whole and "TypeError" not."""
    return bool(dictionary().any_case(text) or dictionary().any_case(text.removesuffix("s")))


def say(word: str) -> Sounds:
    """A word with no hyphen, said as a word if it can be."""
    if sounds := dictionary().any_case(word if word.isascii() else unicodedata.normalize("NFC", word)):
        return Sounds(sounds)
    if "'" in word:
        return around_apostrophe(word, say)
    if not word.isascii():
        return _accented(word)
    if len(word) == 1:
        return Sounds(spelled(word))
    if sounds := derive(dictionary(), word) or _drawn_out(word):
        return Sounds(sounds)
    if sounds := _after_initials(word):
        return Sounds(sounds, guessed=True)
    # A plural is guessed by its stem, so that the two agree.
    if plural := re.fullmatch(r"(...+[^aeious])s|([a-z].+(?:ch|sh|x|ss|zz))es|([a-z].+[^aeiou]e)s", word):
        stem = plural[plural.lastindex or 0]
        if re.search("[aeiouy]", stem):
            return Sounds(with_s(guess(stem)), guessed=True)
    return Sounds(guess(word), guessed=True)


def around_apostrophe(word: str, say_stem: Callable[[str], Sounds]) -> Sounds:
    """Zorp's, who'd've, nothin', o'er, O'Rourke."""
    stem, _, rest = word.strip("'").rpartition("'") if word[-1] != "'" else (word.strip("'"), "", "")
    if not stem:
        return say_stem(rest)
    if not rest and stem.endswith("in") and (full := look_up(dictionary(), unaccented(stem) + "g")):
        return Sounds(full.removesuffix("ŋ") + "n")
    if stem.lower() in _ELIDED and len(rest) > 2:
        sounds, guessed = say(rest)
        return Sounds(_ELIDED[stem.lower()] + sounds, guessed)
    sounds, guessed = say_stem(stem)
    if whole := with_clitic(sounds, rest.lower()):
        return Sounds(whole, guessed)
    if stem[-1] in "nN" and rest in "tT" and len(stem) > 2:
        sounds, guessed = say(stem[:-1])
        return Sounds(sounds + "ᵊnt", guessed)
    return say(word.replace("'", ""))


def _accented(word: str) -> Sounds:
    word = unicodedata.normalize("NFC", word)
    lower = word.lower()
    if lower.endswith("s") and (singular := dictionary().exact(lower[:-1])):
        return Sounds(with_s(singular))
    listed = look_up(dictionary(), unaccented(word))
    # An acute on the last e is sounded, so a plain word in which it is silent is another word: rosé, rose.
    stem = re.sub("ée?s?$", "", lower)
    if stem and stem != lower and not (listed and listed.rstrip("z").endswith("A")):
        sounds = demoted(guess(as_heard(word[: len(stem)] + "ee"))).rstrip(VOWELS + SECONDARY) + "ˈA"
        return Sounds(with_s(sounds) if lower.endswith("s") else sounds, guessed=True)
    if listed and "ñ" in lower and "nj" not in listed:
        listed = None
    return Sounds(with_final_accent(listed or guess(as_heard(word)), lower), guessed=not listed)


def _drawn_out(word: str) -> str | None:
    """Sooo, yesss, goooood."""
    if len(word) > LONGEST_WORD or not re.search(r"(.)\1\1", word):
        return None
    double, single = (re.sub(r"(.)\1{2,}", kept, word.lower()) for kept in (r"\1\1", r"\1"))
    words = dictionary()
    first, second = (single, double) if len(single) <= 3 and word[-1] == word[-2] else (double, single)
    sounds = words.everyday(first) or words.everyday(second) or words.exact(first) or words.exact(second)
    return stressed(sounds) if sounds and len(single) > 1 else None


def _after_initials(word: str) -> str | None:
    """A known word after letters that no word could start with: dtype, stdout."""
    consonants = len(word) - len(word.lstrip("bcdfghjklmnpqrstvwxz"))
    if word.islower() and not re.fullmatch(_ONSET, word[:consonants]):
        for cut in range(1, min(consonants, len(word) - 3, 4) + 1):
            if re.fullmatch(_ONSET, word[cut:consonants]) and (rest := dictionary().exact(word[cut:])):
                return demoted(spelled(word[:cut])) + stressed(rest)
    return None


def guess(word: str) -> str:
    """The model's reading of a word of ASCII letters, or its spelling if it cannot be said."""
    is_short = word.islower() and (len(word) < 4 or (len(word) < 6 and not re.search("[aeiou]", word)))  # ttyl
    if not re.search("[aeiouy]", word.lower()) or (is_short and not looks_sayable(word)):
        return spelled(word)
    if len(word) > _LONGEST_GUESS:
        half = len(word) // 2
        return guess(word[:half]) + guess(word[half:])
    from parrotlet.text.english.sounds.guesser import guesser  # NumPy and the weights wait until they are needed

    sounds = transcribe(guesser().guess(word))
    return stressed(sounds) if syllables(sounds) else spelled(word)
