"""Versions, numbered sections and IP addresses: numbers joined by dots, where 3.10 is not 3.1."""

from parrotlet.text.english.numbers import cardinal, digits, in_pairs, pair
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, word_set

_VERSIONED = word_set(
    """version versions ver release build update patch firmware kernel section sections chapter clause figure fig table
    rule article paragraph exercise theorem lemma equation eq step § python java ruby perl php go rust node swift
    kotlin scala lua ios ipados macos android windows ubuntu debian linux django react angular numpy pytorch torch
    tensorflow cuda gcc postgres postgresql mysql kubernetes docker typescript x"""
)


def _say(version: str) -> str:
    return " point ".join(map(_part, version.split(".")))


def _part(part: str) -> str:
    if not part.isdecimal():
        return "x."
    if len(part) == 2:
        return pair(part)
    return cardinal(part) if len(part) == 3 and part[0] != "0" else in_pairs(part)


@rule(r"(\d{1,3}(?:\.\d{1,3}){3})(?::(\d{1,5}))?(?:/(\d\d?))?(?!\w|\.\d)", starts=DIGITS, needs=".")
def ip_address(found: Found) -> Reading:
    if found.comes_after(_VERSIONED):
        return None
    address = " dot ".join(cardinal(part) if len(part) == 2 else digits(part) for part in found[1].split("."))
    return address + f" colon {in_pairs(found[2])}" * bool(found[2]) + f" slash {cardinal(found[3])}" * bool(found[3])


@rule(r"[vV](\d{1,8}(?:\.(?:\d{1,8}|x\b)){1,5})", starts="vV", needs=".")
def with_v(found: Found) -> Reading:
    return ("v. " if found.comes_after({"version"}) else "version ") + _say(found[1])


@rule(r"\d{1,8}(?:\.(?:\d{1,8}(?!\d)|[x*](?!\w))){1,5}", starts=DIGITS, needs=".")
def dotted(found: Found) -> Reading:
    if found[0].count(".") > 1 or not found[0][-1].isdecimal():
        return _say(found[0])
    # "Python 3.11", and what is listed with it: "Python 3.9, 3.10 or 3.11".
    before = [word for word in found.before(6) if not word[:1].isdecimal() and word not in ("and", "or", "to", ">=")]
    is_cued = bool(before) and before[-1].rstrip("<>=~") in _VERSIONED and before[-1] != "x"
    is_measure = found.right[:1] in ("%", "°") or (
        before[-1:] in (["go"], ["build"], ["release"], ["step"])
        and found.previous.islower()
        and found.following.endswith("s")
    )
    return _say(found[0]) if is_cued and not is_measure and len(found[0].partition(".")[2]) <= 2 else None
