"""Plain text: paragraphs, scene breaks, and the headings and lists that people type without markup."""

import re
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.headings import CAPITALS, CHAPTER, NUMBERED, named_level
from parrotlet.documents.lines import LONGEST_HEAD, Paragraph, peek_head, quote_marks
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.sentences import ORNAMENTS
from parrotlet.text.words import Gap

_LONGEST_RULE = 1000
_SPACES = " \t\xa0\u3000"
_NOT_SPACE = re.compile(f"[^{_SPACES}]")
_LONE_NUMERALS = ("I", "V", "X", "I.", "V.", "X.")
_BULLETS = "-*+•◦▪‣●○■"


def script(cursor: Cursor) -> Iterator[Cue]:
    above = ""  # the line before, if that is in the same paragraph
    above_start = number = 0
    above_is_first = above_is_item = False
    paragraph = Paragraph()
    while first := (yield from cursor.wait()):
        indent = first if first in _SPACES else ""
        if indent:
            while (yield from cursor.wait()) and (spaces := cursor.take_ready(_NOT_SPACE)):
                if above:  # a word may run across them: "$3 million"
                    yield spaces
            first = cursor.peek()
        if first == ">" and (marks := quote_marks(head := peek_head(cursor), cursor)) and not _is_sign(head, above):
            cursor.take(len(marks))
            first = yield from cursor.wait()
        head = "" if first in LINE_ENDS else peek_head(cursor)
        if len(head) == LONGEST_HEAD and not head.strip(ORNAMENTS):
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
        elif first.isdecimal() and (item := _item_number(cursor, head)) and (not above or int(item) in (1, number + 1)):
            is_item, number = True, int(item)
            yield Pause(Gap.SENTENCE)
            yield cursor.take(len(item))
            mark = cursor.take(1)
            yield mark if mark.text == "、" else Passage(", ", mark.start, mark.end)  # it tells the language
        elif indent == "\u3000" or (above_is_item and first.isupper() and not indent and len(above) < 60):
            yield Pause(Gap.SENTENCE)  # how a Chinese paragraph starts, or a list ends
        elif above and (gap := paragraph.gap_between(above, head)):
            yield Pause(gap)
        if level:
            yield Pause(Gap.SECTION)

        if first == "|" or ("\t" in head and re.search(r"\w\t+\S", head)):
            yield from _row(cursor)
        else:
            yield from cursor.read_line()
        line = cursor.line_above()
        if level and len(line) <= LONGEST_HEAD:
            yield Pause(Gap.PARAGRAPH)
            yield Heading(level, start)
            above, above_is_first, above_is_item = "", False, False
        else:
            paragraph = paragraph if above else Paragraph()
            above_is_first, above_is_item = not above and not is_item, is_item
            above, above_start = line, start


def _row(cursor: Cursor) -> Iterator[Cue]:
    """A line of a table, drawn with bars or pasted from a spreadsheet. A bar is read as a comma."""
    yield Pause(Gap.SENTENCE)
    for cue in cursor.read_line():
        yield cue._replace(text=cue.text.replace("\t", "|")) if isinstance(cue, Passage) else cue
    yield Pause(Gap.SENTENCE)


def _level_alone(line: str, *, underlined: bool) -> int | None:
    """The level of a paragraph of one line, if it looks like a heading."""
    if len(line) > LONGEST_HEAD:
        return None
    if underlined:
        return CHAPTER
    if re.fullmatch(r"(\d{1,3}|[IVXL]+)(\.?|\. [^a-z]+)", line):
        return NUMBERED
    return CAPITALS if line.isupper() and line.isascii() and line[0].isalpha() and line[-1].isalpha() else None


def _is_minus(head: str, above: str) -> bool:
    """Whether what looks like a bullet is a sign in a wrapped sum."""
    return head[0] in "-+*" and head[2:3].isdecimal() and above.rpartition(" ")[2].isdecimal()


def _is_sign(head: str, above: str) -> bool:
    """Whether what looks like a quote mark is the sign of a wrapped comparison."""
    return bool(re.match(r"> \d", head) and re.search(r"(?:\b(?:[a-z]|is|are|if|of)|^[^>].{50,}\w)$", above))


def _item_number(cursor: Cursor, head: str) -> str | None:
    found = re.match(r"(\d{1,3})[.)、）]", head)
    if not found:
        return None
    following = cursor.peek(found.end() + 1)[found.end() :]
    return found[1] if following in (" ", "\t") or (following.isalpha() and not following.isascii()) else None
