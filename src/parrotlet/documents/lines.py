"""Telling a line end that the writer meant from one that only wraps a sentence, in plain text and Markdown alike."""

import re
import unicodedata

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.text.han import is_han
from parrotlet.text.sentences import FIRST_WORDS
from parrotlet.text.words import Gap

LONGEST_HEAD = 80

# No sentence can end before one of these, so looking that far ahead delays nothing.
_STOP_OR_END = re.compile(f"[.!?。！？{LINE_ENDS}]")
_MARK_OR_END = re.compile(f"[.!?。！？,;:—，；：{LINE_ENDS}]")
_LABEL = r"[A-Z][\w'-]*(?: [\w'()-]+){0,2}[*_]*:(?!\w|/)|[^\W\d]{2,6}[*_]*："
_SHORT_LINE = 50  # prose is hardly ever wrapped as narrowly
_SHORT_CHINESE_LINE = 16
_LONGEST_CHINESE_VERSE = 7
_LONGEST_ITEM_WORDS = 4


def peek_head(cursor: Cursor) -> str:
    """The start of a line, up to and with its first stop."""
    return cursor.peek_through(_MARK_OR_END if cursor.is_urgent else _STOP_OR_END, LONGEST_HEAD).rstrip(LINE_ENDS)


def quote_marks(head: str, cursor: Cursor, most: int = LONGEST_HEAD) -> str:
    """The marks that quote a line, with the space after each. In ">65" it is a sign, unless a quotation goes on."""
    if ">" not in head:
        return ""
    sign = "=" if re.match(r">+[^\W\d]", cursor.line_above()) else r"=|[$£€¥+−-]?\.?\d"
    found = re.match(rf"(?:[ \t]*>(?!{sign}) ?){{0,{most}}}", head)
    return found[0] if found else ""


class Paragraph:
    """Judges the line ends inside one paragraph, in order."""

    def __init__(self) -> None:
        self.lines = 1
        self._is_list = False

    def gap_between(self, above: str, head: str) -> Gap | None:
        """The pause between a line and the one that starts with `head`, or None if they run on."""
        self.lines += 1
        if _opens_entry(above, head):
            return Gap.SENTENCE
        above, head = above.strip("*_> "), head.lstrip("*_")
        is_item = self._is_list and len(above.split()) <= _LONGEST_ITEM_WORDS
        self._is_list = is_item or above.endswith((":", "："))
        is_labelled = re.match(_LABEL, head)
        if is_labelled and re.match(_LABEL, above):
            return Gap.SENTENCE
        if not head or not above[-1:].isalnum():
            return None
        words = above.split()
        is_unfinished = words[-1].capitalize() in FIRST_WORDS and words[-1] not in ("you", "it", "soon", "there")
        is_chinese = is_han(above[-1]) or is_han(head[0])
        if is_unfinished or len(above) > (_SHORT_CHINESE_LINE if is_chinese else _SHORT_LINE):
            return None
        if is_labelled:
            return Gap.SENTENCE
        if is_chinese:
            is_verse = len(above) == len(head) <= _LONGEST_CHINESE_VERSE and (above + head).isalnum()
            return Gap.CLAUSE if is_item or is_verse else None
        if _starts_afresh(words, head):
            return Gap.SENTENCE if self.lines == 2 else Gap.CLAUSE
        return Gap.CLAUSE if is_item else None


def _opens_entry(above: str, head: str) -> bool:
    """A line under a pictured bullet or a keycap, or one marked like the line above: "**Name**", "[10:32]", "b)"."""
    is_picture = unicodedata.category(head[0]) == "So" and head[0] not in "°©®™"
    if is_picture or head[0] in "•‣" or "\u20e3" in head[:3]:
        return True
    if above[:2] == head[:2] == "**" or (above[:1] == head[0] == "[" and (above[1:2] + head[1:2]).isdecimal()):
        return True
    if not {".", ")"}.intersection(head[1:5]):
        return False
    earlier, item = (re.match(r"\(?([A-Za-z]|[IVX]{2,4})[.)](?!\S)", line) for line in (above, head))
    return bool(earlier and item and (len(earlier[1] + item[1]) > 2 or ord(item[1]) == ord(earlier[1]) + 1))


def _starts_afresh(above: list[str], head: str) -> bool:
    """Whether a short line with no stop was a title, a line of verse or a part of an address."""
    first = head.split()[0] if head.strip() else ""
    if first in FIRST_WORDS and first != "I":
        return True
    if not (first[:1].isupper() or first.isdecimal()) or above[-1].islower():
        return False
    if not any(word.islower() for word in above) and not head.endswith((".", "!", "?")):
        return True
    # Had the line been wrapped, it would have had room for this word.
    has_room = len(head) > len(" ".join(above)) + len(first) + 10
    return has_room and not any(len(word) > 3 and word.islower() for word in above)
