"""Bringing the many ways to write a character down to one, while remembering where each came from."""

import functools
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
    "µ": "μ",
    "⋯": "…",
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
            if space >= 0 and text and _space_matters(text[-1], simplified, wrapped):
                text.append(" ")
                shown.append(" ")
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


def _space_matters(before: str, after: str, wrapped: bool) -> bool:
    """The spaces of "共 2 个" are only typography, and a wrapped line may end in the middle of a word."""
    if is_han(before) and is_han(after):
        return not wrapped
    return not is_han(before) and not is_han(after)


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
