"""Tags and character references, as HTML, Markdown and SSML share them.

The standard library's HTML parser gives no offsets for attributes or references, and is quadratic on unclosed tags.
"""

import html
import html.entities
import re
from collections.abc import Iterator
from typing import NamedTuple

from parrotlet.documents.cursor import Cursor
from parrotlet.text.script import Passage

LONGEST_TAG = 50_000_000
"""In characters. An image may be written out inside its tag."""
_MOST_QUOTES = 200

_TAG_MARK = re.compile("[<>\"']")
_QUOTES = {quote: re.compile(quote) for quote in "\"'"}
_NAME = re.compile(r"</?([^\s/>]*)")
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
_AFTER_REFERENCE = re.compile(r"[^#0-9A-Za-z]")


class Tag(NamedTuple):
    name: str
    """In small letters, as are the names of the attributes."""
    attributes: dict[str, Passage]
    """Values as written, with their references."""
    start: int
    end: int
    closes: bool
    empty: bool

    def get(self, attribute: str) -> str:
        return html.unescape(self.attributes[attribute].text) if attribute in self.attributes else ""


def peek_tag(cursor: Cursor, limit: int = LONGEST_TAG) -> str | None:
    """The whole of the tag that opens at the cursor, or None if it never ends."""
    text = "<"
    for _ in range(_MOST_QUOTES):
        seen = len(text)
        text = cursor.peek_through(_TAG_MARK, limit, seen)
        if len(text) == seen or text[-1] not in ">\"'":
            break
        if text[-1] == ">":
            return text
        if text[-20:-1].rstrip().endswith("="):
            text = cursor.peek_through(_QUOTES[text[-1]], limit, len(text))
    return None


def parse_tag(written: Passage) -> Tag:
    text, start = written.text, written.start
    name = _NAME.match(text)
    assert name
    attributes = {}
    for found in _ATTRIBUTE.finditer(text, name.end()):
        left, right = found.span(found.lastindex or 0)
        value = text[left:right] if found.lastindex != 1 else ""
        attributes[found[1].lower()] = Passage(value, start + left, start + left + len(value))
    return Tag(name[1].lower(), attributes, start, written.end, text[1] == "/", text[-2] == "/")


def peek_reference(cursor: Cursor) -> str:
    """The `&amp;` or `&#38;` at the cursor, or just its `&` if it is not of that form."""
    text = cursor.peek_through(_AFTER_REFERENCE, 34, 1)
    return text if text.endswith(";") else "&"


def take_reference(cursor: Cursor) -> Passage:
    """The character for the reference at the cursor. The oldest, such as `&nbsp`, need no semicolon in HTML."""
    text = cursor.peek_through(_AFTER_REFERENCE, 34, 1)
    if not text.endswith(";") and text[-1] != "=":  # as in an address: "?a=1&copy=2"
        text = "&" + _AFTER_REFERENCE.sub("", text[1:])
    # `unescape` would find "&not" in "&notes;".
    if text[1:] not in html.entities.html5 and not re.fullmatch(r"&#(?:\d+|[xX][\da-fA-F]+);?", text):
        return cursor.take(1)
    _, start, end, _, _ = cursor.take(len(text))
    return Passage(html.unescape(text), start, end)


def unescaped(value: Passage) -> Iterator[Passage]:
    cursor = Cursor(value.text, value.start)
    while cursor.peek():
        yield cursor.take_ready(re.compile("&")) or take_reference(cursor)
