"""The names of months and days, by every way of writing them, and how a date is said."""

from parrotlet.text.english.numbers import in_pairs, ordinal, pair
from parrotlet.text.english.rule import table, words

MONTHS = words("january february march april may june july august september october november december")
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
SHORT_MONTHS = {month[:3]: month for month in MONTHS if month != "may"} | {"sept": "september"}
SHORT_WEEKDAYS = {day[:3]: day for day in WEEKDAYS} | table("tues tuesday, weds wednesday, thur|thurs thursday")


def month_named(word: str) -> str | None:
    name = word.lower().removesuffix(".")
    return name if name in MONTHS else SHORT_MONTHS.get(name)


def is_calendar_name(word: str) -> bool:
    name = word.lower().rstrip(".,")
    return word[:1].isupper() and (name in WEEKDAYS or name in SHORT_WEEKDAYS or month_named(name) is not None)


def say_date(month: str, day: str = "", year: str = "", *, day_first: bool = False) -> str | None:
    """None if there is no such month or day. The month is a number or a name."""
    is_number = month.isdecimal() and len(month) <= 2 and 1 <= int(month) <= 12
    name = MONTHS[int(month) - 1] if is_number else month_named(month)
    if not name or not 1 <= int(day or 1) <= 31:
        return None
    name = name.title()  # or August could be taken for the adjective
    date = name if not day else f"the {ordinal(day)} of {name}" if day_first else f"{name} {ordinal(day)}"
    year = "2000" if year == "00" else year
    return f"{date} {pair(year) if len(year) == 2 else in_pairs(year)}" if year else date
