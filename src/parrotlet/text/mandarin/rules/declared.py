"""Text whose kind the user has declared, as SSML's `say-as` does."""

import itertools

from parrotlet.text import languages
from parrotlet.text.mandarin.characters import is_han
from parrotlet.text.mandarin.rules import scan
from parrotlet.text.mandarin.rules.codes import telephone
from parrotlet.text.mandarin.rules.dates import date
from parrotlet.text.mandarin.rules.numerals import NUMBER, digits, number
from parrotlet.text.mandarin.rules.pieces import LETTER, Kind, Piece, compiled
from parrotlet.text.mandarin.rules.symbols import NAMES
from parrotlet.text.mandarin.rules.times import TIME, clock


def scan_as(text: str, kind: languages.Kind, order: str | None, *, after_di: bool) -> list[Piece]:
    """The pieces of a text of this kind. What does not fit the kind is read as usual.

    `order` is that of a date's parts. `after_di` tells that 第 is already written before an ordinal.
    """
    if kind == "characters":
        return [piece for index in range(len(text)) for piece in _character(text, index)]
    if kind == "date" and (spoken := _date(text, order)):
        return [Piece(0, len(text), Kind.EXPRESSION, spoken)]
    pattern = {"digits": r"\d+(?:[-., ]\d+)*", "telephone": r"[+(]*\d(?:[-(). ]{0,2}\d)*", "time": TIME}.get(
        kind, rf"(-?)({NUMBER})"
    )
    pieces, position = [], 0
    for match in () if kind == "date" else compiled(rf"(?<!\d){pattern}").finditer(text):
        if kind == "digits":
            spoken = " 点 ".join(map(digits, match[0].split(".")))
        elif kind == "telephone":
            spoken = telephone(match[0])
        elif kind == "time":
            spoken = clock(match)
        elif kind == "ordinal":
            spoken = "第" * (not after_di and not text.endswith("第", 0, match.start())) + number(match[2], liang=False)
        else:
            spoken = "负" * bool(match[1]) + number(match[2])
        pieces += [*scan(text, position, match.start()), Piece(*match.span(), Kind.EXPRESSION, spoken)]
        position = match.end()
    return pieces + scan(text, position, len(text))


def _character(text: str, index: int) -> list[Piece]:
    written, span = text[index], (index, index + 1)
    if written.isdecimal() or written in NAMES:
        return [Piece(*span, Kind.EXPRESSION, NAMES.get(written) or digits(written))]
    if compiled(LETTER).match(written):
        return [Piece(*span, Kind.LETTERS, written)]
    return [Piece(*span, Kind.CHARACTERS)] if is_han(written) else scan(text, *span)


def _date(text: str, order: str | None) -> str | None:
    if not compiled(r"\d{1,8}(?:[-/. ]\d{1,4}){0,2}").fullmatch(text):
        return None
    fields = compiled(r"\d+").findall(text)
    if not order:
        order = (
            "ymd"
            if len(fields[0]) > 2
            else "mdy"
            if len(fields) == 3 and len(fields[2]) == 4
            else "ymd"[-len(fields) :]
        )
    order = order.lower()
    if len(fields) == 1 and len(text) > 4:  # 20240305
        ends = [0]
        for part in order:
            ends.append(ends[-1] + (4 if part == "y" else 2))
        fields = [text[start:end] for start, end in itertools.pairwise(ends) if text[start:end]]
    parts = dict(zip(order, fields, strict=False))
    valid = 1 <= int(parts.get("m", 1)) <= 12 and 1 <= int(parts.get("d", 1)) <= 31
    if not valid or not set(parts) <= set("ymd") or "".join(parts.values()) != "".join(filter(str.isdecimal, text)):
        return None
    return date(parts.get("y"), parts.get("m"), parts.get("d"))
