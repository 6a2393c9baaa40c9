"""Whether a word in capitals is said (NASA, STOP) or spelled (FBI, US), and whether "a" is the letter or the article."""

import functools
import re
from collections.abc import Sequence

from parrotlet.text.english.sounds.accents import unaccented
from parrotlet.text.english.sounds.derivation import look_up
from parrotlet.text.english.sounds.dictionary import dictionary
from parrotlet.text.english.sounds.endings import with_s
from parrotlet.text.english.sounds.letters import spelled
from parrotlet.text.english.sounds.tokens import Token
from parrotlet.text.english.sounds.word import Sounds, around_apostrophe, say

# Spelled among words in lower case, and said in a line of capitals.
_WORDS_AND_INITIALS = frozenset(
    "US IT WHO AM ID LED SAT ACT AD ERA ETA DOE COO POW SOB RIP ABS UPS PIC DOA DUI MIA IRA ADA AMA APA ALA ANA ASA "
    "AAS OAS MIT PAS POS SOS SAS IDE ISA EEG CIS CPA DOD DOT SEC EST OTA ROI CEO UFO".split()
)
_SHORT_WORDS = frozenset("AN AS AT BE BY DO GO HE HI IF IN IS ME MY NO OF OH ON OR SO TO UP WE".split())
_DETERMINERS = frozenset("the a an our their your its".split())

_ONSET = "(?:[bcfgp][lr]?|[dt][rw]?|s?(?:ch|[ckp][lr]?|tr?|qu?)|s[hlmnw]?|[tpw]h|[ts]hr|chr|wr|kn|gn|[hjklmnrvwxyz])"
_CODA = "(?:[lr]?(?:[bdfgkmnptvxz]|ch?|sh?|th)|[lrwh]|n(?:[cdgktxz]|ch|th)|m[bp]|c[kt]|[fpsx]t|s[ckmp]|ght?|ff|ll|ss|tch)"
_SYLLABLE = f"{_ONSET}?(?:[aeiouy]|[aeo][iuy]|e[ae]|o[aeo]|[iu][aeo]|ui){_CODA}?"

_LABELS = frozenset(
    "plan vitamin grade type class option exhibit section appendix point part group model series figure table team "
    "row column block gate terminal hepatitis schedule annex letter category level size phase step item side unit "
    "building room platform choice answer player person company product".split()
)
_NEVER_AFTER_ARTICLE = frozenset(
    "is was are were has had and or nor to through versus equals than of in on at for with from as if but the a an "
    "can't would could should does doesn't isn't".split()
)


def is_in_capitals(word: str) -> bool:
    """FBI, GPUs and NASA's are; I and Mr are not."""
    stem = word.partition("'")[0].removesuffix("s") if not word.isupper() else word
    return len(stem) > 1 and stem.isupper()


def say_capitals(tokens: Sequence[Token], at: int) -> Sounds:
    word = tokens[at].text
    stem = word.partition("'")[0]
    before = tokens[at - 1] if at else Token("")
    if stem in _WORDS_AND_INITIALS and before.text.lower() in _DETERMINERS and stem in ("US", "IT", "WHO"):
        return _say(word, shouted=False)
    if stem == "WHO" and (tokens[-1].punctuation == "?" or word[3:].lower() in ("'d", "'ll")):
        return say(word.lower())
    # "Portland, OR" is a state.
    if word in ("OR", "IN", "ME", "OH", "HI") and before.punctuation == "," and before.text.istitle():
        if at + 1 == len(tokens) or tokens[at].punctuation:
            return Sounds(spelled(word))
    return _say(word, shouted=is_shouted(tokens, at))


def is_shouted(tokens: Sequence[Token], at: int) -> bool:
    """Whether the word stands in a run of capitals that holds an ordinary word."""
    for step in (-1, 1):
        for near in range(at + step, at + 4 * step, step):
            if not 0 <= near < len(tokens) or not tokens[near].text.isupper():
                break
            if not tokens[near].spell and _is_ordinary(tokens[near].text):
                return True
    return False


@functools.lru_cache(4096)
def _is_ordinary(word: str) -> bool:
    if len(word) < 3:
        return word in _SHORT_WORDS
    if word in _WORDS_AND_INITIALS:
        return False
    words, lower = dictionary(), word.lower()
    if len(word) == 3 or words.exact(word):
        return bool(words.everyday(lower))
    return bool(words.exact(lower) or ("'" not in word and _has_vowel(word) and not words.exact(word.capitalize()) and look_up(words, lower)))


def _has_vowel(word: str) -> bool:
    return not set(word).isdisjoint("AEIOUY")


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
    if not word.isascii():
        return say(word.capitalize())
    if _is_ordinary(word) or (shouted and words.everyday(lower)):
        return say(lower)
    if word in _WORDS_AND_INITIALS or len(word) < 3 or (len(word) == 3 and not shouted):
        return Sounds(spelled(word))
    if words.any_case(word) or (len(word) > 3 and _can_be_said(lower)):
        return say(word.capitalize())
    return Sounds(spelled(word))


def _can_be_said(word: str) -> bool:
    if len(word) > 8:
        return not re.search("[^aeiouy]{5}", word)
    if len(word) == 4 and word[0] in "aeiou":  # OPEC, but UCLA and IEEE
        return bool(re.fullmatch("[aeiou][^aeiou][aeiou][^aeiou]", word))
    return bool(re.fullmatch(f"(?:{_SYLLABLE})+s?", word)) and not re.search("[aeiou]{3}", word)


def is_letter_a(tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    if at + 1 == len(tokens) or token.punctuation not in ("", "…", "—"):
        return True
    after = unaccented(tokens[at + 1].text)
    if after.lower() in _NEVER_AFTER_ARTICLE or (after.lower() == "b" and after.islower() == token.text.islower()):
        return True
    if token.text == "a" or at == 0 or tokens[at - 1].punctuation:
        return False
    before = tokens[at - 1].text
    if before.lower() in _LABELS or before.lower() in _DETERMINERS:
        return not (before.isupper() and before in ("PLAN", "TYPE", "SCHEDULE") and after.isupper())
    # In a heading or a shout, the article has a capital too.
    return not (before[0].isupper() and after[0].isupper())
