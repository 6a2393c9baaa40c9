"""Unlisted words that are known parts run together, as the names of programs are: gitignore, Xcode, systemctl."""

import functools
import re

from parrotlet.text.english.g2p.derivation import look_up
from parrotlet.text.english.g2p.dictionary import dictionary
from parrotlet.text.english.g2p.endings import with_s
from parrotlet.text.english.g2p.letters import CONSONANTS, can_end_a_word, can_start_a_word, spelled
from parrotlet.text.english.g2p.transcription import demoted, stress_last, stressed
from parrotlet.text.english.rule import table, words

_LONGEST = 24
_INITIALS = words("cfg cpu css ctl db dns fd fs gpu html http js rc sql ssh ssl std tcp tls url vm xml")
_STEMS = {letters: spelled(letters) for letters in _INITIALS} | table(
    """git ɡˈɪt, env ˈɛnv, lib lˈɪb, dir dˈɪɹ, grep ɡɹˈɛp, sys sˈɪs, proc pɹˈɑk, conf kˈɑnf, config kˈɑnfˌɪɡ, init ɪnˈɪt
    arg ˈɑɹɡ, buf bˈʌf, alloc ˈælˌɑk, addr ˈædəɹ, exec ɪɡzˈɛk, sync sˈɪŋk, repo ɹˈipO, regex ɹˈɛʤˌɛks, util jˈutˌɪl
    const kˈɑnst, struct stɹˈʌkt, func fˈʌŋk, auth ˈɔθ, kube kjˈub, json ʤˈAsᵊn, yaml jˈæmᵊl, java ʤˈɑvə
    redis ɹˈɛdɪs, passwd pˈæswˌɜɹd, mk mˈAk, etc ˈɛtsˌi, stat stˈæt, sudo sˈudˌu, cron kɹˈɑn"""
)
"""Clipped words and initials that programmers join to others."""
_SHORT_WORDS = words("my in up add app bin box dev dot err get key log map max min net out run set top web")


def split_and_say(word: str) -> str | None:
    if len(word) > _LONGEST:
        return None
    return _with_stems(word) or _with_letters(word)


def _with_stems(word: str) -> str | None:
    """One stem is enough to show what kind of word it is, and then short words and a lone letter may be parts too."""
    lower = word.lower()
    if not any(map(lower.__contains__, _STEMS)):
        return None
    readings = [parts for parts in _divided(lower, 3) if any(part in _STEMS or part[:-1] in _STEMS for part in parts)]
    for parts in sorted(readings, key=lambda parts: (len(parts), -min(map(len, parts)))):
        # A letter among three parts, or a last one that may be an ending, can be found in any word.
        if any(len(part) == 1 for part in parts):
            is_likely = word.islower() and len(parts) == 2 and len(word) > 3 and parts[1] not in tuple("aehiosuy")
        else:
            is_likely = (word.islower() or len(word) > 5) and (parts[-1] != "in" or parts[0] in _INITIALS)  # not bargin
        if is_likely:
            sounds = [stressed(_part(part) or "") for part in parts]
            has_letters = len(parts[-1]) == 1 or any(part in _INITIALS for part in parts)
            return stress_last(sounds) if has_letters else sounds[0] + demoted("".join(sounds[1:]))
    return None


def _divided(word: str, most: int) -> list[list[str]]:
    """The ways to cut it into at most so many known parts."""
    heads = [word[:cut] for cut in range(1, len(word)) if most > 1 and _part(word[:cut])]
    return [[word]] * bool(_part(word)) + [
        [head, *rest] for head in heads for rest in _divided(word[len(head) :], most - 1)
    ]


@functools.lru_cache(1024)
def _part(part: str) -> str | None:
    if len(part) == 1:
        return spelled(part)
    if part in _STEMS:
        return _STEMS[part]
    if len(part) > 3 and part[-1] == "s" and part[:-1] in _STEMS:
        return with_s(_STEMS[part[:-1]])
    return (dictionary().everyday(part) or _plural_of(part)) if len(part) > 3 or part in _SHORT_WORDS else None


def _with_letters(word: str) -> str | None:
    """A known word joined to letters that are said by name: ebook, Xcode, stdout, libc."""
    words, lower = dictionary(), word.lower()
    # Many names only seem to start so, and a capital I is hard to take for a prefix.
    if word[0] in "eEi" and len(word) > 4 and (rest := words.everyday(lower[1:].removesuffix("s"))):
        return spelled(word[0]) + demoted(stressed(look_up(words, lower[1:]) or rest))
    start = len(lower) - len(lower.lstrip(CONSONANTS))
    if lower[0] == "x" or not can_start_a_word(lower[:start]):
        find = words.exact if word.islower() else words.everyday
        for cut in range(1, min(start, len(word) - 3, 4) + 1):
            if can_start_a_word(lower[cut:start]) and (rest := find(lower[cut:]) or _plural_of(lower[cut:])):
                letters, rest = spelled(word[:cut]), stressed(rest)
                return letters + demoted(rest) if cut == 1 else demoted(letters) + rest
    end = len(lower.rstrip(CONSONANTS))
    if word.islower() and not can_end_a_word(word[end:]):
        for cut in range(len(word) - 1, max(end, 3) - 1, -1):
            if word[cut - 1] != "s" and (head := words.everyday(word[:cut])):
                return demoted(stressed(head)) + spelled(word[cut:])
    if re.fullmatch("[a-z]{6,}[lnr][cd]", word) and (head := words.everyday(word[:-1])):
        return demoted(stressed(head)) + spelled(word[-1])  # a daemon or a compiler: journald
    return None


def _plural_of(word: str) -> str | None:
    singular = dictionary().everyday(word[:-1]) if word.endswith("s") else None
    return singular and with_s(singular)
