"""The transcripts in a metadata file."""

import itertools
import re
from typing import NamedTuple

from parrotlet.corpus.metadata.claims import Claim
from parrotlet.corpus.metadata.columns import Columns, alike, are_labels, columns_of, header_among, usual_width
from parrotlet.corpus.metadata.names import Finder
from parrotlet.corpus.metadata.rows import IN_PROSE, SAMPLE_ROWS, SEPARATORS, names_clip, rows_of, separator_of
from parrotlet.documents.tables import Row
from parrotlet.errors import InputError

_MOST_ROWS_ABOVE = 50
_SHOWN_CHARACTERS = 80


class Table(NamedTuple):
    file: str
    claims: list[Claim]
    form: str


class _Shape(NamedTuple):
    separator: str
    columns: Columns
    width: int
    """How many cells a row may fill."""
    ragged: bool
    """Whether rows differ in length, as no spreadsheet's do."""
    guessed: bool

    def __str__(self) -> str:
        return str(self.columns) + ("" if self.separator == "|" else f" with {SEPARATORS[self.separator]}")


def read_table(file: str, lines: list[str], finder: Finder, chosen: Columns | None) -> Table:
    """Raises InputError, with a message that leaves the file's name to the caller."""

    def listed(row: Row) -> bool:
        return names_clip(row.cells, finder)

    lines = ["" if re.match(r'"?sep=.\W*$', line, re.I) else line.replace("｜", "|") for line in lines]
    separator = separator_of(lines, finder) or _likely_separator(lines)
    rows = [row for row in rows_of(lines, separator, finder) if not row.cell(0).startswith("#") or listed(row)]
    above = list(itertools.takewhile(lambda row: not listed(row), rows[:_MOST_ROWS_ABOVE]))
    if header := header_among(above):
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    if not rows:
        raise InputError("lists no clips: write a line for each, as name|text")

    sample = list(itertools.islice(filter(listed, rows), SAMPLE_ROWS)) or rows[-SAMPLE_ROWS:]
    shape = _shape_of(separator, header, sample, finder, chosen)
    if shape is None:
        line = max(sample, key=lambda row: row.width).line
        raise InputError(
            f"cannot tell which column is the text in line {line}, {_shown(lines[line - 1])}, or if one is the "
            "speaker: name them with --columns, such as name,text or name,speaker,text or name,text,speaker"
        )
    titles = {row.line for row in above if not header and _is_title(row, shape.columns, sample)}
    rows = [row for row in rows if row.line not in titles] or rows
    return Table(file, [_claim(file, row, lines[row.line - 1], shape, finder) for row in rows], str(shape))


def _likely_separator(lines: list[str]) -> str:
    """For a table that names no clip, so that the message can say what was looked for."""
    filled = [line for line in lines if line.strip()]
    if filled and filled[0].startswith('{"'):
        return "{"
    return next((mark for mark in "|\t;," if 2 * sum(mark in line for line in filled) >= len(filled)), " ")


def _shape_of(
    separator: str, header: Row | None, sample: list[Row], finder: Finder, chosen: Columns | None
) -> _Shape | None:
    ragged = len({len(row.cells) for row in sample}) > 1
    prose_may_be_cut = separator in IN_PROSE and not header
    if prose_may_be_cut:
        sample = [_with_prose_whole(row, separator) for row in sample]
    if (columns := chosen or columns_of(header, sample, finder)) is None:
        return None
    width = header.width if header else usual_width(sample)
    if prose_may_be_cut and ragged:
        if chosen:
            width = chosen.width
        elif columns.speaker is not None and 10 * sum(row.width != width for row in sample) > len(sample):
            return None  # the "speaker" may be a sentence's first clause
    return _Shape(separator, columns, max(width, columns.width), ragged, guessed=not (chosen or header))


def _with_prose_whole(row: Row, separator: str) -> Row:
    """In `name,Well, no` the second comma is the sentence's own, since only it has a space after it."""
    if row.cell(1) and row.cells[1].startswith(" "):
        return row
    starts = [index for index, cell in enumerate(row.cells) if index < 2 or not cell.startswith(" ")]
    return Row(row.line, [separator.join(row.cells[a:b]) for a, b in itertools.pairwise([*starts, len(row.cells)])])


def _is_title(row: Row, columns: Columns, sample: list[Row]) -> bool:
    """Or a header in unknown words. Any other row above the first clip stands for one that is missing."""
    if row.width < 2:
        return True
    first, *numbered = (re.search(r"\d", each.cell(columns.name)) for each in (row, *sample))
    return not first and all(numbered) and are_labels([row.cell(columns.text)])


def _claim(file: str, row: Row, line: str, shape: _Shape, finder: Finder) -> Claim:
    columns, width = shape.columns, shape.width
    name, speaker = row.cell(columns.name), row.cell(columns.speaker)
    text, fault = row.cell(columns.text) or row.cell(columns.raw), ""
    rest = row.cells[width : row.width]
    runs_on = rest and columns.text == width - 1 and columns.raw is None
    if runs_on and shape.separator in IN_PROSE and (shape.ragged or rest[0].startswith(" ")):  # typed with no quotes
        text = shape.separator.join([text, *rest])
    elif runs_on and shape.guessed and len(rest) == 1 and alike(text, rest[0]):  # one of few that are normalised
        text = rest[0]
    elif rest or len(row.cells) <= (columns.text if columns.raw is None else columns.raw):
        fault = f"expected {shape}, but found {_shown(line)}"
    missing = finder.not_found(name[:300]) if name else "the row names no clip"
    place = f"{file}:{row.line}"
    return Claim(place, finder.find(name, speaker), text, None if columns.speaker is None else speaker, missing, fault)


def _shown(line: str) -> str:
    return repr(line if len(line) <= _SHOWN_CHARACTERS else line[:_SHOWN_CHARACTERS] + "…")
