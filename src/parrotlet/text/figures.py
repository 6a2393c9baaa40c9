"""What written numbers mean, whichever language they are then said in."""

import re

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def roman_value(numeral: str) -> int | None:
    """None unless it is a well-formed numeral in capitals."""
    if not re.fullmatch("(?=.)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})", numeral):
        return None
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def date_fields(text: str, order: str) -> dict[str, str] | None:
    """The parts of a date, under "y", "m" and "d", given an `order` such as "dmy", "dd/mm/yyyy" or none.

    None if it is no date. The month may be a name.
    """
    values, order = re.split("[-/., ]+", text), "".join(dict.fromkeys(filter(str.isalpha, order.lower())))
    if text.isdecimal() and (len(text) > 4 or len(order) > 1):  # 20240305
        order = order or "ymd"
        cut = re.fullmatch("".join("(....|..)" if field == "y" else "(..)" for field in order), text)
        values = list(cut.groups()) if cut else []
    elif not order:
        starts_with_year = values[0].isdecimal() and len(values[0]) > 2
        order = "ymd"[: len(values)] if starts_with_year else "my" if len(values) == 2 < len(values[1]) else "mdy"
        order = "d" if len(values) == 1 and not starts_with_year else order[: len(values)]
    if len(values) != len(order) or len(set(order) & set("ymd")) != len(order) or not all(values):
        return None
    fields = dict(zip(order, values, strict=True))
    day, month, year = (fields.get(field, "1") for field in "dmy")
    is_month = month.isalpha() or re.fullmatch("0?[1-9]|1[0-2]", month)
    return fields if is_month and re.fullmatch(r"(0?[1-9]|[12]\d|3[01])/\d{1,4}", f"{day}/{year}") else None
