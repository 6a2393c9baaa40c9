"""A table of prompts: a name, a text and perhaps a voice in each row."""

import collections
import re
import warnings
from typing import NamedTuple

from parrotlet.documents.tables import Row, column_headed, csv_rows
from parrotlet.errors import InputError, ParrotletWarning

_SEPARATORS = "\t|;,"
_MOST_LINES_ABOVE = 50
_COMMENT = re.compile(r'(?i)"?sep=.\W*$|"?# |```')
# Headings, without spaces or marks. Of several in one table, the first here is taken.
_NAME = "filename file name promptname promptid id key 文件名 名称 编号".split()
_TEXT = "text prompttext prompt sentence script transcript message phrase 文本 内容".split()
_VOICE = "voice voicename 声音".split()


class Prompt(NamedTuple):
    line: int
    name: str
    text: str
    voice: str
    fault: str = ""
    """Why the row's cells cannot be told apart."""


class _Columns(NamedTuple):
    name: int
    text: int
    voice: int | None
    width: int


def read_prompts(table: str) -> list[Prompt]:
    """A header may give the columns in any order, among others. With none, they are name, text and voice."""
    lines = re.split(r"\r\n|\r|\n", table)
    for separator in _SEPARATORS:
        for header in _rows(lines[:_MOST_LINES_ABOVE], separator):
            if columns := _columns_named_by(header):
                rows = _rows(lines, separator, columns)
                for row in rows:
                    if row.line < header.line and row.cell(columns.name) and row.cell(columns.text):
                        _warn_of_title(row)
                below = (row for row in rows if row.line > header.line and row.cells != header.cells)
                return [_prompt(row, columns, separator) for row in below]
    # A name holds no separator, so the first mark in a line is not the text's own.
    marks = (re.search(f"[{_SEPARATORS}]", line) for line in lines if not _COMMENT.match(line))
    firsts = collections.Counter(found[0] for found in marks if found)
    separator = max(_SEPARATORS, key=firsts.__getitem__)
    rows = _rows(lines, separator)
    while len(rows) > 1 and rows[0].width == 1 and " " in rows[0].cell(0):
        _warn_of_title(rows.pop(0))
    is_text_first = all(" " in row.cell(0) and row.cell(1) and " " not in row.cell(1) for row in rows)
    if (len(rows) > 1 and is_text_first) or any(column_headed(row, _VOICE) is not None for row in rows[:1]):
        raise InputError("cannot tell the table's columns apart: give it a header with name, text and, if any, voice")
    has_voices = any(len(row.cells) > 2 and not _text_goes_on(row, 1, separator) for row in rows)
    columns = _Columns(0, 1, 2, 3) if has_voices else _Columns(0, 1, None, 2)
    return [_prompt(row, columns, separator) for row in rows]


def _rows(lines: list[str], separator: str, columns: _Columns | None = None) -> list[Row]:
    def starts_row(line: str) -> bool:
        """Or else it may be the next line of a cell."""
        return bool(re.match(rf'[^\s"{separator}]+[{separator}][^\s\d]', line))

    def is_comment(row: Row) -> bool:
        """Not a text in the first column, such as "# of items"."""
        is_text = columns is not None and columns.text == 0 and row.cell(columns.name)
        return bool(_COMMENT.match(lines[row.line - 1])) and not is_text

    return [row for row in csv_rows(lines, separator, starts_row) if row.width and not is_comment(row)]


def _columns_named_by(row: Row) -> _Columns | None:
    name, text, voice = (column_headed(row, known) for known in (_NAME, _TEXT, _VOICE))
    return None if name is None or text is None else _Columns(name, text, voice, len(row.cells))


def _prompt(row: Row, columns: _Columns, separator: str) -> Prompt:
    at = columns.text
    while len(row.cells) > columns.width and _text_goes_on(row, at, separator):
        row = Row(row.line, [*row.cells[:at], separator.join(row.cells[at : at + 2]), *row.cells[at + 2 :]])
    fault = ""
    if row.width > columns.width or (_text_goes_on(row, at, separator) and at + 1 not in (columns.name, columns.voice)):
        fault = f"the text seems to go on after a {separator!r}: put it in quotes, or name every column in a header"
    return Prompt(row.line, row.cell(columns.name), row.cell(at), row.cell(columns.voice), fault)


def _text_goes_on(row: Row, text: int, separator: str) -> bool:
    """In `name,Well, no` the second comma is the sentence's own, since only it has a space after it."""
    is_spaced = text > 0 and len(row.cells) > 1 and row.cells[1].startswith(" ")
    return separator in ",;" and bool(row.cell(text + 1)) and row.cells[text + 1].startswith(" ") and not is_spaced


def _warn_of_title(row: Row) -> None:
    warnings.warn(f"line {row.line} is taken for a title: {row.cell(0)[:60]!r}", ParrotletWarning, stacklevel=1)
