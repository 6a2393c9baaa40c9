"""Dates. Days are ordinals, and a date in figures has its month first unless that cannot be."""

import re

from parrotlet.text.english.calendar import MONTHS, is_calendar_name, month_named
from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.numbers import in_pairs, ordinal, pair
from parrotlet.text.english.rule import CAPITALS, DIGITS, Found, Reading, rule, word_set

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_END = r"(?![\w%°]|[.,:/]\d)"
_BEFORE_A_DATE = word_set("on due until till since dated date deadline expires effective starting born thru")
_ALSO_VERBS = ("may", "march", "mar")


def say_date(month: str, day: str = "", year: str = "", *, day_first: bool = False) -> str | None:
    """None if there is no such month or day. The month is a number or a name."""
    name = MONTHS[int(month) - 1] if month.isdecimal() and 1 <= int(month) <= 12 else month_named(month)
    if not name or not 1 <= int(day or 1) <= 31:
        return None
    date = name if not day else f"the {ordinal(day)} of {name}" if day_first else f"{name} {ordinal(day)}"
    return f"{date} {pair(year) if len(year) == 2 else in_pairs(year)}" if year else date


@rule(r"([12]\d{3})([-/.])(\d\d?|[A-Za-z]{3})\2(\d\d?)(?:(T)(?=\d\d:)|(?!\w|[-/.]\d))", starts="12", needs="-/.")
def year_first(found: Found) -> Reading:
    date = say_date(found[3], found[4], found[1])
    return date and date + " at" * bool(found[5])


@rule(r"(\d\d?)([-/.])(\d\d?|[A-Za-z]{3,9})\2([12]\d{3}|\d\d)(?!\w|[/.]\d|-\d++(?!/))", starts=DIGITS, needs="-/.")
def year_last(found: Found) -> Reading:
    first, separator, second, year = found.match.groups()
    is_padded = len(first) == len(second) == 2 and (first < "10" or second < "10")
    if len(year) == 2 and separator != "/" and second.isdecimal() and not found.comes_after(_BEFORE_A_DATE):
        if separator == "." or not is_padded:
            return None  # a version, or a score
    month_first = second.isdecimal() and say_date(first, second, year)
    return month_first or say_date(second, first, year, day_first=True)


@rule(rf"([A-Z][A-Za-z]{{2,8}})-({_DAY})(?:-(\d{{4}}))?{_END}", starts=CAPITALS, needs="-")
def hyphenated(found: Found) -> Reading:
    """Jan-15-2020."""
    return say_date(found[1], found[2], found[3])


@rule(rf"(\d\d?)/(?:(\d\d?)|((?:19|20)\d\d)){_END}", starts=DIGITS, needs="/")
def two_parts(found: Found) -> Reading:
    """12/25 and 03/2024, where they are not fractions."""
    is_padded = found[1].startswith("0") or found[2].startswith("0")
    if found.comes_after({"expires", "exp", "expiry", "expiration"}, within=2) and int(found[2] or 0) > 20:
        return say_date(found[1], year=found[2])
    is_cued = found.comes_after(_BEFORE_A_DATE) or is_calendar_name(found.previous)
    ends_a_range = found.last is not None and found.last.kind == "ranges" and "/" in found.left[-5:]
    if found[0] in ("9/11", "24/7") or found.following == "of":
        return None
    return say_date(found[1], found[2], found[3]) if is_padded or is_cued or ends_a_range or found[3] else None


@rule(rf"({_DAY})(st|nd|rd|th)?(?: ?[-–] ?({_DAY})(?:st|nd|rd|th)?)?{_END}", starts=DIGITS)
def day(found: Found) -> Reading:
    """A day, or a range of days, next to the name of a month."""
    days = ordinal(found[1]) + (f" to {ordinal(found[3])}" if found[3] else "")
    if _follows_month(found):
        return days
    has_of = found.following == "of"
    month = found.right.split()[1].rstrip(".,;:!?)") if has_of and found.after(2)[1:] else found.following
    if not month_named(month) or (month in _ALSO_VERBS and not found.right[len(month) + 2 :][:4].isdecimal()):
        return None
    if has_of and not found[2]:
        return None  # "week 2 of March"
    if re.match(rf" \w+\.? {_DAY}{_END}", found.right):
        return None  # the month has its own day: "at 5 May 12"
    return "the " * (not found.comes_after({"the"})) + days + " of" * (not has_of)


def _follows_month(found: Found) -> bool:
    before = found.left.split()
    # "June 5 and 6", "June 5, 6 or 7"
    while before and before[-1] in ("and", "or", "to", "through", "&") and before[-2:-1] and before[-2][0].isdecimal():
        before.pop()
        while before and before[-1][0].isdecimal() and len(before[-1].rstrip(",stndrh")) <= 2:
            before.pop()
    if not before or not found.left.endswith(" "):
        return False
    month = before[-1].lstrip("(\"'").rpartition("–")[2].rpartition("-")[2]
    has_year = found.right.lstrip(", ")[:4].isdecimal()
    if not month_named(month) or (month in _ALSO_VERBS and not has_year and not found[2]):
        return False
    ends_sentence = month.endswith(".") and month.lower()[:-1] in MONTHS
    is_count = counts_things(found) and [word.lower() for word in before[-2:-1]] in (["in"], ["last"], ["during"])
    return not ends_sentence and not is_count
