"""Text whose kind the user has named, as with SSML's `say-as`."""

import re
from collections.abc import Callable

from parrotlet.text.english.names import GREEK, UNITS, say_date, several
from parrotlet.text.english.numbers import DECIMAL, WHOLE, amount, counted, digits, in_pairs, ordinal
from parrotlet.text.english.rule import LETTER, spelled
from parrotlet.text.english.splitting import MARKS
from parrotlet.text.figures import date_fields, roman_value
from parrotlet.text.languages import Kind

_CHARACTERS = MARKS | GREEK | {",": "comma", ";": "semicolon", "!": "exclamation mark", "'": "apostrophe"}
_NUMBER = rf"(?:\d+[ -])?\d+[/⁄]\d+|{DECIMAL}"
_DURATIONS = {"h": "hour", "m": "minute", "s": "second"}


def say_as(kind: Kind, text: str, order: str, as_usual: Callable[[str], str]) -> str | None:
    """None if the text is not of that kind. `as_usual` reads whatever else it holds."""

    def numbers_by(pattern: str, say: Callable[[str], str]) -> str:
        pieces = re.split(f"({pattern})", text)
        spoken = [say(piece) if index % 2 else as_usual(piece) for index, piece in enumerate(pieces)]
        return " ".join(filter(None, spoken))

    match kind:
        case "characters":
            return " ".join(filter(None, map(_character, text)))
        case "digits":
            return numbers_by(r"\d+(?:\.\d+)*", lambda number: " point ".join(map(digits, number.split("."))))
        case "telephone":
            text = re.sub(r"(?i)(?<=\d) ?(?:x|ext\.?) ?(?=\d)", " extension ", text)
            return numbers_by(r"\.?\d+\.?", digits)
        case "cardinal" | "ordinal" if value := roman_value(text.upper()):
            return ordinal(value) if kind == "ordinal" else amount(str(value))
        case "cardinal" | "fraction":
            text = re.sub(r"(?<=\d) ?\+ ?(?=\d+[/⁄])", " ", text)
            return "minus " * bool(re.match(r"-\.?\d", text)) + numbers_by(_NUMBER, amount)
        case "ordinal":
            return numbers_by(rf"{WHOLE}(?i:st|nd|rd|th)?", lambda number: ordinal(number.lower().rstrip("stndrh")))
        case "date":
            return _date(text, order)
        case "time":
            return as_usual(_with_colon(text))
        case "duration":
            return _duration(text, order)
        case "unit":
            return as_usual(_with_plural(text))
    return None


def _character(character: str) -> str:
    if re.fullmatch(LETTER, character):
        return spelled(character)
    return digits(character) or _CHARACTERS.get(character, "")


def _date(text: str, order: str) -> str | None:
    if not (fields := date_fields(text, order)):
        return None
    day, month, year = (fields.get(field, "") for field in "dmy")
    if not month:
        return None if day and year else in_pairs(year) if year else f"the {ordinal(day)}"
    return say_date(month, day, year, day_first=next(iter(fields)) == "d")


def _with_colon(time: str) -> str:
    """1430 and 14.30 as 14:30, and 1'21" as minutes and seconds."""
    time = re.sub(r"""^(\d+)'(\d\d?)"$""", r"\1m\2s", time)
    return re.sub(r"^(\d\d?)[.h]?([0-5]\d)\b", r"\1:\2", time)


def _duration(text: str, order: str) -> str | None:
    fields = text.split(":")
    order = order or "hms"[: len(fields)]
    if not re.fullmatch(r"\d+(?::\d+)*(?:\.\d+)?", text) or len(order) != len(fields) or order not in "hms":
        return None
    parts = [counted(field, _DURATIONS[unit]) for field, unit in zip(fields, order, strict=True) if field.strip("0.")]
    *others, last = parts or [counted("0", _DURATIONS[order[-1]])]
    return " ".join([*others, "and", last]) if others else last


def _with_plural(measure: str) -> str:
    """10 foot as 10 feet. An abbreviation is left to the rules."""
    number, _, unit = measure.partition(" ")
    return f"{number} {several(unit)}" if number != "1" and unit in UNITS else measure
