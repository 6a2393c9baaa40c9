"""Whether a Markdown mark has its partner further on. Without one it is text, and hides nothing."""

import functools
import re
from bisect import bisect_left
from collections import defaultdict

from parrotlet.documents.cursor import Cursor

_LONGEST_SPAN = 5000  # characters between two marks in one paragraph
_REACH = 1_000_000
_NEVER = re.compile(r"(?!)")
# CommonMark takes any word for an address, and so hides "[Alice]: Yes."
_ADDRESS = (
    r"[a-z][a-z+.-]*:(?:/|\w*+[^\w\s]\w)\S*+|(?:\.{0,2}/|#(?!\d+\b)|www\.)\S*|(?=[^\s/]*+/)\S*(?:/|[.#][\w-]+)"
    r"|\S+\.(?:md|rst|txt|html?|pdf|png|jpe?g|gif|svg|py|com|org)(?:[#?]\S+)?"
)
DEFINITION = re.compile(rf"""(\[[^\]]+\]):\s*(?:<(?:[^>]*[/.#:]\w[^>]*)?>|{_ADDRESS})(?:\s+["'(].*["')])?\s*""")
# A closing mark in backticks, or with a sentence going on after it, is only named.
_PARTNER = re.compile(
    r"(?<!`)(-->|</[A-Za-z][\w.:-]*+)(?!>? [a-z])|(?:^|(?<=\r))[ \t>]{0,60}((\[[^\[\]]{1,999}\]):[^\r\n]{0,2000})",
    re.MULTILINE,
)
# A line end, and then a blank line, an item, a heading, a fence, a table's row or a rule.
_PARAGRAPH_END = r"(?:\n|\r(?=[^\n]))[ \t>]{0,60}(?:[\r\n|]|(?:[-*+]|\d{1,9}[.)]|#{1,6})\s|```|~~~|[-=*_]{3,30}[\r\n])"


def peek_in_paragraph(cursor: Cursor, closing: str, skip: int) -> str | None:
    """What is next, through the first match of the pattern `closing` after `skip`. None if the paragraph ends first."""
    found = cursor.search(_closing_or_paragraph_end(closing), _LONGEST_SPAN, skip)
    return found.string[: found.end()] if found and found[1] else None


@functools.lru_cache
def _closing_or_paragraph_end(closing: str) -> re.Pattern[str]:
    return re.compile(f"(?i)({closing})|{_PARAGRAPH_END}")


class Partners:
    """The ends of comments and elements, and the definitions of links and footnotes, anywhere in a document.

    To ask is to wait for the rest of a text that is still arriving, so only rare marks do.
    """

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        self._labels: set[str] = set()
        self._rescan_at = 0

    def define(self, label: str) -> None:
        self._labels.add(_normal(label))

    def is_defined(self, label: str) -> bool:
        """`label` has its brackets."""
        if _normal(label) not in self._labels:
            self._scan()
        return _normal(label) in self._labels

    def is_ahead(self, closing: str) -> bool:
        """`closing` is `-->` or like `</name`."""
        self._scan()
        places = self._places.get(closing, [])
        return bisect_left(places, self._cursor.position) < len(places)

    def _scan(self) -> None:
        if (start := self._cursor.position) < self._rescan_at:
            return
        self._places.clear()
        self._rescan_at = start + _REACH
        for found in _PARTNER.finditer(self._cursor.peek_through(_NEVER, 2 * _REACH)):
            if found[1]:
                self._places[found[1].lower()].append(start + found.start())
            elif found[3].startswith("[^") or DEFINITION.fullmatch(found[2]):
                self.define(found[3])


def _normal(label: str) -> str:
    return " ".join(label.casefold().split())
