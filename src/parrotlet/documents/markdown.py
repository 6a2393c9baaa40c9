"""Markdown's blocks, a line at a time. What is inside a line is in `markdown_inline`.

A CommonMark parser needs a block's end to know its start, and keeps no offsets inside a line. A language model's reply
must be spoken before its paragraph is finished, and a listener needs the marks gone, not matched, so this decides each
mark from what is near it. The tests compare its words with markdown-it's.
"""

import re
from collections.abc import Generator, Iterator

from parrotlet.documents.cursor import LINE_END, LINE_ENDS, Cursor
from parrotlet.documents.html import Page
from parrotlet.documents.lines import Paragraph, peek_head
from parrotlet.documents.markdown_inline import Inline
from parrotlet.text.script import Cue, Heading
from parrotlet.text.words import Gap

_LONGEST_HEAD = 1000
_LONGEST_FRONT_MATTER = 20_000
_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext", "markdown", "md")

# A line's head is the marks at its start and one character more.
_AFTER_MARKS = re.compile(r"[^ \t>#*+\-=_`~|:.)\d]")
_QUOTES = re.compile(r"(?:[ \t]*>(?!=)[ ]?)*")
_RULE = re.compile(r"([-*_])(?:[ \t]*\1){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")
_FENCE = re.compile(r"`{3,}|~{3,}")
_HASHES = re.compile(r"#{1,6}(?:[ \t]+|$)")
_ITEM = re.compile(r"(?:[-*+]|(\d{1,9})[.)])(?:[ \t]+|$)")
_DEFINITION = re.compile(r"""\[[^\]]+\]:\s*(?:<[^>]*>|[^\s/.#:]*+[/.#:]\S*+)(?:\s+["'(].*["')])?\s*""")
_LABEL = re.compile(r"\[(?:\^[^\]\s]+\]:|[ xX]\](?![(\[]))")


def script(cursor: Cursor) -> Iterator[Cue]:
    _skip_front_matter(cursor)
    blocks = _Blocks(cursor)
    while cursor.peek():
        yield from blocks.line()
    yield from blocks.page.finish(cursor)


def _skip_front_matter(cursor: Cursor) -> None:
    if not (cursor.sees("---") or cursor.sees("+++")):
        return
    text = ""
    while len(more := cursor.peek_through(LINE_END, _LONGEST_FRONT_MATTER, len(text))) > len(text):
        line, first, text = more[len(text) :].rstrip(), not text, more
        if first and len(line) == 3:
            continue
        if line in (text[:3], "...") and re.search("[:=]", text):
            cursor.take(len(text))
        if line and not re.match(r"""[\w"'.-]+\s*[:=]|[\s#\[\]]|- """, line):
            return


