"""Dates. Days are ordinals, and a date in figures has its month first unless that cannot be."""

from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.names import MONTHS, is_calendar_name, month_named, say_date
from parrotlet.text.english.numbers import in_pairs, ordinal
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.normalisation import CAPITALS, DIGITS

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_END = r"(?![\w%°]|[.,:/]\d)"
_BEFORE_A_DATE = word_set("on due until till since dated date deadline expires effective starting born thru")
_OCCASIONS = word_set("birthday anniversary wedding deadline date today tomorrow exam party appointment")
_EXPIRY = word_set("expires exp expiry expiration")
_ALSO_VERBS = ("may", "march", "mar")
_LISTING = word_set("and or to through &")


@rule(
    r"([12]\d{3})([-/.])(\d\d?|[A-Za-z]{3})\2(\d\d?)(?:(T)(?=\d\d:)|(?!\w|[-/.]\d))", starts="12", cue=r"\d{4}[-/.]\w"
)
def year_first(found: Found) -> Reading:
    date = say_date(found[3], found[4], found[1])
    return date and date + " at" * bool(found[5])


@rule(
    r"(\d\d?)([-/.])(\d\d?|[A-Za-z]{3,9})\2([12]\d{3}|\d\d)(?!\w|[/.]\d|-\d++(?!/))",
    starts=DIGITS,
    cue=r"\d+[-/.]\w+[-/.]\d",
)
def year_last(found: Found) -> Reading:
    first, separator, second, year = found[1], found[2], found[3], found[4]
    is_padded = len(first) == len(second) == 2 and min(first, second) < "10"
    is_version_or_score = len(year) == 2 and second.isdecimal() and (separator == "." or not is_padded)
    if is_version_or_score and separator != "/" and not found.comes_after(_BEFORE_A_DATE):
        return None
    month_first = second.isdecimal() and say_date(first, second, year)
    return month_first or say_date(second, first, year, day_first=True)


@rule(rf"([A-Z][A-Za-z]{{2,8}})-({_DAY})(?:-(\d{{4}}))?{_END}", starts=CAPITALS, needs="-", cue=r"\w+-\d")
def hyphenated(found: Found) -> Reading:
    """Jan-15-2020, but not "21 March-15 April"."""
    return None if month_named(found.following) else say_date(found[1], found[2], found[3])


@rule(rf"(\d\d?)/(?:(\d\d?)|((?:19|20)\d\d)){_END}", starts=DIGITS, needs="/")
def two_parts(found: Found) -> Reading:
    """12/25 and 03/2024, where they are not fractions."""
    if found.comes_after(_EXPIRY, within=2) and int(found[2] or 0) > 20:
        return say_date(found[1], year=f"20{found[2]}")
    is_padded = found[1].startswith("0") or found[2].startswith("0")
    is_named = found.comes_after({"is", "was"}) and found.comes_after(_OCCASIONS, within=2)
    is_timed = found.right_is(r",? (?:at |@ ?)?\d\d?(?::\d\d| ?[ap]\.?m\b)")
    is_cued = is_named or is_timed or found.comes_after(_BEFORE_A_DATE) or is_calendar_name(found.previous)
    is_deadline = found.comes_after({"by", "from", "before", "after"}) and int(found[2] or 0) > 12
    ends_a_range = found.left_is(r"\d/\d\d? ?(?:[-–]|to|through) ?") and int(found[2] or 0) > 8
    is_date = is_padded or is_cued or is_deadline or ends_a_range or found[3]
    return say_date(found[1], found[2], found[3]) if is_date and found.following != "of" else None


@rule(r"(?:([1-4])Q|([12])H)(\d\d| ?20\d\d)\b", starts="1234", cue=r"\d[QH]")
def part_of_year(found: Found) -> Reading:
    """3Q22 and 1H2023, in accounts."""
    part = f"{ordinal(found[1])} quarter" if found[1] else f"{ordinal(found[2])} half"
    return "the " * (not found.comes_after({"the"})) + f"{part} of {in_pairs(found[3].strip())}"


@rule(rf"({_DAY})(st|nd|rd|th)?(?: ?[-–] ?({_DAY})(?:st|nd|rd|th)?)?{_END}", starts=DIGITS)
def day(found: Found) -> Reading:
    """A day, or a range of days, next to the name of a month."""
    days = ordinal(found[1]) + (f" to {ordinal(found[3])}" if found[3] else "")
    if _precedes_month(found):
        return "the " * (not found.comes_after({"the"})) + days + " of" * (found.following != "of")
    return days if _follows_month(found) else None


def _precedes_month(found: Found) -> bool:
    if found.following == "of":
        return bool(found[2]) and found.comes_before(MONTHS, within=2)  # not "week 2 of March"
    if not month_named(found.following) or (found.following in _ALSO_VERBS and not found.right_is(r" \w+ \d{4}")):
        return False
    return not found.right_is(rf" \w+\.? {_DAY}{_END}")  # or the month has a day of its own


def _follows_month(found: Found) -> bool:
    before = found.left.replace("–", " ").replace("-", " ").split()
    # Look past the earlier days of "June 5, 6 or 7".
    if len(before) > 2 and before[-1] in _LISTING and before[-2][0].isdecimal():
        before.pop()
        while before and before[-1][0].isdecimal() and len(before[-1].rstrip(",stndrh")) <= 2:
            before.pop()
    *_, earlier, month = ["", "", *before]
    month = month.lstrip("(\"'")
    if not month_named(month) or (month.endswith(".") and month[:-1].lower() in MONTHS):
        return False
    if month in _ALSO_VERBS and not found[2] and not found.right_is(r",? \d{4}"):
        return False
    return not (earlier.lower() in ("in", "last", "during") and counts_things(found.right))  # "In May 20 people left"
