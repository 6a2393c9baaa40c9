"""Plain text: paragraphs, scene breaks, and the headings and lists that people type without markup."""

import re
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.headings import CAPITALS, CHAPTER, NUMBERED, named_level
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.sentences import FIRST_WORDS, ORNAMENTS
from parrotlet.text.words import Gap

_LONGEST_HEADING = 80
_LONGEST_RULE = 1000
_SPACES = " \t\xa0\u3000"
_NOT_SPACE = re.compile(f"[^{_SPACES}]")
# No sentence can end before one of these, so looking that far ahead delays nothing.
_STOP_OR_END = re.compile(f"[.!?。！？{LINE_ENDS}]")
_LONE_NUMERALS = ("I", "V", "X", "I.", "V.", "X.")
_BULLETS = "-*+•◦▪‣●○■"


def script(cursor: Cursor) -> Iterator[Cue]:
    above = ""  # the start of the line before, if that is in the same paragraph
    above_start = 0
    above_is_first = above_is_item = False
    number = 0
    while first := cursor.peek():
        indent = first if first in _SPACES else ""
        if indent:
            while cursor.take_ready(_NOT_SPACE):
                pass
            first = cursor.peek()
        head = "" if first in LINE_ENDS else cursor.peek_through(_STOP_OR_END, _LONGEST_HEADING).rstrip(LINE_ENDS)
        if len(head) == _LONGEST_HEADING and not head.strip(ORNAMENTS):
            head = cursor.peek_line(_LONGEST_RULE)
        if not head.strip(ORNAMENTS) and len(head) < _LONGEST_RULE:
            if above_is_first and (level := _level_alone(above, underlined=head.startswith(("===", "---")))):
                yield Heading(level, above_start)
            yield Pause(Gap.SECTION if head and not above_is_first else Gap.PARAGRAPH)
            cursor.skip_line()
            above, above_is_first, above_is_item = "", False, False
            continue

        start = cursor.position
        level = named_level(head) if not above or above.endswith((".", "”", '"')) or first == "第" else None
        if not above and head in _LONE_NUMERALS and re.match(r"\S+(\r\n|\n){2}", cursor.peek(len(head) + 4)):
            level = NUMBERED  # with no blank line after it, it is a letter
        is_item = False
        if first == "#" and (hashes := re.match(r"#{1,6} (?![a-z])", head)):
            level = len(cursor.take(hashes.end()).text) - 1
        elif first in _BULLETS and (head[1:2].isspace() or not first.isascii()) and not _is_minus(head, above):
            is_item = True
            yield Pause(Gap.SENTENCE)
            cursor.take(1)
        elif first == ">" and (quote_marks := re.match(r"[> ]+(?![> =\d])", head)):
            cursor.take(quote_marks.end())
        elif first.isdecimal() and (item := _item_number(cursor, head)) and (not above or int(item) in (1, number + 1)):
            is_item, number = True, int(item)
            yield Pause(Gap.SENTENCE)
            yield cursor.take(len(item))
            yield Passage(", ", *cursor.take(1)[1:3])
        elif above and _starts_afresh(head, above, indent, above_is_first, above_is_item):
            yield Pause(Gap.SENTENCE)
        if level:
            yield Pause(Gap.SECTION)

        line = ""
        for passage in cursor.take_line():
            line += passage.text[: _LONGEST_HEADING + 1 - len(line)]
            yield passage
        line = line if len(line) > _LONGEST_HEADING else line.rstrip()
        if level and len(line) <= _LONGEST_HEADING:
            yield Pause(Gap.PARAGRAPH)
            yield Heading(level, start)
            above, above_is_first, above_is_item = "", False, False
        else:
            above_is_first, above_is_item = not above and not is_item, is_item
            above, above_start = line, start


def _level_alone(line: str, *, underlined: bool) -> int | None:
    """The level of a paragraph of one line, if it looks like a heading."""
    if len(line) > _LONGEST_HEADING:
        return None
    if underlined:
        return CHAPTER
    if re.fullmatch(r"(\d{1,3}|[IVXL]+)(\.?|\. [^a-z]+)", line):
        return NUMBERED
    return CAPITALS if line.isupper() and line.isascii() and line[0].isalpha() and line[-1].isalpha() else None


def _is_minus(head: str, above: str) -> bool:
    """Whether what looks like a bullet is a sign in a wrapped sum."""
    return head[0] in "-+*" and head[2:3].isdecimal() and above.rpartition(" ")[2].isdecimal()


def _item_number(cursor: Cursor, head: str) -> str | None:
    found = re.match(r"(\d{1,3})[.)、）]", head)
    if not found:
        return None
    following = cursor.peek(found.end() + 1)[found.end() :]
    return found[1] if following in (" ", "\t") or (following.isalpha() and not following.isascii()) else None


def _starts_afresh(head: str, above: str, indent: str, above_is_first: bool, above_is_item: bool) -> bool:
    """Whether the line above, though it has no stop, was a title or the last item of a list."""
    if indent == "\u3000":  # how a Chinese paragraph starts
        return True
    if not head[0].isupper():
        return False
    if above_is_item:
        return not indent and len(above) < 60
    if not above_is_first or len(above) > 50 or not above[-1].isalnum():
        return False
    word = head.split()[0]
    if word in FIRST_WORDS and word != "I":
        return True
    words = above.split()
    is_title = words[-1].capitalize() not in FIRST_WORDS and not any(len(each) > 3 and each.islower() for each in words)
    # Had the line been wrapped, it would have had room for this word.
    return is_title and not words[-1].islower() and len(head) > len(above) + len(word) + 10
