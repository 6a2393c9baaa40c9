"""Timed words as SubRip, WebVTT or JSON."""

import functools
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.files import PathLike, replacing
from parrotlet.synthesis.times import TimedMark, TimedWord

SUBTITLE_FORMATS = ("srt", "vtt", "json")
JSON_VERSION = 1

_LINE_COLUMNS = 42  # broadcasters' usual limit, with two lines to a cue
_CUE_SECONDS = 7
_SILENCE_SECONDS = 0.6  # a longer one ends a cue
_LINGER_SECONDS = 0.3
_TAIL_CHARACTERS = 500  # looked at after the last word, whose stop may follow a link's address
_MARKUP = r"<[^<>]*>|\]\([^()]*\)|[*~`\[\]]|(?<!^)_|_(?!$)|&#?\w+;"
_OPENERS = "\"'“‘(「『《（【¿¡"
_CLOSERS = "\"'”’)」』》）】,.!?;:…—–-/，。！？；：、"


class _Shown(NamedTuple):
    """A word with its quotes and stops, and the space after it, if any."""

    text: str
    columns: int
    word: TimedWord


def save_subtitles(path: PathLike, words: Sequence[TimedWord], marks: Sequence[TimedMark], source: str) -> None:
    """In the format of the file's suffix."""
    text = subtitles_of(Path(path).suffix[1:].lower(), words, marks, source)
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def subtitles_of(kind: str, words: Sequence[TimedWord], marks: Sequence[TimedMark], source: str) -> str:
    """`source`, which may be empty, gives the punctuation as it was written."""
    return _json(words, marks) if kind == "json" else _cue_file(words, source, kind)


def _json(words: Sequence[TimedWord], marks: Sequence[TimedMark]) -> str:
    document = {
        "format": JSON_VERSION,
        "words": [word._replace(start=round(word.start, 3), end=round(word.end, 3))._asdict() for word in words],
        "marks": [mark._replace(time=round(mark.time, 3))._asdict() for mark in marks],
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def _cue_file(words: Sequence[TimedWord], source: str, kind: str) -> str:
    cues = [cue for sentence in _sentences(words, source) for cue in _cues(sentence)]
    blocks = ["WEBVTT\n\n"] if kind == "vtt" else []
    for number, cue in enumerate(cues, 1):
        end = cue[-1].word.end + _LINGER_SECONDS
        end = min(end, cues[number][0].word.start) if number < len(cues) else cue[-1].word.end
        times = f"{_clock(cue[0].word.start)} --> {_clock(end)}"
        text = "\n".join("".join(shown.text for shown in line).strip() for line in _lines(cue))
        if kind == "vtt":
            blocks.append(f"{times}\n{text.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;')}\n\n")
        else:
            # SubRip has no escapes. An invisible joiner stops players from seeing a tag, a style or a time line.
            text = re.sub(r"[<{\\]|-(?=>)", "\\g<0>\u2060", text)
            blocks.append(f"{number}\n{times.replace('.', ',')}\n{text}\n\n")
    return "".join(blocks)


def _sentences(words: Sequence[TimedWord], source: str) -> Iterator[list[_Shown]]:
    sentence: list[_Shown] = []
    start = words[0].span[0] if words else 0
    _, opening = _marks(" " + source[max(start - 3, 0) : start])
    for word, following in zip(words, [*words[1:], None], strict=False):
        if source:
            between = source[word.span[1] : following.span[0] if following else word.span[1] + _TAIL_CHARACTERS]
        else:
            between = word.punctuation + " " * (width_of(word.written) == len(word.written))
        closing, next_opening = _marks(between)
        text = opening + " ".join(word.written.split()) + closing
        sentence.append(_Shown(text, width_of(text), word))
        opening = next_opening
        if not following or word.punctuation in (".", "!", "?") or following.start - word.end > _SILENCE_SECONDS:
            yield sentence
            sentence = []


@functools.lru_cache(256)
def _marks(between: str) -> tuple[str, str]:
    """What to show of the source between two words: the end of the first, and the start of the second."""
    between = re.sub(_MARKUP, "", between)
    if not between.strip(_CLOSERS + _OPENERS):
        closing = between.rstrip(_OPENERS)
        return closing, between[len(closing) :]
    rest = between.lstrip(_CLOSERS)
    middle = rest.rstrip(_OPENERS)
    gap = f" {middle.strip()} " if middle.strip(" ") in ("—", "–", "-", "--", "…", "...") else " "
    return between[: len(between) - len(rest)] + gap, rest[len(middle) :]


def _cues(words: list[_Shown]) -> Iterator[list[_Shown]]:
    """A sentence in cues of about equal length, cut at a comma where one is near."""
    start = 0
    columns_left = _columns(words)
    while start < len(words):
        end = start + 1
        while end < len(words) and _fits(words[start : end + 1]):
            end += 1
        if end < len(words):
            aim = columns_left / max(2, -(-columns_left // _columns(words[start:end])))
            end = start + _best_cut(words[start : end + 1], aim, _LINE_COLUMNS / 2)
        yield words[start:end]
        columns_left -= _columns(words[start:end])
        start = end


def _fits(words: list[_Shown]) -> bool:
    # Two lines seldom break exactly in the middle.
    return _columns(words) <= 1.8 * _LINE_COLUMNS and words[-1].word.end - words[0].word.start <= _CUE_SECONDS


def _lines(cue: list[_Shown]) -> list[list[_Shown]]:
    if _columns(cue) <= _LINE_COLUMNS or len(cue) == 1:
        return [cue]
    cut = _best_cut(cue, _columns(cue) / 2, _LINE_COLUMNS - _columns(cue) / 2)
    return [cue[:cut], cue[cut:]]


def _best_cut(words: list[_Shown], aim_columns: float, comma_worth: float) -> int:
    def cost(cut: int) -> float:
        miss = abs(_columns(words[:cut]) - aim_columns)
        return miss - comma_worth if words[cut - 1].word.punctuation and miss <= comma_worth else miss

    return min(range(1, len(words)), key=cost)


def _columns(words: list[_Shown]) -> int:
    return sum([shown.columns for shown in words])


def width_of(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
