"""Brings any Unicode to the few forms that rules know, and remembers where each character came from."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from parrotlet.text.english.names import GREEK, SIGNS
from parrotlet.text.words import Span

_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛ʼʻʹ´′", "'"),
    **dict.fromkeys("“”„‟«»‹›″「」『』", '"'),
    **dict.fromkeys("‐‑‒", "-"),
    **dict.fromkeys("―⸺⸻", "—"),
    **dict.fromkeys("º˚", "°"),
    **dict.fromkeys("•◦‣⁃▪●■", "•"),
    **dict.fromkeys("【〔⟨", "("),
    **dict.fromkeys("】〕⟩", ")"),
    **dict.fromkeys("™®℠", " "),
    "。": ". ",
    "、": ", ",
    "‽": "?",
    "\u20e3": ",",  # a keycap numbers an item
    "№": "No.",
    "∕": "/",
    "∶": ":",
    "∗": "*",
    "⋅": "·",
    "〜": "~",
    "∆": "Δ",
}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
_FIXED_SPACES = "\u00a0\u2007\u2009\u202f"
_BEYOND_ASCII = re.compile(r"[^ -~]")
_STARS = "★☆⭐"
_SEPARATOR = re.compile(r"[,'](?<=\d.)\d")
_FOREIGN_NUMBER = (
    r"(?<![\w.,'^])(?:\d{1,3}(?:'\d{3})++(?:,\d\d?)?|0,\d++|\d{1,3}(?:\.\d{3})++,\d++|\d++,\d\d?)(?![,.]?\d)"
)
_BEFORE_A_LIST = (
    r"(?i)\b(?:page|line|step|row|column|chapter|verse|item|figure|fig|table|ref|no|pp|core|gpu|cpu)s?\.? $"
)
_UNUSUAL = re.compile(r"[^ -~]+ *|  +")


class Folded(NamedTuple):
    """Text of Latin letters, ASCII digits, punctuation and known signs, with single spaces."""

    text: str
    starts: Sequence[int]
    """Where the source of each character starts."""
    ends: Sequence[int]
    unspeakable: list[Span]
    """Stretches of the source that were replaced by U+FFFD."""


def fold(source: str) -> Folded:
    if (text := _one_for_one(source)) is not None:
        return Folded(_with_usual_separators(text), range(len(text)), range(1, len(text) + 1), [])
    folding = _Folding(source)
    done = 0
    for run in _UNUSUAL.finditer(source):
        folding.copy(done, run.start())
        for index in range(*run.span()):
            folding.convert(index)
        done = run.end()
    folding.copy(done, len(source))
    text = _with_usual_separators("".join(folding.characters))
    return Folded(text, folding.starts, folding.ends, folding.unspeakable)


def _with_usual_separators(text: str) -> str:
    """Numbers as other countries write them: 0,5 and 1.234,56 and 1'000."""
    return (
        re.sub(_FOREIGN_NUMBER, _usual_number, text)
        if ("," in text or "'" in text) and _SEPARATOR.search(text)
        else text
    )


def _usual_number(number: re.Match[str]) -> str:
    if "'" in number[0]:
        return number[0].translate({ord("'"): ",", ord(","): "."})
    left, right = number.string[max(0, number.start() - 12) : number.start()], number.string[number.end() :][:8]
    is_point = left.endswith(("(", "[", "{")) and right.startswith((")", "]", "}"))
    is_list = re.search(_BEFORE_A_LIST, left) or re.match(r"-[A-Za-z]|,? (?:and|or|&) \d++(?!,\d)|, \d++(?!,\d)", right)
    return number[0] if is_point or is_list else number[0].translate({ord("."): ",", ord(","): "."})


def _one_for_one(source: str) -> str | None:
    """Most text needs no more than its quotes straightened, and then nothing moves."""
    if "  " in source or not source.isprintable():
        return None
    for character in () if source.isascii() else set(_BEYOND_ASCII.findall(source)):
        form = _form(character)
        if not form or len(form) > 1 or form == " " or form in GREEK or character in _SUPERSCRIPTS:
            return None
        source = source.replace(character, form)
    return source


class _Folding:
    def __init__(self, source: str) -> None:
        self.source = source
        self.characters: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.unspeakable: list[Span] = []

    def copy(self, start: int, end: int) -> None:
        if self.source.startswith(" ", start, end) and self.characters[-1:] == [" "]:
            start += 1
        self.characters += self.source[start:end]
        self.starts += range(start, end)
        self.ends += range(start + 1, end + 1)

    def convert(self, index: int) -> None:
        character = self.source[index]
        form = _form(character)
        last = self.characters[-1] if self.characters else " "
        continues_unspeakable = bool(self.unspeakable) and self.unspeakable[-1][1] == index
        if character in _STARS and self._in_rating(index):
            form = "☆" if character == "☆" and not last.isdecimal() else "★"
        elif form is None or (form in GREEK and self._in_greek_text(index)) or (continues_unspeakable and not form):
            self.unspeakable.append((self.unspeakable.pop()[0] if continues_unspeakable else index, index + 1))
            form = "" if continues_unspeakable else " \ufffd "
        elif not form and last.isalpha() and unicodedata.combining(character):
            accented = unicodedata.normalize("NFC", last + character)[0]
            self.characters[-1] = accented if _form(accented) == accented else last
            self.ends[-1] = index + 1
        elif character in _SUPERSCRIPTS and (index == 0 or self.source[index - 1] not in _SUPERSCRIPTS):
            form = "^" + form
        elif last.isdecimal() and self._groups_thousands(index):
            form = ","
        for part in form:
            if part != " " or last != " ":
                self.characters.append(part)
                self.starts.append(index)
                self.ends.append(index + 1)
            last = part

    def _in_greek_text(self, index: int) -> bool:
        """One or two Greek letters are a formula's (μΩ), unless a longer word stands next to them."""
        return re.search("[Ͱ-Ͽἀ-῿]{3}", self.source[max(0, index - 5) : index + 6]) is not None

    def _in_rating(self, index: int) -> bool:
        """A star after a number, or in a row of them. One alone is an emoji."""
        left, right = "".join(self.characters[-2:]), self.source[index + 1 : index + 12]
        return bool(re.search(r"(?:\d[ -]?|[★☆])$", left) or re.match(rf"\ufe0f?(?:[{_STARS}]|\s*\d\.\d)", right))

    def _groups_thousands(self, index: int) -> bool:
        return self.source[index] in _FIXED_SPACES and bool(re.match(r"\d{3}\b", self.source[index + 1 : index + 5]))


@functools.lru_cache(maxsize=4096)
def _form(character: str) -> str | None:
    """What stands for a character: nothing if it is invisible or an accent, and None if it cannot be spoken."""
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    if " " <= character <= "~" or character in SIGNS or character in GREEK or character in "…⁄":
        return character
    if character.isspace():
        return " "
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me", "Mc"):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    compatible = unicodedata.normalize("NFKC", character)
    if compatible != character:
        forms = [_form(part) for part in compatible]
        form = "".join(part or "" for part in forms)
        if None in forms or (character.isalnum() and not any(map(str.isalnum, form))):
            return None
        # A fraction or a circled number must not run into the digits next to it.
        apart = category == "No" and not unicodedata.name(character).startswith(("SUPER", "SUB"))
        return f" {form} " if apart else form
    is_latin = category[0] == "L" and unicodedata.name(character, "").startswith("LATIN")
    return character if is_latin or category[0] == "P" else None
