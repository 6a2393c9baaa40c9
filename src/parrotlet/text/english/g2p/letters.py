"""Letters that make no word: said by name (FBI) or as a noise (shhh), and how to tell them from a word."""

import re

from parrotlet.text.english.g2p.endings import with_s
from parrotlet.text.english.g2p.transcription import stress_last
from parrotlet.text.english.rule import words

CONSONANTS = "bcdfghjklmnpqrstvwxz"
_NAMES = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        words(
            "ˈA bˈi sˈi dˈi ˈi ˈɛf ʤˈi ˈAʧ ˈI ʤˈA kˈA ˈɛl ˈɛm ˈɛn ˈO pˈi kjˈu ˈɑɹ ˈɛs tˈi jˈu vˈi dˈʌbᵊlju ˈɛks wˈI zˈi"
        ),
        strict=True,
    )
)

_ONSET = (
    "(?:[bcfp][lr]?|g[lrw]?|kw|[dt][rw]?|s?(?:ch|[ckp][lr]?|tr?|qu?)|"
    "s[hlmnw]?|[tpw]h|[ts]hr|chr|wr|kn|gn|[hjklmnrvwxyz])"
)
_CODA = (
    "(?:[lr]?(?:[bdfgkmnptvxz]|ch?|sh?|th)|[lrh]|w[kln]?|"
    "n(?:[cdgktxz]|ch|th)|m[bp]|c[kt]|[fpsx]t|s[ckmp]|ght?|ff|ll|ss|tch)"
)
_SYLLABLE = f"{_ONSET}?(?:[aeiou]|(?<=[^aeiou])y|[aeo][iuy]|e[ae]|o[aeo]|[iu][aeo]|ui){_CODA}?"

_NOISES = {
    "s+hh+|sss+h|Ss?h|hss*h+": "ʃ",  # not ssh, the program
    "h+'?r*m+": "hm",
    "mmm+|m'm+": "m",
    "m+'?h+m+": "mhm",
    "h+r*'?m+p*[fhp]+|mm+p+[fh]+": "hmf",
    "p+ss+t+|Pst": "pst",
    "p+h*ff+t*|p[fh]t+|fff+t*": "pft",
    "tch+": "ʧ",
    "sss+": "s",
    "h?sss+t+|Ss+t": "st",
    "zzz+": "z",
    "brr+": "bˈɜɹ",
    "grr+": "ɡˈɜɹ",
}


def looks_sayable(word: str) -> bool:
    """Whether a short word in lower case divides into syllables that English spelling allows."""
    return bool(re.fullmatch(f"(?:{_SYLLABLE})+s?", word)) and not re.search("[aeiou]{3}", word)


def can_start_a_word(consonants: str) -> bool:
    """More generous than `looks_sayable`, for the sake of names and borrowed words."""
    return bool(re.fullmatch(f"{_ONSET}?|(?:sc?h|[bdgkprtz]h)[lmnrw]?|ps|pf|ts|tch|[bf]j|sph|mc.*", consonants))


def can_end_a_word(consonants: str) -> bool:
    return bool(re.fullmatch(f"[hw]?{_CODA}?(?:t|th|z)?s?|(.)\\1[st]?|.*[^bmst]d", consonants))


def spelled(word: str) -> str:
    """A word with at least one ASCII letter. The s of "GPUs" and "A's" is an ending, not a letter."""
    if len(word) > 2 and (word.endswith(("'s", "'S")) or (word[-1] == "s" and word[-2].isupper())):
        return with_s(spelled(word[:-1]))
    return stress_last([_NAMES[letter] for letter in word.lower() if letter in _NAMES])


def noise(word: str) -> str | None:
    """The sound of a word with no vowel, if it is a noise. Capitals are initials unless a letter is drawn out."""
    if re.search("[aeiouyAEIOUY]", word) or (word.isupper() and not re.search(r"(.)\1\1|^SHH|^PSST", word)):
        return None
    forms = (word, word.lower())
    return next((sounds for shape, sounds in _NOISES.items() for form in forms if re.fullmatch(shape, form)), None)
