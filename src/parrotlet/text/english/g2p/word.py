"""One word's sounds, apart from any sentence: from the dictionary, by derivation, or by a guess."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from parrotlet.text.english.g2p.accents import as_heard, unaccented, with_final_accent
from parrotlet.text.english.g2p.arpabet import transcribe
from parrotlet.text.english.g2p.compounds import split_and_say
from parrotlet.text.english.g2p.derivation import LONGEST_WORD, derive, look_up, old_form
from parrotlet.text.english.g2p.dictionary import dictionary, rare_words
from parrotlet.text.english.g2p.endings import joined, with_clitic, with_s
from parrotlet.text.english.g2p.letters import CONSONANTS, can_start_a_word, looks_sayable, noise, spelled
from parrotlet.text.english.g2p.transcription import SECONDARY, VOWELS, demoted, stressed, syllables

_LONGEST_GUESS = 20
"""Letters. Few words that the model learned from are longer."""
_ELIDED = {"o": "O", "d": "d", "l": "l", "t": "t", "th": "ð", "y": "j"}


class Sounds(NamedTuple):
    transcription: str
    guessed: bool = False


def is_word(text: str) -> bool:
    """Whether this is an ordinary word or a name that the dictionary knows, in any letter case."""
    plain = unaccented(text)
    return bool(text) and bool(look_up(dictionary(), plain.lower()) or dictionary().any_case(text))


def familiarity(text: str) -> int:
    """2 for an everyday word, 1 for any other word or name, and 0 for none."""
    lower = text.lower()
    stems = (lower.removesuffix(ending) for ending in ("", "s", "ed", "ing"))
    return 2 if any(map(dictionary().everyday, stems)) else is_word(text)


def is_listed(text: str) -> bool:
    """Whether the dictionary has an entry of its own for it, so that "JavaScript" stays whole and "TypeError" not."""
    return bool(dictionary().any_case(text) or dictionary().any_case(text.removesuffix("s")))


def say(word: str) -> Sounds:
    """A word with no hyphen, said as a word if it can be."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word)
    if word[-2:] == "in" and dictionary().everyday(word + "g") and not dictionary().exact(word):
        word += "'"  # "comin" is no name
    if sounds := dictionary().any_case(word) or (word.isalpha() and word.isascii() and derive(dictionary(), word)):
        return Sounds(sounds)
    return _unlisted(word)


def _unlisted(word: str) -> Sounds:
    if sounds := noise(word):
        return Sounds(sounds)
    if "'" in word or not word.isascii():
        if sounds := rare_words().any_case(word):
            return Sounds(sounds)
        return around_apostrophe(word, say) if "'" in word else _accented(word)
    if len(word) == 1:
        return Sounds(spelled(word))
    if sounds := _drawn_out(word) or look_up(rare_words(), word):
        return Sounds(sounds)
    if len(word) <= LONGEST_WORD and (shorter := re.sub(r"([aeiou])\1\1+", r"\1\1", word, flags=re.IGNORECASE)) != word:
        return say(shorter)
    if sounds := old_form(dictionary(), word.lower()) or split_and_say(word):
        return Sounds(sounds, guessed=True)
    if word.islower() and word.endswith("in") and derive(dictionary(), word + "g"):
        return Sounds(say(word + "'").transcription, guessed=True)
    if word.istitle() and word.endswith("shire") and len(word) > 7:
        return Sounds(say(word[:-5]).transcription + "ʃəɹ", guessed=True)
    # A plural is guessed by its stem, so that the two agree.
    if plural := re.fullmatch(r"(...+[^aeious])s|([a-z].+(?:ch|sh|x|ss|zz))es|([a-z].+[^aeiou]e)s", word):
        stem = plural[plural.lastindex or 0]
        if re.search("[aeiouy]", stem):
            return Sounds(with_s(guess(stem)), guessed=True)
    return Sounds(guess(word), guessed=True)


def around_apostrophe(word: str, say_stem: Callable[[str], Sounds]) -> Sounds:
    """Zorp's, who'd've, nothin', 'ouse, o'er, O'Rourke."""
    from parrotlet.text.english.g2p.elision import without_end, without_middle, without_start  # few words need it

    bare = word.strip("'")
    if word[0] == "'":
        first, mark, last = unaccented(word.lstrip("'")).partition("'")
        if last and (sounds := dictionary().exact("h" + bare.lower())):  # 'aven't
            return Sounds(sounds.removeprefix("h"))
        if sounds := without_start(first):
            elided = Sounds(sounds)
            return around_apostrophe(first + mark + last, lambda _: elided) if last else elided
        if first[0] in "tT" and not dictionary().any_case(bare) and (verb := dictionary().exact(bare[1:])):
            return Sounds("t" + stressed(verb))  # 'twasn't
        return say_stem(word.lstrip("'"))
    if word[-1] == "'":
        if sounds := without_end(unaccented(bare)):
            return Sounds(sounds)
        if bare.endswith("in") and len(bare) > 4 and not is_word(bare):
            sounds, guessed = say(bare + "g")
            return Sounds(sounds.removesuffix("ŋ") + "n", guessed)
        return say_stem(bare)
    stem, _, rest = word.rpartition("'")
    if stem.lower() in _ELIDED and len(rest) > 2:
        sounds, guessed = say(rest)
        return Sounds(_ELIDED[stem.lower()] + sounds, guessed)
    if stem[-1] in "nN" and rest in "tT" and len(stem) > 2:
        if re.search("[aeiou]r?n$", stem.lower()):  # hain't and warn't are one syllable
            return say(stem + rest)
        sounds, guessed = say(stem[:-1])
        return Sounds(sounds + "ᵊnt", guessed)
    is_ending = rest in "sS" or (with_clitic("t", rest.lower()) and is_word(stem))
    if not is_ending and (whole := without_middle(stem, rest)):
        return Sounds(whole)
    sounds, guessed = say_stem(stem)
    if whole := with_clitic(sounds, rest.lower()):
        return Sounds(whole, guessed)
    return say(word.replace("'", ""))


def _accented(word: str) -> Sounds:
    lower = word.lower()
    if re.search(".[^aeiou][èé]d$", lower):  # verse sounds the ending: wingèd
        sounds, guessed = say(word[:-2] + "ed")
        return Sounds(sounds if sounds[-2:-1] in VOWELS else joined(sounds[:-1], "ᵻd"), guessed)
    if lower.endswith("s") and (singular := dictionary().exact(lower[:-1])):
        return Sounds(with_s(singular))
    listed = look_up(dictionary(), unaccented(word)) or rare_words().any_case(unaccented(word))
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
    sounds = sounds or rare_words().exact(single)
    return stressed(sounds) if sounds and len(single) > 1 else None


def guess(word: str) -> str:
    """The model's reading of a word of ASCII letters, or its spelling if it cannot be said."""
    is_short = word.islower() and (len(word) < 4 or (len(word) < 6 and not re.search("[aeiou]", word)))  # ttyl
    lower = word.lower()
    start = lower[: len(lower) - len(lower.lstrip(CONSONANTS))]
    is_initials = word.islower() and len(word) < 5 and len(start) > 2 and not can_start_a_word(start)  # lzma
    if start == lower or is_initials or (is_short and not looks_sayable(word)):
        return spelled(word)
    if len(word) > _LONGEST_GUESS:
        half = len(word) // 2
        return guess(word[:half]) + guess(word[half:])
    from parrotlet.text.english.g2p.oov_model import oov_model  # NumPy and the weights wait until they are needed

    sounds = transcribe(oov_model().guess(word))
    return stressed(sounds) if syllables(sounds) else spelled(word)
