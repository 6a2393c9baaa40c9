"""Text whose kind the user has declared, as SSML's `say-as` does."""

from parrotlet.text import languages
from parrotlet.text.figures import date_fields
from parrotlet.text.mandarin.characters import is_han
from parrotlet.text.mandarin.rule import LETTER, Kind, Stretch
from parrotlet.text.mandarin.rules import scan
from parrotlet.text.mandarin.rules.codes import telephone
from parrotlet.text.mandarin.rules.dates import date
from parrotlet.text.mandarin.rules.numerals import NUMBER, digits, number
from parrotlet.text.mandarin.rules.symbols import NAMES
from parrotlet.text.mandarin.rules.times import TIME, clock, duration
from parrotlet.text.normalisation import compiled

_PATTERNS = {
    "digits": r"\d+(?:[-., ]\d+)*",
    "telephone": r"[+(]*\d(?:[-(). ]{0,2}\d)*",
    "time": TIME,
    "duration": r"\d{1,8}(?::\d\d?){1,2}(?!\d)",
    "fraction": r"(?:(\d{1,16})[+ ])?(\d{1,16})/(\d{1,16})(?!\d)",
}


def scan_as(text: str, kind: languages.Kind, order: str | None, *, after_di: bool) -> list[Stretch]:
    """The stretches of a text of this kind. What does not fit the kind is read as usual.

    `order` is that of the parts of a date or a duration. `after_di` tells that 第 is already written before an ordinal.
    """
    if kind == "characters":
        return [stretch for index in range(len(text)) for stretch in _character(text, index)]
    if kind == "unit":
        return scan(text, 0, len(text))
    if kind == "date":
        fields = date_fields(text, order or "")
        if fields and "".join(fields.values()).isdecimal():
            return [Stretch(0, len(text), Kind.EXPRESSION, date(*map(fields.get, "ymd")))]
        return scan(text, 0, len(text))
    pattern = _PATTERNS.get(kind, rf"(-?)({NUMBER})")
    stretches, position = [], 0
    for match in compiled(rf"(?<!\d){pattern}").finditer(text):
        if kind == "digits":
            spoken = " 点 ".join(map(digits, match[0].split(".")))
        elif kind == "telephone":
            spoken = telephone(match[0])
        elif kind == "time":
            spoken = clock(match)
        elif kind == "duration":
            spoken = duration(match[0].split(":"), from_hours=order == "hm")
        elif kind == "fraction":
            spoken = f"{number(match[1]) + ' 又 ' if match[1] else ''}{number(match[3])} 分之 {number(match[2])}"
        elif kind == "ordinal":
            spoken = "第" * (not after_di and not text.endswith("第", 0, match.start())) + number(match[2], liang=False)
        else:
            spoken = "负" * bool(match[1]) + number(match[2])
        stretches += [*scan(text, position, match.start()), Stretch(*match.span(), Kind.EXPRESSION, spoken)]
        position = match.end()
    return stretches + scan(text, position, len(text))


def _character(text: str, index: int) -> list[Stretch]:
    written, span = text[index], (index, index + 1)
    if written.isdecimal() or written in NAMES:
        return [Stretch(*span, Kind.EXPRESSION, NAMES.get(written) or digits(written))]
    if compiled(LETTER).match(written):
        return [Stretch(*span, Kind.LETTERS, written)]
    return [Stretch(*span, Kind.CHARACTERS)] if is_han(written) else scan(text, *span)
