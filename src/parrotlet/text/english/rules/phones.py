"""Telephone numbers, and other digits in groups: cards, social security numbers, ISBNs."""

import re

from parrotlet.text.english.numbers import digits
from parrotlet.text.english.rule import DIGITS, Found, Reading, Said, rule, word_set

_CALLS = word_set("call calls called calling dial dialed phone tel telephone fax text number mobile cell reach contact")
_END = r"(?![\w%]|[.,]\d)"


def _in_groups(found: Found) -> list[Said]:
    """Digit by digit, with a pause after each group."""
    parts = []
    for group in re.finditer(r"\+?\d{1,8}|[A-Z]+", found[0]):
        spoken = "plus " * group[0].startswith("+") + (digits(group[0]) or group[0])
        if group[0] in ("800", "900") and len(parts) < 2:
            spoken = f"{digits(group[0][0])} hundred"
        start = found.match.start()
        parts.append(Said(start + group.start(), start + group.end(), spoken, pause="," * (len(group[0]) > 1)))
    parts[-1].pause = ""
    return parts


@rule(
    rf"(?:\+?1[ .-]?)?(?:\(\d{{3}}\)[ -]?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}(?:-\d{{1,4}})?{_END}", starts=DIGITS + "+("
)
def north_american(found: Found) -> Reading:
    return _in_groups(found)


@rule(r"1-8\d\d(?:-[A-Z\d]{1,8}){1,4}\b", starts="1", needs="-")
def with_letters(found: Found) -> Reading:
    """1-800-FLOWERS."""
    return _in_groups(found)


@rule(rf"(?:\+\d{{1,15}}|\(?0\d{{1,4}}\)?)(?:[ .-]?\(\d{{1,4}}\) ?\d{{1,8}}|[ .-]\d{{1,8}}){{0,6}}{_END}", starts="+0(")
def international(found: Found) -> Reading:
    return _in_groups(found) if sum(map(str.isdecimal, found[0])) >= 9 else None


@rule(rf"(\d{{3}})-(\d{{4}}){_END}", starts=DIGITS, needs="-")
def local(found: Found) -> Reading:
    is_round = found[1].endswith("0") and found[2].endswith("0") and int(found[2]) <= 10 * int(found[1])
    is_range = is_round or found.comes_after({"pages", "pp", "from", "years", "lines"})
    return None if is_range and not found.comes_after(_CALLS, within=3) else _in_groups(found)


@rule(rf"(?:\d++(?:-\d++){{2,}}(?:-X)?|\d{{5}}-\d{{4}}){_END}", starts=DIGITS, needs="-")
def hyphenated(found: Found) -> Reading:
    """A formation or a record (4-4-2) has short groups, and is read as numbers."""
    return _in_groups(found) if re.search(r"\d{3}|\b0\d", found[0]) else None


@rule(rf"\d{{4}}(?: \d{{4}}){{3}}{_END}", starts="3456")
def card(found: Found) -> Reading:
    return _in_groups(found)
