"""The transcripts in a metadata file: its separator, its rows, its header, and then what each row says."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from parrotlet.corpus.entries import legible
from parrotlet.corpus.metadata.claims import Claim
from parrotlet.corpus.metadata.columns import (
    MAX_COLUMNS,
    Columns,
    alike,
    are_labels,
    columns_of,
    header_among,
    usual_width,
)
from parrotlet.corpus.metadata.files import Finder
from parrotlet.documents.tables import Row, csv_cells, csv_rows
from parrotlet.errors import InputError
from parrotlet.text.han import HAN

_MOST_ROWS_ABOVE = 50
_SHOWN_CHARACTERS = 80

_SEPARATORS = {
    "{": "JSON's braces",
    "|": "pipes",
    "\t": "tabs",
    ";": "semicolons",
    ",": "commas",
    "(": "Festival's brackets",
    " ": "spaces",
}
_IN_PROSE = ",;"
_SAMPLE_ROWS = 200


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
        return str(self.columns) + ("" if self.separator == "|" else f" with {_SEPARATORS[self.separator]}")


def read_table(file: str, lines: list[str], finder: Finder, chosen: Columns | None) -> Table:
    """Raises InputError, with a message that leaves the file's name to the caller."""
    listed = functools.partial(_names_clip, finder=finder)
    lines = ["" if re.match(r'"?sep=.\W*$', line, re.I) else line.replace("｜", "|") for line in lines]
    separator = separator_of(lines, finder) or _likely_separator(lines)
    rows = [row for row in _rows_of(lines, separator, finder) if not row.cell(0).startswith("#") or listed(row)]
    above = list(itertools.takewhile(lambda row: not listed(row), rows[:_MOST_ROWS_ABOVE]))
    if header := header_among(above):
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    if not rows:
        raise InputError("lists no clips: write a line for each, as name|text")

    sample = list(itertools.islice(filter(listed, rows), _SAMPLE_ROWS)) or rows[-_SAMPLE_ROWS:]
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
    prose_may_be_cut = separator in _IN_PROSE and not header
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
    if runs_on and shape.separator in _IN_PROSE and (shape.ragged or rest[0].startswith(" ")):  # typed with no quotes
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


def one_record_a_line(lines: list[str]) -> list[str]:
    """A JSON array as JSON Lines. Any other table is left as it is."""
    with contextlib.suppress(ValueError, RecursionError):
        if (text := " ".join(lines).lstrip()).startswith("["):
            return [json.dumps(record, ensure_ascii=False) for record in json.loads(text)]
    return lines


def separator_of(lines: list[str], finder: Finder) -> str | None:
    """The one that sets the names of clips apart, if any does. Counting marks would be misled by prose."""

    def evidence(line: str, separator: str) -> int:
        cells = _plain_cells(line, separator) if separator in line else []
        matches = (finder.find(cell.strip().strip('"')) for cell in cells[: 1 if separator in "( " else MAX_COLUMNS])
        return max((1 + match.firm for match in matches if match.clips), default=0)

    votes = ([evidence(line, separator) for separator in _SEPARATORS] for line in lines)
    scores = [sum(column) for column in zip(*itertools.islice(filter(any, votes), _SAMPLE_ROWS), strict=True)]
    return next((mark for mark, score in zip(_SEPARATORS, scores, strict=False) if 2 * score > max(scores)), None)


def _names_clip(row: Row, finder: Finder) -> bool:
    return any(finder.find(cell.strip()).clips for cell in row.cells[:MAX_COLUMNS])


def _rows_of(lines: list[str], separator: str, finder: Finder) -> list[Row]:
    """Those that are not empty."""

    def starts_row(line: str) -> bool:
        return separator in line and (separator not in _IN_PROSE or _names_clip(Row(0, line.split(separator)), finder))

    if separator == "{":
        return _json_rows(lines)
    if separator == "|":
        lines = list(_out_of_spreadsheet(lines))
    if separator in "( " or (separator == "|" and not _quotes_its_cells(lines)):
        rows = (Row(number, _plain_cells(line, separator)) for number, line in enumerate(lines, 1))
        return [row for row in rows if row.width]
    return [row for row in csv_rows(lines, separator, starts_row) if row.width]


def _json_rows(lines: list[str]) -> list[Row]:
    """Under a header of their keys, at line 0. A line that is no object is a row of one cell."""
    records = {number: _record(line) for number, line in enumerate(lines, 1) if line.strip()}
    keys = list(dict.fromkeys(itertools.chain(*records.values())))[:MAX_COLUMNS]
    rows = (
        Row(number, [record.get(key, "") for key in keys] if record else [lines[number - 1]])
        for number, record in records.items()
    )
    return [Row(0, keys), *rows]


def _record(line: str) -> dict[str, str]:
    """The strings and numbers of the JSON object on a line."""
    try:
        found = json.loads(line, parse_int=str, parse_float=str) if line.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    return {key: legible(value) for key, value in found.items() if isinstance(value, str)}


def _plain_cells(line: str, separator: str) -> list[str]:
    if separator == "{":
        return list(_record(line).values())
    if separator == "(":
        found = re.fullmatch(r'\(\s*([^\s"]+)\s*"(.*)"\s*\)', line.strip())
        return [found[1], found[2].replace('\\"', '"')] if found else [line]
    if separator == " ":
        line = re.sub(r"^(\s*\S+)[:.)](?=\s)", r"\1", line)  # as people type a list
        # Kaldi's transcripts have Mandarin cut into words.
        return [re.sub(f"(?<=[{HAN}]) +(?=[{HAN}])", "", cell) for cell in line.split(maxsplit=1)]
    return line.split(separator)


def _quotes_its_cells(lines: list[str]) -> bool:
    """Whether a CSV writer made this pipe file. In any other, a quote is just text."""
    quoted = [line for line in lines if '"' in line]
    if not any(line[0] == '"' or ('|"' in line and '""' in line) for line in quoted):
        return False
    return all(csv_cells(line, "|") or line.count('"') % 2 for line in quoted)  # a line break leaves a quote open


def _out_of_spreadsheet(lines: list[str]) -> Iterator[str]:
    """A spreadsheet cuts a pipe file at its commas, and saves the pieces in quotes, padded to the longest row.

    A quote after a comma, as in `"Yes,"`, makes it take the lines that follow into one cell.
    """
    filled = [line for line in lines if line.strip()]
    padding = next((mark for mark in ",;\t" if _is_padded(filled, mark)), "")
    opening = ""
    for line in lines:
        closing = '"' * ((opening + line).count('"') % 2)
        whole = opening + line + closing
        for mark in padding or (",;\t" if whole.startswith('"') else ""):
            cells = csv_cells(whole, mark)
            if cells and (padding or opening or "|" in cells[0]):
                yield mark.join(cells).rstrip(mark).replace("\t ", ", ")
                opening = closing
                break
        else:
            yield line.rstrip(padding)
            opening = ""


def _is_padded(lines: list[str], mark: str) -> bool:
    ends = [line for line in lines if line.endswith(mark)]
    if len(lines) < 2 or not (ends or any(f'{mark}"' in line and '""' in line for line in lines)):
        return False
    if len(ends) == len(lines) or any(line.endswith(2 * mark) for line in ends):
        return True
    return len({len(csv_cells(line, mark) or ()) for line in lines}) == 1
