"""Bringing the many ways to write a character down to one, while remembering where each came from."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from parrotlet.text.mandarin import dictionary

# The Chinese comma stays apart from the one that groups digits.
_FORMS = {
    "，": "，",
    "−": "-",
    "‐": "-",
    "‑": "-",
    "〜": "~",
    "∼": "~",
    "∶": ":",
    "⁄": "/",
    "º": "°",
    "˚": "°",
    "・": "·",
    "‧": "·",
    "✕": "×",
    "╳": "×",
    "µ": "μ",
    "⋯": "…",
    "⁻": "⁻",
    "\u20e3": "、",  # a keycap numbers an item
}
_REPEAT = "々"


class Folded(NamedTuple):
    text: str
    """In simplified characters and half-width forms, with no spaces but those that mean something."""
    shown: str
    """The same, with traditional characters as written."""
    positions: Sequence[int]
    """Where each character stands in the source."""


def is_han(character: str) -> bool:
    """Whether it is a Chinese character that has a reading."""
    return bool(character) and dictionary.character(character) is not None


def fold(source: str) -> Folded:
    forms = list(map(_forms, source))
    plain, simple = map("".join, zip(*forms, strict=True)) if forms else ("", "")
    if len(plain) == len(source) and not any(mark in plain for mark in (" ", _REPEAT, "○")):  # nothing moves
        return Folded(simple, plain, range(len(source)))
    text: list[str] = []
    shown: list[str] = []
    positions: list[int] = []
    space, wrapped = -1, False
    for position, (form, simplified) in enumerate(forms):
        if form == " ":
            space, wrapped = position, wrapped or source[position] in "\r\n"
        elif form:
            if (
                space >= 0
                and text
                and (joint := _joint(text[-1], simplified, source[position : position + 4], wrapped))
            ):
                text.append(joint)
                shown.append(joint)
                positions.append(space)
            if form in (_REPEAT, "○") and text and is_han(text[-1]):
                form, simplified = (shown[-1], text[-1]) if form == _REPEAT else _circle(text[-1])
            text.append(simplified)
            shown.append(form)
            positions.append(position)
            space, wrapped = -1, False
    return Folded("".join(text), "".join(shown), positions)


def _circle(previous: str) -> tuple[str, str]:
    """A circle is often typed for the zero in 二○○八."""
    return ("〇", "〇") if previous in "〇一二三四五六七八九" else ("○", "○")


def _joint(before: str, after: str, following: str, wrapped: bool) -> str:
    """What a space stands for. Those of "共 2 个" are only typography, and a line may be wrapped inside a word."""
    if not is_han(before):
        return "" if is_han(after) else " "
    if after.isdecimal() and before != "第" and re.match(r"\d\d?[、.．][^\d\s]", following):  # the next item of a list
        return "，"
    return " " if is_han(after) and not wrapped else ""


@functools.lru_cache(maxsize=1 << 14)
def _forms(written: str) -> tuple[str, str]:
    """The plain and the simplified form: one character each, or none for an invisible one."""
    category = unicodedata.category(written)
    if written.isspace():
        return " ", " "
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(written, ""):
        return "", ""
    plain = str(unicodedata.digit(written)) if category == "Nd" else unicodedata.normalize("NFKC", written)
    if len(plain) > 1 or category in ("No", "Nl") or written in _FORMS:
        plain = written
    plain = _FORMS.get(plain, plain)
    entry = dictionary.character(plain)
    return plain, entry.simplified if entry and entry.simplified else plain
