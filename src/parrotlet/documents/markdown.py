"""Markdown's blocks, a line at a time. What is inside a line is in `markdown_inline`.

A CommonMark parser needs a block's end to know its start, and keeps no offsets inside a line. A language model's reply
must be spoken before its paragraph is finished, and a listener needs the marks gone, not matched, so this decides each
mark from what is near it. The tests compare its words with markdown-it's.
"""

import re
from collections.abc import Generator, Iterator

from parrotlet.documents.cursor import LINE_END, LINE_ENDS, Cursor
from parrotlet.documents.html import Page
from parrotlet.documents.lines import Paragraph, peek_head, quote_marks
from parrotlet.documents.lookahead import DEFINITION, Partners
from parrotlet.documents.markdown_inline import Inline
from parrotlet.text.script import Cue, Heading
from parrotlet.text.words import Gap, Skipped

_LONGEST_HEAD = 1000
_LONGEST_FRONT_MATTER = 20_000
_DEEPEST_LIST = 100
_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext", "markdown", "md")

# A line's head is the marks at its start and one character more.
_AFTER_MARKS = re.compile(r"[^ \t>#*+\-=_`~|:.)\d$]")
_RULE = re.compile(r"([-*_])(?:[ \t]*\1){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")
_FENCE = re.compile(r"`{3,}|~{3,}")
_HASHES = re.compile(r"#{1,6}(?:[ \t]+|$)")
_ITEM = re.compile(r"(?:[-*+]|(\d{1,9})[.)])(?:[ \t]+|$)")
_FIELD = re.compile(r"""["']?([\w.-]+)["']?\s*(?::(?!\S)|=)""")
# Fields that only a page's metadata has, and fields that a list between two rules may have too.
_METADATA = re.compile(r"title|authors?|layout|slug|permalink|draft|lang|marp|aliases|sidebar_\w+")
_MAYBE_METADATA = re.compile(r"date|description|tags|categor(y|ies)|language|keywords|license|id|[a-z]+[_A-Z]\w+")
_LANGUAGE = re.compile(r"""(?m)^lang(?:uage)?\s*[:=] *["']?([A-Za-z]{2,3}(?:[-_]\w+)*)\b""")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]:")


def script(cursor: Cursor) -> Iterator[Cue]:
    front_matter, names = _peek_front_matter(cursor)
    is_metadata = front_matter.startswith("+") or any(map(_METADATA.fullmatch, names))
    if is_metadata or any(map(_MAYBE_METADATA.fullmatch, names)):
        start = cursor.take(len(front_matter)).start
        if not is_metadata:
            yield Skipped(front_matter.strip("-\r\n"), (start, cursor.position), "front matter")
    language = _LANGUAGE.search(front_matter)
    blocks = _Blocks(cursor, Page(language=language[1] if language else None))
    while (yield from cursor.wait()):
        yield from blocks.line()
    yield from blocks.page.finish(cursor)


def _peek_front_matter(cursor: Cursor) -> tuple[str, list[str]]:
    """Fields between two rules at the start of a document, and their names."""
    if (
        cursor.peek() not in "-+"
        or cursor.peek(3) not in ("---", "+++")
        or len(cursor.peek_line(_LONGEST_HEAD).rstrip()) != 3
    ):
        return "", []
    text = cursor.peek(3)
    names: list[str] = []
    while len(more := cursor.peek_through(LINE_END, _LONGEST_FRONT_MATTER, len(text))) > len(text):
        line, text = more[len(text) :].rstrip(), more
        if line in (text[:3], "...") and names:
            return text, names
        if field := _FIELD.match(line):
            names.append(field[1])
        elif not re.match(r"$|[\s#\[\]}]|- " if names else r"$|[#\[]", line) or re.fullmatch(r"---\s*\n\s*\n", text):
            break
    return "", []


