"""Tags, their nesting, and character references, as HTML, Markdown and SSML share them.

The standard library's HTML parser gives no offsets for attributes or references, and is quadratic on unclosed tags.
"""

import functools
import html
import html.entities
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
_BRACKET = re.compile("[<>]")
_WELL_FORMED = re.compile(
    r"""</?[^\s/>]++(?:[\s/]*+[^\s"'<>=/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'>]++))?+)*+[\s/]*+>"""
)
_UNFINISHED = re.compile(r"""<\w+(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))+|</\w+""")
_END_TAG = re.compile("""(?:[^<"]*|[^"']*)</""")

# From the HTML standard's rules for building a tree.
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "header hgroup hr li main menu nav ol p pre search section summary table ul".split()
).union(HEADINGS)
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())
_SCOPES = ("table", "td", "th", "caption", "template", "object", "foreignobject")
_TABLE_PARTS = ("td", "th", "caption", "tr", "tbody", "thead", "tfoot")
_STRUCTURE = BLOCKS.union(_SCOPES, _TABLE_PARTS, ["button"])
_IMPLIED_ENDS = {  # for a start tag, the elements that it ends, and those that shield them
    **dict.fromkeys(("td", "th"), (_TABLE_PARTS[:3], ("table",))),
    **dict.fromkeys(("tbody", "thead", "tfoot"), (_TABLE_PARTS, ("table",))),
    **dict.fromkeys(("dt", "dd"), (("dt", "dd"), ("dl", *_SCOPES))),
    **dict.fromkeys(("rb", "rt", "rp"), (("rb", "rt", "rp"), ("ruby",))),
    **dict.fromkeys(("option", "optgroup"), (("option",), ("select",))),
    "tr": (_TABLE_PARTS[:4], ("table",)),
    "li": (("li",), ("ul", "ol", "menu", *_SCOPES)),
    "button": (("button",), _SCOPES),
}


class Tag(NamedTuple):
    name: str
    """In small letters, as are the names of the attributes."""
    attributes: dict[str, str]
    written: Passage
    closes: bool
    empty: bool

    @property
    def start(self) -> int:
        return self.written.start

    @property
    def end(self) -> int:
        return self.written.end

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def source_of(self, attribute: str) -> Passage:
        """A value as it is written, with its references. The attribute's prefix does not count."""
        for found in _ATTRIBUTE.finditer(self.written.text, 1):
            if found[1].lower().rpartition(":")[2] == attribute and found.lastindex != 1:
                left, right = found.span(found.lastindex or 0)
                return Passage(self.written.text[left:right], self.start + left, self.start + right)
        return Passage("", self.start, self.start)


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


def peek_html_tag(cursor: Cursor) -> str | None:
    """As `peek_tag`, but a tag that lacks a quote or its `>` ends early. A browser would lose the text after it."""
    short = cursor.peek_through(_BRACKET, LONGEST_TAG, 1)
    if _WELL_FORMED.fullmatch(short):
        return short
    whole = peek_tag(cursor)
    if whole and _WELL_FORMED.fullmatch(whole) and not (short[-1] == ">" and _END_TAG.match(whole, len(short))):
        return whole
    if short[-1] == ">":
        return short
    unfinished = None if whole else _UNFINISHED.match(cursor.peek(len(short) + 500))
    return unfinished[0] if unfinished else whole


def parse_tag(written: Passage) -> Tag:
    text = written.text
    name, attributes = (_parse_short if len(text) < 100 else _parse)(text)
    return Tag(name, attributes, written, text[1] == "/", text.endswith("/>"))


def _parse(text: str) -> tuple[str, dict[str, str]]:
    name = _NAME.match(text)
    assert name
    found = reversed(_ATTRIBUTE.findall(text, name.end()))  # the first of two counts
    return name[1].lower(), {
        key.lower(): html.unescape(double or single or bare) for key, double, single, bare in found
    }


_parse_short = functools.lru_cache(1000)(_parse)


class OpenElements:
    """Where elements end, by a browser's main rules. Old pages leave thousands open, so no step walks through them."""

    def __init__(self) -> None:
        self.tags: list[Tag] = []
        self.depths: defaultdict[str, list[int]] = defaultdict(list)
        """Of the open elements with each name. Under "*" are all that an inline element cannot reach out of."""

    def push(self, tag: Tag) -> None:
        if tag.name in _STRUCTURE:
            self.depths["*"].append(len(self.tags))
        self.depths[tag.name].append(len(self.tags))
        self.tags.append(tag)

    def pop(self) -> Tag:
        tag = self.tags.pop()
        if tag.name in _STRUCTURE:
            self.depths["*"].pop()
        self.depths[tag.name].pop()
        return tag

    def is_open(self, *names: str) -> bool:
        return any(map(self.depths.get, names))

    def kept_by(self, tag: Tag) -> int:
        """How many of the open elements stay open at a tag."""
        name, count = tag.name, len(self.tags)
        if not count or name in ("html", "body"):
            return count
        if tag.closes:
            if name == "table" or name in _TABLE_PARTS:
                return self._outside([name], ["table"] * (name != "table"))
            is_inline = name not in _STRUCTURE and name not in _FORMATTING
            return self._outside(HEADINGS if name in HEADINGS else [name], ["*"] if is_inline else _SCOPES)
        if name in _IMPLIED_ENDS:
            count = self._outside(*_IMPLIED_ENDS[name])
        elif name == "a":
            count = self._outside(["a"], ["*"])
        elif name in HEADINGS and self.tags[-1].name in HEADINGS:
            count -= 1
        return min(count, self._outside(["p"], ("button", *_SCOPES))) if name in BLOCKS else count

    def _outside(self, names: Iterable[str], shields: Iterable[str]) -> int:
        if not any(map(self.depths.get, names)):
            return len(self.tags)
        depths = [found[-1] for name in names if (found := self.depths.get(name))]
        shield = max([found[-1] for name in shields if (found := self.depths.get(name))], default=0)
        return min([depth for depth in depths if depth >= shield], default=len(self.tags))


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
