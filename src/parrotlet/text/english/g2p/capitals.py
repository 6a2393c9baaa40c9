"""Whether a word in capitals is said (NASA, STOP) or spelled (FBI, US)."""

import functools
import re
from collections.abc import Sequence

from parrotlet.text.english.g2p.context import SpokenWord
from parrotlet.text.english.g2p.derivation import derive
from parrotlet.text.english.g2p.dictionary import dictionary, rare_words
from parrotlet.text.english.g2p.endings import with_s
from parrotlet.text.english.g2p.letters import can_start_a_word, looks_sayable, noise, spelled
from parrotlet.text.english.g2p.word import Sounds, around_apostrophe, say
from parrotlet.text.english.rule import word_set

# Spelled among words in lower case, and said in a line of capitals.
_WORDS_AND_INITIALS = word_set(
    "US IT WHO AM ID LED SAT ACT AD ERA ETA DOE COO POW SOB RIP ABS UPS INS PIC DOA DUI MIA IRA ADA AMA APA ALA "
    "ANA ASA AAS OAS MIT PAS POS SOS SAS IDE ISA EEG CIS CPA DOD DOT SEC EST OTA ROI CEO UFO AVI PSI DEA RIA MOR"
)
_SHORT_WORDS = word_set("AN AS AT BE BY DO GO HE HI IF IN IS ME MY NO OF OH ON OR SO TO UP WE GOD")
_TITLES = word_set("mr mister mrs missus miss miz sir lady lord aunt uncle")
DETERMINERS = word_set("the a an our their your its")


def is_in_capitals(word: str) -> bool:
    """FBI, GPUs and NASA's are; I and Mr are not."""
    stem = word.partition("'")[0].removesuffix("s") if not word.isupper() else word
    return len(stem) > 1 and stem.isupper()


def say_capitals(tokens: Sequence[SpokenWord], at: int) -> Sounds:
    word = tokens[at].text
    stem = word.partition("'")[0]
    before = tokens[at - 1] if at else SpokenWord("")
    if stem in ("US", "IT", "WHO") and before.text.lower() in DETERMINERS:
        return _say(word, shouted=False)
    if stem == "WHO" and (tokens[-1].punctuation == "?" or word[3:].lower() in ("'d", "'ll")):
        return say(word.lower())
    if word in ("OR", "IN", "ME", "OH", "HI") and before.punctuation == "," and before.text.istitle():
        return Sounds(spelled(word))  # Portland, OR
    return _say(word, shouted=before.text.lower() in _TITLES or _is_shouted(tokens, at))


def _is_shouted(tokens: Sequence[SpokenWord], at: int) -> bool:
    """Whether the word stands in a run of capitals that holds an ordinary word."""
    for step in (-1, 1):
        for near in range(at + step, at + 4 * step, step):
            if not 0 <= near < len(tokens) or not tokens[near].text.isupper():
                break
            if tokens[min(near, near - step)].punctuation == ",":  # a list, as in "AIDS, WHO and NATO"
                break
            if not tokens[near].spell and _is_ordinary(tokens[near].text):
                return True
    return False


@functools.lru_cache(4096)
def _is_ordinary(word: str) -> bool:
    if len(word) < 3 or word in _SHORT_WORDS:
        return word in _SHORT_WORDS
    if word in _WORDS_AND_INITIALS:
        return False
    words, lower = dictionary(), word.lower()
    if len(word) == 3 or words.exact(word):
        return bool(words.everyday(lower))
    return bool(words.exact(lower) or (word.isalpha() and not words.any_case(word) and derive(words, lower)))


@functools.lru_cache(4096)
def _say(word: str, *, shouted: bool) -> Sounds:
    words, lower = dictionary(), word.lower()
    if "'" in word:
        if word.isupper() and (shouted or not word.endswith("'S") or word == "IT'S") and words.exact(lower):
            return say(lower)
        return around_apostrophe(word, lambda stem: _say(stem, shouted=shouted))
    if sounds := words.exact(word):
        return Sounds(words.everyday(lower) or sounds if shouted else sounds)
    if word.endswith("s"):
        sounds, guessed = _say(word[:-1], shouted=False)
        return Sounds(with_s(sounds), guessed)
    if not word.isascii() or noise(word):
        return say(word.capitalize())
    if _is_ordinary(word) or (shouted and words.everyday(lower)):
        return say(lower)
    if word in _WORDS_AND_INITIALS or len(word) < 3 or (len(word) == 3 and not shouted):
        return Sounds(spelled(word))
    if words.any_case(word) or (len(word) > 3 and _can_be_said(lower, shouted=shouted)):
        return say(word.capitalize())
    return Sounds(spelled(word))


def _can_be_said(word: str, *, shouted: bool) -> bool:
    if len(word) > 4 and rare_words().any_case(word):
        return True
    # Among shouted words it is more likely a name, and names have looser spelling: THRUPP, SNAGSBY.
    name = re.fullmatch("([^aeiouy]*)[aeiouy]{1,3}(?:[^aeiouy]{1,4}[aeiouy]{1,3})*[^aeiouy]{0,4}", word)
    if shouted and name and can_start_a_word(name[1]) and (len(word) > 4 or name[1]):
        return True
    if len(word) > 4:
        word = re.sub(r"(?<=[aeiou])(.)\1(?=s?$)", r"\1", word)
    if len(word) > 8:
        return not re.search("[^aeiouy]{5}", word)
    if len(word) == 4 and word[0] in "aeiou":  # OPEC, but UCLA and IEEE
        return bool(re.fullmatch("[aeiou][^aeiou][aeiou][^aeiou]", word))
    return looks_sayable(word)
