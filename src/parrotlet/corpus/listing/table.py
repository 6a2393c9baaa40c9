"""The transcripts in a metadata file."""

import itertools
import re
from typing import NamedTuple

from parrotlet.corpus.listing.claims import Claim
from parrotlet.corpus.listing.columns import Columns, alike, columns_of, header_among, usual_width
from parrotlet.corpus.listing.names import Finder
from parrotlet.corpus.listing.rows import MAX_COLUMNS, SAMPLE_ROWS, SEPARATORS, Row, rows_of, separator_of
from parrotlet.errors import InputError

_MOST_LINES_ABOVE = 50
_SHOWN_CHARACTERS = 80


class Table(NamedTuple):
    file: str
    claims: list[Claim]
    form: str


def read_table(file: str, lines: list[str], finder: Finder, chosen: Columns | None) -> Table:
    """Raises InputError, with a message that leaves the file's name to the caller."""

    def names_clip(row: Row) -> bool:
        return any(finder.find(cell.strip()).clips for cell in row.cells[:MAX_COLUMNS])

    lines = ["" if re.match(r'"?sep=.\W*$', line, re.I) else line.replace("｜", "|") for line in lines]
    separator = separator_of(lines, finder) or _likely_separator(lines)
    rows = [row for row in rows_of(lines, separator, finder) if row.cell(0)[:1] != "#" or names_clip(row)]
    above = list(itertools.takewhile(lambda row: not names_clip(row), rows[:_MOST_LINES_ABOVE]))
    if header := header_among(above):
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    if not rows:
        raise InputError("lists no clips: write a line for each, as name|text")

    sample = list(itertools.islice(filter(names_clip, rows), SAMPLE_ROWS)) or rows[-SAMPLE_ROWS:]
    ragged = len({len(row.cells) for row in sample}) > 1
    if separator in ",;" and not header:
        sample = [_with_prose_whole(row, separator) for row in sample]
    width = header.width if header else usual_width(sample)
    columns = chosen or columns_of(header, sample, finder)
    uneven = separator in ",;" and 10 * sum(row.width > width or row.width == 2 < width for row in sample) > len(sample)
    if columns is None or (uneven and not chosen and not header and columns.speaker is not None):
        raise InputError(
            f"cannot tell which column is the text in line {sample[0].line}, {_shown(lines[sample[0].line - 1])}: "
            "name them with --columns, such as name,text or name,speaker,text or name,text,-"
        )
    if chosen and separator in ",;" and ragged and not header:
        width = chosen.width
    width = max(width, columns.width)
    takes_rest = separator in ",;" and columns.text == width - 1 and columns.raw is None

    def claim(row: Row) -> Claim:
        if takes_rest and row.width > width and (ragged or row.cells[width].startswith(" ")):  # typed with no quotes
            row = Row(row.line, [*row.cells[: width - 1], separator.join(row.cells[width - 1 : row.width])])
        name, speaker = row.cell(columns.name), row.cell(columns.speaker)
        text, fault = row.cell(columns.text) or row.cell(columns.raw), ""
        if not chosen and not header and row.width == width + 1 == columns.text + 2 and alike(text, row.cell(width)):
            text = row.cell(width)  # normalised, in a file where few rows are
        elif row.width > width or len(row.cells) <= (columns.text if columns.raw is None else columns.raw):
            fault = f"expected {columns}, parted by {SEPARATORS[separator]}, but found {_shown(lines[row.line - 1])}"
        match = finder.find(name, speaker)
        missing = finder.not_found(name[:300]) if name else "the row names no clip"
        return Claim(f"{file}:{row.line}", match, text, None if columns.speaker is None else speaker, missing, fault)

    numbered = all(re.search(r"\d", row.cell(columns.name)) for row in sample)
    titles = {
        row.line
        for row in above
        if (len(row.cells) < 2 or (row.width < 2 and separator != "|"))
        or (numbered and not re.search(r"\d", row.cell(columns.name)))
    }
    claims = [claim(row) for row in rows if row.line not in titles] or [claim(row) for row in rows]
    return Table(file, claims, f"{columns}" if separator == "|" else f"{columns} with {SEPARATORS[separator]}")


def _likely_separator(lines: list[str]) -> str:
    """For a table that names no clip, so that the message can say what was looked for."""
    filled = [line for line in lines if line.strip()]
    return next((mark for mark in "|\t;," if 2 * sum(mark in line for line in filled) >= len(filled)), " ")


def _with_prose_whole(row: Row, separator: str) -> Row:
    """In `name,Well, no` the second comma is the sentence's own, since only it has a space after it."""
    if row.cell(1) and row.cells[1].startswith(" "):
        return row
    starts = [index for index, cell in enumerate(row.cells) if index < 2 or not cell.startswith(" ")]
    return Row(row.line, [separator.join(row.cells[a:b]) for a, b in itertools.pairwise([*starts, len(row.cells)])])


def _shown(line: str) -> str:
    return repr(line if len(line) <= _SHOWN_CHARACTERS else line[:_SHOWN_CHARACTERS] + "…")
