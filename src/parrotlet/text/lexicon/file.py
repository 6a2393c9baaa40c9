"""The lines of a lexicon file, however they were typed or saved."""

import csv
import re
from collections.abc import Iterator

from parrotlet.errors import InputError
from parrotlet.files import PathLike, read_text
from parrotlet.text.han import has_han
from parrotlet.text.lexicon.notations import alphabet_of

FORMAT_VERSION = 1
LONGEST_LINE = 10_000

_WORD_HEADINGS = frozenset("word words written text term phrase name spelling grapheme 词 词语 词条".split())
_SOUND_HEADINGS = {
    *("pronunciation", "pronunciations", "pronounced", "respelling", "spoken", "say", "say as", "sounds like"),
    *("phones", "phonemes", "phoneme", "arpabet", "ipa", "pinyin", "alias", "reading", "拼音", "读音", "发音"),
}
# A quoted first cell, or a comma with no space after it that is not inside a number. Then spaces and tabs part nothing.
_FROM_SPREADSHEET = re.compile(r'\s*"(?:[^"]|"")*" *([,;])|(?:(?!  )[^\t=,;"])+([,;])(?:"|[^\d\s][^\t=,;]*(?:[,;]|$))')
_VERSION = re.compile(r"(?i)#? ?parrotlet[ -]lexicon[ ,;\t]+(?:version )?(\d{1,9})[,;\s]*")
_CLEAR_SEPARATOR = re.compile(r" (?:=>?|->|→) |(?<![ =:,;])[:,;]? {2,}(?![ =]|->|→)")
_LOOSE_SEPARATOR = re.compile(r"[=＝→>;；,，:：|]")
_HEADER_WITHIN = 10
"""How many lines a title may take up above the header."""


class LineError(InputError):
    def __init__(self, number: int, cause: object) -> None:
        super().__init__(f"line {number}: {cause}")


def lexicon_text(path: PathLike, encoding: str | None) -> str:
    """A command has one `--encoding` for its text and its lexicon, which must not garble a lexicon in UTF-8."""
    try:
        return read_text(path)
    except InputError:
        return read_text(path, encoding)


def read_entries(text: str) -> Iterator[tuple[int, str, str]]:
    """The number, written form and pronunciation of each line that has an entry."""
    rows = list(_rows(text))
    columns = None
    for at, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _columns(cells):
            # What stands above the header is a title, unless it is plainly an entry.
            yield from (_entry(n, row, None) for n, row in rows[:at] if len(row) > 1 and alphabet_of(row[1]))
            rows = rows[at + 1 :]
            break
    yield from (_entry(number, cells, columns) for number, cells in rows if not _columns(cells))


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if len(line) > LONGEST_LINE:
            raise LineError(number, f"a line may have at most {LONGEST_LINE:,} characters")
        line = line.replace("\xa0", " ").replace("\u3000", "  ").strip(" \x1a")
        if version := _VERSION.fullmatch(line):
            if int(version[1]) > FORMAT_VERSION:
                raise LineError(number, f"lexicon format {version[1]} is newer than this parrotlet: upgrade it")
        elif line[:-1] != "sep=" and any(cells := _cells(line)) and not _is_comment(line, cells):
            yield number, cells


def _is_comment(line: str, cells: list[str]) -> bool:
    """A "#" also starts written forms, such as "#1", which `parrotlet read` prints."""
    if line.lstrip().startswith(("// ", ";;;", "```")):
        return True
    written = next(cell for cell in cells if cell)
    if not written.startswith("#"):
        return False
    if written.startswith("# ") or len(cells) < 2:
        return True
    return not (alphabet_of(cells[1]) or (written[1:2].isalnum() and " " not in written))


def _cells(line: str) -> list[str]:
    if "#" in line:
        line = re.sub(r"(?<=\S)[ \t]+#(?:\s.*)?$", "", line, count=1)
    if ("," in line or ";" in line) and (saved := _FROM_SPREADSHEET.match(line)):
        cells = _delimited(line, saved[1] or saved[2])
    elif "\t" in line.strip():
        cells = line.split("\t")
    elif len(cells := _CLEAR_SEPARATOR.split(line := line.strip(), maxsplit=1)) == 1:
        cells = (_LOOSE_SEPARATOR.search(line) and _loosely_parted(line)) or _parted_by_space(line)
    cells = [_unquoted(cell.strip()) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _loosely_parted(line: str) -> list[str] | None:
    if len(cells := re.split(r"(?<=.)(?:=>?|＝|→|->)", line, maxsplit=1)) > 1:
        return cells
    for delimiter in ";；,，":
        if delimiter in line:
            return _delimited(line, delimiter)
    if len(cells := re.split(r": |：", line, maxsplit=1)) > 1:
        return cells
    if "|" in line and not alphabet_of(line.partition("|")[0]):
        return line.strip("|").split("|", 1)
    return None


def _parted_by_space(line: str) -> list[str]:
    """One space is enough where there is no doubt: "tomato T AH0 M EY1 T OW2", as in CMUdict."""
    first, _, rest = line.partition(" ")
    is_plain = max(map(len, rest.split()), default=0) < 4 or " " not in rest or rest[0] in "/[{"
    is_spelled = first.islower() and rest.isupper() and rest == " ".join(rest.replace(" ", ""))  # "fs F S"
    if rest and (has_han(first) or (is_plain and alphabet_of(rest)) or is_spelled):
        return [first, rest]
    return [line]


def _delimited(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] + cell[-1] in ('""', "“”") else cell


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """Where the word and the pronunciation are, if this row is a header."""
    if _WORD_HEADINGS.isdisjoint(map(str.lower, cells)):
        return None
    names = [cell.lower().replace("_", " ") for cell in cells]
    words = [at for at, name in enumerate(names) if name in _WORD_HEADINGS]
    sounds = [at for at, name in enumerate(names) if name.partition(" (")[0] in _SOUND_HEADINGS]
    return (words[0], sounds[0]) if words and sounds else None


def _entry(number: int, cells: list[str], columns: tuple[int, int] | None) -> tuple[int, str, str]:
    if columns and max(columns) < len(cells) and all(cells[at] for at in columns):
        return number, cells[columns[0]], cells[columns[1]]
    filled = [cell for cell in cells if cell]
    if len(filled) < 2 or (columns and max(columns) > 1):
        raise LineError(number, f"{filled[0][:60]!r} needs a word, then a tab or '=', then its pronunciation")
    if len(filled) > 2 and not alphabet_of(filled[1]) and not filled[2].startswith("#"):
        raise LineError(
            number,
            f"found {len(filled)} columns: put '=' between the word and its pronunciation, and '#' before a note",
        )
    return number, filled[0], filled[1]
