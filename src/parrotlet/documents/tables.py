"""The rows of a CSV table, as people type it and spreadsheets save it.

csv is given a row at a time: after an unpaired quote it would swallow the lines that follow.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_LINES_IN_A_CELL = 50


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without their quotes, but with their spaces."""

    @property
    def width(self) -> int:
        """Not counting empty cells at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


def csv_rows(lines: list[str], separator: str, starts_row: Callable[[str], bool]) -> Iterator[Row]:
    start = 0
    while start < len(lines):
        end, cells = start + 1, csv_cells(lines[start], separator)
        if cells is None:  # a cell may hold line breaks
            following = range(end, min(start + _LINES_IN_A_CELL, len(lines)))
            last = next((at for at in following if lines[at].count('"') % 2), start)
            whole = csv_cells(" ".join(lines[start : last + 1]), separator)
            if whole and not any(map(starts_row, lines[end : last + 1])):
                end, cells = last + 1, whole
        yield Row(start + 1, cells or lines[start].split(separator))
        start = end


def csv_cells(line: str, separator: str) -> list[str] | None:
    """None if its quotes do not enclose whole cells, and so are text."""
    if '"' not in line:
        return line.split(separator)
    spaced = line.partition(separator)[2].startswith(" ")  # or else a space marks a comma of the sentence's own
    line = re.sub(f'" +(?=[{separator}]|$)', '"', line)
    try:
        return next(
            csv.reader([line], delimiter=separator, skipinitialspace=spaced and f'{separator} "' in line, strict=True)
        )
    except csv.Error:
        return None


def column_headed(header: Row | None, known: Sequence[str]) -> int | None:
    cells = [unicodedata.normalize("NFKC", cell).casefold() for cell in header.cells] if header else []
    headings = [re.sub(r"\([^()]*\)|[\W_]", "", cell) for cell in cells]
    return next((headings.index(heading) for heading in known if heading in headings), None)
