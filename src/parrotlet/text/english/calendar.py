"""The names of months and days, by every way of writing them."""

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
