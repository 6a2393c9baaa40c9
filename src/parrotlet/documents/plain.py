"""Plain text: paragraphs, scene breaks, and the headings and lists that people type without markup."""

import re
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_END, LINE_ENDS, Cursor
from parrotlet.text.script import Cue, Passage, Pause
from parrotlet.text.words import Gap


def script(cursor: Cursor) -> Iterator[Cue]:
    while cursor.peek():
        head = cursor.peek_through(re.compile(rf"[\S{LINE_ENDS}]"), 200)
        if not head.strip() and head[-1] in LINE_ENDS:
            yield Pause(Gap.PARAGRAPH)
        while passage := cursor.take_ready(LINE_END):
            yield passage
        yield from cursor.take_line_end()
