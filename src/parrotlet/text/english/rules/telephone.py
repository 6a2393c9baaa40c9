"""Telephone numbers, and other digits in groups: cards, social security numbers, ISBNs."""

import re

from parrotlet.text.english.numbers import digits
from parrotlet.text.english.rule import Found, Reading, Said, rule, word_set
from parrotlet.text.normalisation import DIGITS

_CALLS = word_set("call calls called calling dial dialed phone tel telephone fax text number mobile cell reach contact")
_BEFORE_A_RANGE = word_set("pages pp from between years lines about")
_END = r"(?![\w%]|[.,]\d)"


def _in_groups(found: Found) -> list[Said]:
    """Digit by digit, with a pause after each group."""
    parts: list[Said] = []
    for group in re.finditer(r"\+?\d{1,8}|[A-Z]+", found[0]):
        spoken = "plus " * group[0].startswith("+") + (digits(group[0]) or group[0])
        if group[0] in ("800", "900") and len(parts) < 2:
            spoken = f"{digits(group[0][0])} hundred"
        parts.append(Said(found.start + group.start(), found.start + group.end(), spoken, "," * (len(group[0]) > 1)))
    parts[-1].pause = ""
    return parts


@rule(
    rf"(?:\+?1[ .-]?)?(?:\(\d{{3}}\)[ -]?|\d{{3}}[ ./-])\d{{3}}[ .-]\d{{4}}(?:-\d{{1,4}})?{_END}",
    starts=DIGITS + "+(",
    cue=r"[-+()./ \d]{12}",
)
def north_american(found: Found) -> Reading:
    return _in_groups(found)


@rule(r"1-8\d\d(?:-[A-Z\d]{1,8}){1,4}\b", starts="1", needs="-")
def with_letters(found: Found) -> Reading:
    """1-800-FLOWERS."""
    return _in_groups(found)


@rule(
    rf"(?:\+\d{{1,15}}|\(?0\d{{1,4}}\)?)(?:[ .-]?\(\d{{1,4}}\) ?\d{{1,8}}|[ .-]\d{{1,8}}){{0,6}}{_END}",
    starts="+0(",
    cue=r"[-+(). \d]{10}",
)
def international(found: Found) -> Reading:
    is_decimal = found[0].startswith("0.") or found[0].count(".") == 1
    return _in_groups(found) if sum(map(str.isdecimal, found[0])) >= 9 and not is_decimal else None


@rule(rf"(\d{{3}})([- ])(\d{{4}}){_END}", starts=DIGITS, cue=r"\d{3}[- ]\d{4}")
def local(found: Found) -> Reading:
    is_round = found[1].endswith("0") and found[3].endswith("0") and int(found[3]) <= 10 * int(found[1])
    is_doubtful = is_round or found[2] == " " or found.comes_after(_BEFORE_A_RANGE)
    return None if is_doubtful and not found.comes_after(_CALLS, within=3) else _in_groups(found)


@rule(
    rf"(?:\d++(?:-\d++){{2,}}(?:-X)?|\d{{5}}-\d{{3}}[1-9]|(?<=[A-Z]{{2}} )\d{{5}}-\d{{4}}){_END}",
    starts=DIGITS,
    cue=r"\d+-\d+-\d|\d{5}-",
)
def hyphenated(found: Found) -> Reading:
    """A formation or a record (4-4-2) has short groups, and is read as numbers."""
    return _in_groups(found) if re.search(r"\d{3}|\b0\d", found[0]) else None


@rule(rf"\d{{4}}(?: \d{{4}}){{3}}{_END}", starts="13456", cue=r"[ \d]{19}")
def card(found: Found) -> Reading:
    return _in_groups(found)


@rule(r"x ?(\d{1,5})\b", starts="x")
def extension(found: Found) -> Reading:
    return f"extension {digits(found[1])}" if found.follows_rule("telephone") else None