class _Blocks:
    def __init__(self, cursor: Cursor, page: Page) -> None:
        self.cursor = cursor
        self.page = page
        self.partners = Partners(cursor)
        self.inline = Inline(cursor, self.page, self.partners)
        self.paragraph_start: int | None = None
        self.in_table = False
        self.paragraph = Paragraph()
        self.item_indents: list[int] = []
        """Where the text of each open list item began."""
        self.item_quotes = 0
        """How many quotations the last item was in."""
        self.cut_fence: tuple[str, int] | None = None
        """The marks and indent of a fence that ended with its list item, whose own end may yet come."""
        self.numbers: dict[int, tuple[int, int]] = {}
        """For each indent of the list, the last item's number as written and as shown."""

    @property
    def item_indent(self) -> int:
        return self.item_indents[-1] if self.item_indents else 0

    def line(self) -> Iterator[Cue]:
        cursor, page = self.cursor, self.page
        above = "" if self.paragraph_start is None else cursor.line_above()
        prefix, indent, head = self._head()
        is_all_marks = not _AFTER_MARKS.match(head[-1:]) and prefix + len(head) < _LONGEST_HEAD
        is_html = head.startswith("<") and self.inline.is_in_element
        if head and indent >= self.item_indent + 4 and self.paragraph_start is None and not is_html:
            if not page.block:
                yield from page.open_block()
            yield from self._block_line(prefix)
            return
        if page.block:
            if not head:
                yield from self._block_line(prefix)
                return
            yield from page.close_block()

        quotes = cursor.take(prefix).text.count(">") if prefix else 0
        if is_all_marks and (yield from self._marks_alone(head.rstrip())):
            cursor.skip_line()
            return
        if head.startswith("[") and self._take_definition():
            return
        item = _ITEM.match(head)
        if self.item_indents and (item or self.paragraph_start is None or _FENCE.match(head) or _HASHES.match(head)):
            self.item_indents = [outer for outer in self.item_indents if outer <= indent and quotes >= self.item_quotes]
            if not item and not indent:
                self.numbers = {}
            elif item:
                self.paragraph_start = None

        while (item := _ITEM.match(head)) and self._may_start_item(item[1]):
            yield from self._item(item, indent)
            self.item_quotes = quotes
            prefix, _, head = self._head()
            quotes += cursor.take(prefix).text.count(">")
            indent = self.item_indent
        if (fence := _FENCE.match(head)) and head[0] not in cursor.peek_line(_LONGEST_HEAD)[fence.end() :]:
            yield from self._fenced(fence[0], indent, quotes)
        elif hashes := _HASHES.match(head):
            level, start = hashes[0].count("#"), cursor.take(hashes.end()).start
            yield from self._end_paragraph(Gap.SECTION if level <= 2 else Gap.PARAGRAPH)
            yield from self.inline.line(is_heading=True)
            yield from self._end_paragraph(Gap.PARAGRAPH)
            yield Heading(level, start)
        else:
            yield from self._paragraph_line(head, above)

    def _head(self, most_quotes: int = _LONGEST_HEAD) -> tuple[int, int, str]:
        """The length of a line's quote marks and indent, the width of that indent, and the head after them."""
        head = self.cursor.peek_through(_AFTER_MARKS, _LONGEST_HEAD).rstrip(LINE_ENDS)
        if not head.startswith((" ", "\t", ">")):
            return 0, 0, head
        quotes = len(quote_marks(head, self.cursor, most_quotes))
        rest = head[quotes:].lstrip(" \t")
        prefix = len(head) - len(rest)
        return prefix, len(head[quotes:prefix].expandtabs(4)), rest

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

    def _take_definition(self) -> bool:
        """A link's, as in `[name]: address`. It cannot interrupt a paragraph."""
        cursor = self.cursor
        label = cursor.peek_through(re.compile(f"[\\]{LINE_ENDS}]"), _LONGEST_HEAD)
        if label.startswith("[^") or not label.endswith("]") or not cursor.sees(":", len(label)):
            return False
        is_in_paragraph = self.paragraph_start is not None and not self.inline.ended_in_tag
        if is_in_paragraph or not DEFINITION.fullmatch(cursor.peek_line(2 * _LONGEST_HEAD)):
            return False
        self.partners.define(label)
        cursor.skip_line()
        return True

    def _may_start_item(self, number: str | None) -> bool:
        """A wrapped line may start with a number that ends a sentence."""
        return number in (None, "1") or self.paragraph_start is None or bool(self.item_indent)

    def _item(self, item: re.Match[str], indent: int) -> Iterator[Cue]:
        yield from self._end_paragraph(Gap.SENTENCE)
        start = self.cursor.take(item.end()).start
        self.item_indents = [*self.item_indents[-_DEEPEST_LIST:], indent + item.end()]
        self.cut_fence = None
        if self.cursor.sees("[x] ") or self.cursor.sees("[ ] "):  # a box to tick
            self.cursor.take(4)
        self.numbers = {outer: numbers for outer, numbers in self.numbers.items() if outer <= indent}
        if item[1]:
            written = int(item[1])
            last_written, last_shown = self.numbers.get(indent, (None, 0))
            shown = last_shown + 1 if written == last_written else written  # "1." may stand for every number
            self.numbers[indent] = written, shown
            yield from self.page.item_number(shown, start, start + len(item[1]))

    def _fenced(self, fence: str, indent: int, quotes: int) -> Iterator[Cue]:
        """A block of code ends at its closing fence, or with the quotation or list item that holds it."""
        cursor = self.cursor
        language = cursor.peek_line(_LONGEST_HEAD)[len(fence) :].strip().lower()
        cursor.skip_line()
        yield from self._end_paragraph(Gap.SENTENCE)
        cut_fence, self.cut_fence = self.cut_fence, None
        if cut_fence == (fence, indent) and not language:
            return
        yield from self.page.open_block(is_code=language not in _PROSE_FENCES)
        while (yield from cursor.wait()):
            prefix, inner, head = self._head(quotes)
            if cursor.peek(prefix).count(">") < quotes:
                break
            if head.startswith(fence) and not head.strip(fence[0] + " \t") and inner < indent + 4:
                cursor.skip_line()
                break
            if head and inner < self.item_indent and (inner < indent or _ITEM.match(head)):
                self.cut_fence = fence, indent
                break
            yield from self._block_line(prefix)
        yield from self.page.close_block()

    def _block_line(self, prefix: int) -> Iterator[Cue]:
        if prefix:
            self.cursor.take(prefix)
        for passage in self.cursor.take_line():
            yield from self.page.text(passage)

    def _paragraph_line(self, head: str, above: str) -> Iterator[Cue]:
        cursor = self.cursor
        if head.startswith("[") and cursor.sees("[^"):
            text = cursor.peek_through(re.compile(f"[\\]{LINE_ENDS}]"), 100)
            if label := _FOOTNOTE.match(cursor.peek(len(text) + 1)):
                self.partners.define(cursor.take(label.end()).text[:-1])
                yield from self._end_paragraph(Gap.PARAGRAPH)
                self.item_indents = [4]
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
        self.inline.end_paragraph()
        yield from self.page.pause(gap)