class _Blocks:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.page = Page()
        self.inline = Inline(cursor, self.page)
        self.paragraph_start: int | None = None
        self.in_table = False
        self.paragraph = Paragraph()
        self.item_indent = 0
        """Where the text of the last list item began, or 0 outside a list."""
        self.numbers: dict[int, tuple[int, int]] = {}
        """For each indent of the list, the last item's number as written and as shown."""

    def line(self) -> Iterator[Cue]:
        cursor, page = self.cursor, self.page
        above = cursor.line_above()
        prefix, indent, head = self._head()
        is_all_marks = not _AFTER_MARKS.match(head[-1:]) and prefix + len(head) < _LONGEST_HEAD
        if head and indent >= self.item_indent + 4 and self.paragraph_start is None and not head.startswith("<"):
            if not page.block:
                yield from page.open_block()
            yield from self._block_line(prefix)
            return
        if page.block:
            if not head:
                yield from self._block_line(prefix)
                return
            yield from page.close_block()

        cursor.take(prefix)
        if is_all_marks and (yield from self._marks_alone(head.rstrip())):
            cursor.skip_line()
            return
        if head.startswith("[") and self._is_definition():
            cursor.skip_line()
            return
        if not indent and self.paragraph_start is None and not _ITEM.match(head):
            self.item_indent, self.numbers = 0, {}

        while (item := _ITEM.match(head)) and self._may_start_item(item[1]):
            yield from self._item(item, indent)
            prefix, _, head = self._head()
            cursor.take(prefix)
            indent = self.item_indent
        if (fence := _FENCE.match(head)) and "`" not in cursor.peek_line(_LONGEST_HEAD)[fence.end() :]:
            yield from self._fenced(fence[0])
        elif hashes := _HASHES.match(head):
            level, start = hashes[0].count("#"), cursor.take(hashes.end()).start
            yield from self._end_paragraph(Gap.SECTION if level <= 2 else Gap.PARAGRAPH)
            yield from self.inline.line(is_heading=True)
            yield from self._end_paragraph(Gap.PARAGRAPH)
            yield Heading(level, start)
        else:
            yield from self._paragraph_line(head, above)

    def _head(self) -> tuple[int, int, str]:
        """The length of a line's quote marks and indent, the width of that indent, and the head after them."""
        head = self.cursor.peek_through(_AFTER_MARKS, _LONGEST_HEAD).rstrip(LINE_ENDS)
        quotes = _QUOTES.match(head)
        assert quotes
        rest = head[quotes.end() :].lstrip(" \t")
        prefix = len(head) - len(rest)
        return prefix, len(head[quotes.end() : prefix].expandtabs(4)), rest

    def _marks_alone(self, marks: str) -> Generator[Cue, None, bool]:
        """Act on a line that may be blank, an underline or a rule. False if it is none of them."""
        start = self.paragraph_start
        if not marks:
            yield from self._end_paragraph(Gap.PARAGRAPH)
        elif start is not None and not self.item_indent and len(set(marks)) == 1 and marks[:2] in ("==", "--"):
            yield from self._end_paragraph(Gap.PARAGRAPH)
            yield Heading(1 if marks[0] == "=" else 2, start)
        elif _RULE.fullmatch(marks):
            yield from self._end_paragraph(Gap.SECTION)
        elif _TABLE_RULE.fullmatch(marks):
            yield from self.page.pause(Gap.SENTENCE)
            self.in_table = True
        else:
            return False
        return True

    def _is_definition(self) -> bool:
        label = self.cursor.peek_through(re.compile(f"[\\]{LINE_ENDS}]"), _LONGEST_HEAD)
        if label.startswith("[^") or not label.endswith("]") or not self.cursor.peek(len(label) + 1).endswith(":"):
            return False
        return bool(_DEFINITION.fullmatch(self.cursor.peek_line(10 * _LONGEST_HEAD)))

    def _may_start_item(self, number: str | None) -> bool:
        """A wrapped line may start with a number that ends a sentence."""
        return number in (None, "1") or self.paragraph_start is None or bool(self.item_indent)

    def _item(self, item: re.Match[str], indent: int) -> Iterator[Cue]:
        yield from self._end_paragraph(Gap.SENTENCE)
        start = self.cursor.take(item.end()).start
        self.item_indent = min(indent + item.end(), _LONGEST_HEAD)
        self.numbers = {outer: numbers for outer, numbers in self.numbers.items() if outer <= indent}
        if item[1]:
            written = int(item[1])
            last_written, last_shown = self.numbers.get(indent, (None, 0))
            shown = last_shown + 1 if written == last_written else written  # "1." may stand for every number
            self.numbers[indent] = written, shown
            yield from self.page.item_number(shown, start, start + len(item[1]))

    def _fenced(self, fence: str) -> Iterator[Cue]:
        language = self.cursor.peek_line(_LONGEST_HEAD)[len(fence) :].strip().lower()
        self.cursor.skip_line()
        yield from self.page.open_block(is_code=language not in _PROSE_FENCES)
        while self.cursor.peek():
            prefix, _, head = self._head()
            if head.startswith(fence) and not head.strip(fence[0] + " \t"):
                self.cursor.skip_line()
                break
            yield from self._block_line(prefix)
        yield from self.page.close_block()
        self.paragraph_start = None

    def _block_line(self, prefix: int) -> Iterator[Cue]:
        self.cursor.take(prefix)
        for passage in self.cursor.take_line():
            yield from self.page.text(passage)

    def _paragraph_line(self, head: str, above: str) -> Iterator[Cue]:
        cursor = self.cursor
        if head.startswith("["):
            text = cursor.peek_through(re.compile(f"[\\]{LINE_ENDS}]"), 100)
            if label := _LABEL.match(cursor.peek(len(text) + 1)):  # of a footnote, or a box to tick
                cursor.take(label.end())
                if label[0].endswith(":"):
                    yield from self._end_paragraph(Gap.PARAGRAPH)
                    self.item_indent = 4
        is_row = self.in_table or head.startswith("|")
        if is_row:
            yield from self.page.pause(Gap.SENTENCE)
        if self.paragraph_start is None:
            self.paragraph_start, self.paragraph = cursor.position, Paragraph()
        elif (start := peek_head(cursor)) and (gap := self.paragraph.gap_between(above, start)):
            yield from self.page.pause(gap)
        yield from self.inline.line(is_row=is_row)
        if is_row:
            yield from self.page.pause(Gap.SENTENCE)

    def _end_paragraph(self, gap: Gap) -> Iterator[Cue]:
        self.paragraph_start, self.in_table = None, False
        self.inline.forget_emphasis()
        yield from self.page.pause(gap)
