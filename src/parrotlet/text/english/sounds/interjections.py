"""Noises written down, at any length: shhh, h'm, pssst."""

import re

_NOISES = {
    "s+hh+|sss+h|Ss?h": "ʃ",  # not ssh, the program
    "h+'?m+": "hm",
    "mmm+": "m",
    "m+'?h+m+": "mhm",
    "h+r*'?m+p*[fh]+|mm+p+[fh]+": "hmf",
    "p+ss+t+|Pst": "pst",
    "p+h*ff+t*|p[fh]t+|fff+t*": "pft",
    "tch+": "ʧ",
    "sss+": "s",
    "zzz+": "z",
    "brr+": "bˈɜɹ",
    "grr+": "ɡˈɜɹ",
}


def noise(word: str) -> str | None:
    """The sound of a word with no vowel, if it is a noise. Capitals are initials unless a letter is drawn out."""
    if re.search("[aeiouyAEIOUY]", word) or (word.isupper() and not re.search(r"(.)\1\1|^SHH|^PSST", word)):
        return None
    forms = (word, word.lower())
    return next((sounds for shape, sounds in _NOISES.items() for form in forms if re.fullmatch(shape, form)), None)
