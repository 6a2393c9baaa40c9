"""Which column of a table is which: by the user's word, by its header, or by what it holds."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from parrotlet.corpus.metadata.files import AUDIO, Finder, suffix
from parrotlet.documents.tables import Row, column_headed
from parrotlet.errors import InputError
from parrotlet.text.han import HAN

MAX_COLUMNS = 64

# Headings, without spaces or marks. Of several in one table, the first here is taken.
_NORMALISED = [
    heading
    for word in ("normalized", "normalised")
    for heading in (word, f"{word}text", f"text{word}", f"{word}transcript", f"{word}transcription")
]
_TEXT = (
    "text transcript transcription sentence rawtext originaltext textoriginal raw prompt script caption words content "
    "line utterance 文本 文字 内容 句子 台词"
).split()
_SPEAKER = "speaker speakername speakerid spk spkid clientid voice reader narrator 说话人 发音人 角色".split()
_NAME = (
    "name id file filename filepath path audio audiofile audiofilepath wav clip recording 文件 文件名 音频 编号".split()
)


class Columns(NamedTuple):
    name: int
    text: int
    speaker: int | None = None
    raw: int | None = None
    """The text before it was normalised, which stands in where `text` is empty."""

    @property
    def width(self) -> int:
        return 1 + max(column for column in self if column is not None)

    def __str__(self) -> str:
        roles = dict(zip(self, self._fields, strict=True))
        return "|".join(roles.get(column, "-") for column in range(self.width))


def chosen_columns(option: str) -> Columns:
    roles = [role.strip() for role in re.split(r"[,|;]", option.lower())]
    named = [role for role in roles if role != "-"]
    if not {"name", "text"} <= set(named) <= set(Columns._fields) or len(set(named)) < len(named):
        raise InputError(
            f"--columns cannot be {option!r}: list the columns in order, as in name,speaker,text, with - for one to "
            "skip; or give speaker alone, to take speakers from folders"
        )
    return Columns(**{role: roles.index(role) for role in named})


def header_among(rows: Sequence[Row]) -> Row | None:
    for known in (_NORMALISED + _TEXT, _NAME):
        for row in reversed(rows):
            if row.width > 1 and column_headed(row, known) is not None:
                return row
    return None


def columns_of(header: Row | None, sample: Sequence[Row], finder: Finder) -> Columns | None:
    """None if the rows leave it in doubt."""
    normalised, text, speaker = (column_headed(header, known) for known in (_NORMALISED, _TEXT, _SPEAKER))
    width = min(header.width if header else usual_width(sample), MAX_COLUMNS)
    free = [column for column in range(max(width, 2)) if column not in (normalised, text, speaker)]
    if not free:
        return None
    name = max(free, key=lambda column: _naming([row.cell(column) for row in sample], finder))
    if normalised is not None:
        return Columns(name, normalised, speaker, text)
    if text is not None:
        return Columns(name, text, speaker)
    others = {column: [row.cell(column) for row in sample] for column in free if column != name}
    guess = _by_content(name, {column: cells for column, cells in others.items() if any(cells)} or others)
    return guess._replace(speaker=speaker) if guess and speaker is not None else guess


def usual_width(rows: Sequence[Row]) -> int:
    """The greatest that a fair share of the rows have."""
    widths = Counter(row.width for row in rows)
    return max((width for width, count in widths.items() if 2 * count >= max(widths.values())), default=0)


def alike(raw: str, normalised: str) -> bool:
    words, others = _words(raw), _words(normalised)
    lone_name = len(words) == 1 and len(others) > 2 and raw.isalpha()  # a speaker's, in their own sentence
    return raw == normalised or (not lone_name and 0 < len(words) <= 2 * len(words & others))


def are_labels(cells: list[str]) -> bool:
    """Names or numbers, as against sentences."""
    sentences = sum(len(_words(cell)) > 4 or cell.endswith(tuple(".!?。！？")) for cell in cells)
    return 10 * sentences <= len(cells)


def _naming(cells: list[str], finder: Finder) -> tuple[int, int, int]:
    """How well a column names clips. A column of row numbers may name as many, but less exactly."""
    matches = {cell: match for cell in cells if (match := finder.find(cell)).clips}
    return len(matches), sum(suffix(cell) in AUDIO for cell in matches), sum(match.firm for match in matches.values())


def _by_content(name: int, others: dict[int, list[str]]) -> Columns | None:
    worded = [column for column, cells in others.items() if _words("".join(cells))] or list(others)
    sentences = [column for column in worded if not are_labels(others[column])]
    twins = ([one, two] for one, two in itertools.pairwise(worded) if _mostly_alike(others[one], others[two]))
    prose = next(twins, None) or sentences[:1] or worded[-1:]
    if not prose or set(sentences) - set(prose):
        return None
    speakers = [
        column
        for column, cells in others.items()
        if column not in prose and _may_be_speakers(cells, in_usual_place=name < column < prose[0])
    ]
    if len(speakers) > 1:
        return None
    labels = set(others[speakers[0]]) if speakers else set()
    if len(labels) > 1 and not name < speakers[0] < prose[0]:
        # Anywhere but in Piper's place, labels may be remarks, moods or ratings. StyleTTS counts speakers from 0.
        if not ("0" in labels and all(map(str.isdecimal, labels))):
            return None
    elif not sentences and len(labels) > len(set(others[prose[0]])):  # short texts, and then remarks that repeat
        return None
    return Columns(name, prose[-1], speakers[0] if speakers else None, prose[0] if len(prose) == 2 else None)


def _mostly_alike(raw: list[str], normalised: list[str]) -> bool:
    pairs = [pair for pair in zip(raw, normalised, strict=True) if all(pair)]
    return bool(pairs) and 2 * sum(itertools.starmap(alike, pairs)) >= len(pairs)


def _may_be_speakers(cells: list[str], *, in_usual_place: bool) -> bool:
    """Not notes on a few rows, not lengths in seconds, and not a count of the rows."""
    if 2 * cells.count("") >= len(cells) or any(re.fullmatch(r"\d+[.,:]\d+", cell) for cell in cells):
        return False
    return len(set(cells)) < len(cells) or (in_usual_place and len(cells) < 10)


def _words(text: str) -> set[str]:
    return set(re.findall(rf"[{HAN}]|[^\W\d_{HAN}]+", text.lower()))
