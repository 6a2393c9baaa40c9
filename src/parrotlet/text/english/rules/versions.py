"""Versions, numbered sections and IP addresses: numbers joined by dots, where 3.10 is not 3.1."""

from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.numbers import cardinal, digits, in_pairs, pair
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.normalisation import DIGITS

_VERSIONED = word_set(
    """version versions ver firmware kernel section sections chapter clause figure fig table rule article paragraph
    exercise theorem lemma equation eq § python java ruby perl php rust node node.js swift kotlin scala lua ios ipados
    macos android windows ubuntu debian linux django react angular numpy pytorch torch tensorflow cuda gcc postgres
    postgresql mysql kubernetes docker typescript minecraft os"""
)
_VERSIONED_OR_VERBS = word_set("release build update upgrade patch go step")
_JOINERS = word_set("and or to from >= ==")


def _say(version: str) -> str:
    return " point ".join(map(_part, version.split(".")))


def _part(part: str) -> str:
    if not part.isdecimal():
        return "x."
    if len(part) == 2:
        return pair(part)
    return cardinal(part) if len(part) == 3 and part[0] != "0" else in_pairs(part)


@rule(r"(\d{1,3}(?:\.\d{1,3}){3})(?::(\d{1,5}))?(?:/(\d\d?))?(?!\w|\.\d)", starts=DIGITS, cue=r"\d+\.\d+\.\d+\.")
def ip_address(found: Found) -> Reading:
    if found.comes_after(_VERSIONED):
        return None
    address = " dot ".join(cardinal(part) if len(part) == 2 else digits(part) for part in found[1].split("."))
    port = f" colon {in_pairs(found[2])}" if found[2] else ""
    return address + port + (f" slash {cardinal(found[3])}" if found[3] else "")


@rule(r"[vV](\d{1,8}(?:\.(?:\d{1,8}(?!\d)|x\b)){1,5})", starts="vV", cue=r".\d")
def with_v(found: Found) -> Reading:
    return ("v. " if found.comes_after({"version"}) else "version ") + _say(found[1])


@rule(r"\d{1,8}(?:\.(?:\d{1,8}(?!\d)|x\b|\*(?!\*))){1,5}", starts=DIGITS, cue=r"\d+\.[\dx*]")
def dotted(found: Found) -> Reading:
    if found[0].count(".") > 1 or not found[0][-1].isdecimal():
        return _say(found[0])
    # "Python 3.11", and what is listed with it: "Python 3.9, 3.10 or 3.11".
    names = [word.rstrip("<>=~") for word in found.before(6) if not word[:1].isdecimal() and word not in _JOINERS]
    name = names[-1] if names else ""
    is_cued = name in _VERSIONED or (name in _VERSIONED_OR_VERBS and not counts_things(found.right))
    is_decimal = found.right.startswith(("%", "°")) or len(found[0].partition(".")[2]) > 2
    return _say(found[0]) if is_cued and not is_decimal else None
