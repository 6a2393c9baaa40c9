"""Words with their times in seconds, and writing them as SubRip, WebVTT or JSON."""

import contextlib
import functools
import json
import os
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from parrotlet.errors import ParrotletWarning
from parrotlet.files import Inputs, PathLike, is_among, replacing, require_place_for
from parrotlet.synthesis.phones import PhoneTiming, TimedPhone
from parrotlet.text.words import Span


class TimedWord(NamedTuple):
    written: str
    span: Span
    start: float
    end: float
    spoken: str
    punctuation: str
    """The pause mark that was read after it, if any."""
    timing: PhoneTiming = PhoneTiming()

    @property
    def phones(self) -> list[TimedPhone]:
        """Its sounds in order, which fill its time."""
        return self.timing.between(self.start, self.end)

    def shifted(self, seconds: float) -> Self:
        return self._replace(start=self.start + seconds, end=self.end + seconds)


class TimedMark(NamedTuple):
    """An SSML `mark`."""

    name: str
    time: float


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
_STAMP_NS = 1000  # subtitles are dated this long after their audio, which no editor or copy does by chance
_TIMES = r"\d+:\d\d:\d\d[,.]\d{3} --> \d+:\d\d:\d\d[,.]\d{3}\n"
_LINES = r"(?:(?:[^\r\n<{]|[<{]\u2060)++\n){1,2}\n"
_AS_WRITTEN = {
    "srt": rf"(?:\d+\n{_TIMES}{_LINES})*+",
    "vtt": rf"WEBVTT\n\n(?:{_TIMES}{_LINES})*+",
    "json": r'\{"format": \d+, "words": \[(?:\{"written": .*)?\], "marks": \[.*\]\}\n',
}


class _Shown(NamedTuple):
    """A word with its quotes and stops, and the space after it, if any."""

    text: str
    columns: int
    word: TimedWord


@contextlib.contextmanager
def replacing_audio(path: PathLike, kinds: Sequence[str] = (), inputs: Inputs = ()) -> Iterator[None]:
    """Guards the writing of an audio file, and of subtitles of these `kinds` beside it.

    Subtitles of other kinds that were written with the old audio, and not touched since, go with it.
    """
    audio, stale = Path(path), []
    require_place_for(path, inputs)
    for kind in SUBTITLE_FORMATS:
        beside = audio.with_suffix(f".{kind}")
        if kind in kinds:
            require_place_for(beside, inputs, functools.partial(_is_as_written, kind))
        elif audio.is_file() and beside.is_file() and not is_among(beside, inputs):
            if beside.stat().st_mtime_ns == audio.stat().st_mtime_ns + _STAMP_NS:
                stale.append(beside)
            elif inputs and _is_as_written(kind, beside):  # a program, which gives none, saves its subtitles next
                warnings.warn(f"{beside} is kept, but may not fit the new audio", ParrotletWarning, stacklevel=1)
    yield
    for beside in stale:
        beside.unlink(missing_ok=True)
    for beside in (audio.with_suffix(f".{kind}") for kind in kinds):
        with contextlib.suppress(OSError):  # without the stamp they are only kept
            os.utime(beside, ns=(beside.stat().st_atime_ns, audio.stat().st_mtime_ns + _STAMP_NS))


def _is_as_written(kind: str, path: Path) -> bool:
    """Whether a file has the exact form that `subtitles_of` gives."""
    return re.fullmatch(_AS_WRITTEN[kind], path.read_bytes().decode(errors="replace")) is not None


def save_subtitles(path: PathLike, words: Sequence[TimedWord], marks: Sequence[TimedMark], source: str) -> None:
    """In the format of the file's suffix."""
    text = subtitles_of(Path(path).suffix[1:].lower(), words, marks, source)
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def subtitles_of(kind: str, words: Sequence[TimedWord], marks: Sequence[TimedMark], source: str) -> str:
    """`source`, which may be empty, gives the punctuation as it was written."""
    return _json(words, marks) if kind == "json" else _cue_file(words, source, kind)


def fields_of(word: TimedWord) -> dict[str, Any]:
    """For JSON, with times to the millisecond."""
    fields = _rounded(word) | {"phones": list(map(_rounded, word.phones))}
    del fields["timing"]
    return fields


def _rounded(timed: TimedWord | TimedPhone) -> dict[str, Any]:
    return timed._asdict() | {"start": round(timed.start, 3), "end": round(timed.end, 3)}


def _json(words: Sequence[TimedWord], marks: Sequence[TimedMark]) -> str:
    document = {
        "format": JSON_VERSION,
        "words": list(map(fields_of, words)),
        "marks": [mark._replace(time=round(mark.time, 3))._asdict() for mark in marks],
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def _cue_file(words: Sequence[TimedWord], source: str, kind: str) -> str:
    cues = [cue for sentence in _sentences(words, source) for cue in _cues(sentence)]
    blocks = ["WEBVTT\n\n"] if kind == "vtt" else []
    for number, cue in enumerate(cues, 1):
        end = cue[-1].word.end + _LINGER_SECONDS
        end = min(end, cues[number][0].word.start) if number < len(cues) else cue[-1].word.end
        times = f"{clock(cue[0].word.start)} --> {clock(end)}"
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


def clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
