"""Raised and marginal text in HTML: exponents, fractions, cents, note markers and line numbers.

In each function, `before` is the last few characters that were read.
"""

import html
import re

from parrotlet.documents.cursor import Cursor
from parrotlet.text.script import Cue, Passage

_SUPERSCRIPTS = str.maketrans("0123456789-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻ⁿ")
_FRACTION = re.compile(r"\s?(\d+)\s?(?:</\w+>)+\s*(?:<\w[^<>]*>)?([/⁄∕])(?:</\w+>)?\s*((?:<\w[^<>]*>\s?)*)(\d+)")
_LENGTH = r"(?:met[er]{2}|inche?|f[eo]{2}t|mile|yard|米)s?$"


def sees_fraction(cursor: Cursor, before: str) -> bool:
    """Whether the element that has just opened is a numerator."""
    if not re.match(r"\s?\d", cursor.peek(2)):
        return False
    found = _FRACTION.match(html.unescape(cursor.peek(150)))
    if not found:
        return False
    numerator, slash, tags, denominator = found.groups()
    return slash != "/" or "sub" in tags.lower() or (int(numerator) < int(denominator) and not before[-1:].isalpha())


def sees_line_number(cursor: Cursor, before: str) -> bool:
    """Whether a multiple of five touches a line's last word. The style sheet that moves it aside may not be at hand."""
    is_after_word = re.search(r"[a-z]{3}[.,;!?—]?[”’]?$", before)
    return bool(is_after_word and re.match(r"\d*[05]</\w+>\s*<(?:br|/(?:div|p|span)>)", cursor.peek(40)))


def is_raised_note(text: str, before: str) -> bool:
    """Whether raised text is a footnote's marker or an editor's remark, and not an exponent or the end of "1st"."""
    if re.fullmatch(r"(?s)\[.+\]|\(.*[^\W\d]{3}.*\)|:\s*(?:pp?\.\s*)?\d[\d, –-]*", text):
        return True
    if re.fullmatch(r"\d[\d, –-]*|[a-c]", text):
        is_after_prose = re.search(r"(?:[^\W\d]{4}|[.,;:!?”’。，；])$", before)
        return bool(is_after_prose) and not re.search(_LENGTH, before)
    return bool(before.strip() and re.search(r"[^\W\d]{3}(?:\s+\w|\?)", text))


def as_read(cues: list[Cue], text: str, before: str, position: int) -> list[Cue]:
    """The cues of raised `text` that is no note: the cents of a price, an exponent, a word or the end of one."""
    if re.fullmatch(r"\d\d", text) and re.search(r"[$£€¥][\d,]+$", before):
        return [Passage(".", position, position), *cues]
    if text == "n" or not any(map(str.isalpha, text)):
        return [
            cue._replace(text=cue.text.translate(_SUPERSCRIPTS)) if isinstance(cue, Passage) else cue for cue in cues
        ]
    return [Passage(" ", position, position), *cues] if len(text) > 3 else cues
