"""From the lines of a table to its cells."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator

from parrotlet.corpus.entries import legible
from parrotlet.corpus.metadata.names import Finder
from parrotlet.documents.tables import Row, csv_cells, csv_rows
from parrotlet.text.han import HAN

SEPARATORS = {
    "{": "JSON's braces",
    "|": "pipes",
    "\t": "tabs",
    ";": "semicolons",
    ",": "commas",
    "(": "Festival's brackets",
    " ": "spaces",
}
IN_PROSE = ",;"
MAX_COLUMNS = 64
SAMPLE_ROWS = 200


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

    votes = ([evidence(line, separator) for separator in SEPARATORS] for line in lines)
    scores = [sum(column) for column in zip(*itertools.islice(filter(any, votes), SAMPLE_ROWS), strict=True)]
    return next((mark for mark, score in zip(SEPARATORS, scores, strict=False) if 2 * score > max(scores)), None)


def names_clip(cells: list[str], finder: Finder) -> bool:
    return any(finder.find(cell.strip()).clips for cell in cells[:MAX_COLUMNS])


def rows_of(lines: list[str], separator: str, finder: Finder) -> list[Row]:
    """Those that are not empty."""

    def starts_row(line: str) -> bool:
        return separator in line and (separator not in IN_PROSE or names_clip(line.split(separator), finder))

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
