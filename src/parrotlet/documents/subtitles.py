"""SubRip (.srt) and WebVTT (.vtt): the words of the cues, without their numbers, times and tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parrotlet.documents.cursor import LINE_END, Cursor
from parrotlet.documents.tags import unescaped
from parrotlet.errors import InputError
from parrotlet.text.script import Cue, Passage, Pause
from parrotlet.text.words import Gap, Span

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,:]\d{1,3})?"
# After the times come WebVTT's settings, or SubRip's coordinates.
_TIMING = re.compile(rf"\s*({_TIME})\s*-{{1,2}}>\s*({_TIME})(?![\w:]|[.,]\d)(?:\s+[A-Za-z]\w*:\S+)*\s*")
_LIKE_TIMING = re.compile(r"[^\w<]*\d+:\d[^<]{0,20}?(?:-->|[,.]\d{3}[^\w<]+\d+:\d)")

_LONGEST_LINE = 1000
_SENTENCE_GAP_SECONDS = 1.5
_WEBVTT_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
_WORD_TIME = rf"<{_TIME}>"
_TAG = re.compile(
    rf"(?i)<rt>[^<]*|</?(?:[bicsuv]|font|lang|ruby|rt|span)(?:\.[^\s<>]*)?>|<(?:v|lang)[ .][^<>]*>|<\w+ [\w:-]+=[^<>]*>"
    rf"|{_WORD_TIME}|\{{(?:\\[^{{}}]*|/?[biu])\}}|(?P<space><br ?/?>|\\[nh])"
)
_NEW_SPEAKER = re.compile(r"(?:<[bi]>)?\s*(?:[-–—](?!\d)|>>|&gt;&gt;|(?=<v[ .]))")


class Subtitle(NamedTuple):
    """One cue of a file."""

    start: float
    """Seconds."""
    end: float
    text: str
    """On one line, without tags."""
    span: Span
    """Of the text, in the source."""
    script: list[Cue]
    """For `read_script`."""


class _Times(NamedTuple):
    start: float
    end: float


def script(cursor: Cursor) -> Iterator[Cue]:
    return (cue for cue in _timed_script(cursor) if not isinstance(cue, _Times))


def read_subtitles(source: str) -> list[Subtitle]:
    """The cues that have text, in the file's order. Text that stands before the first times joins the first cue."""
    for number, line in enumerate(re.split(r"\r\n?|\n", source.removeprefix("\ufeff")), 1):
        if _LIKE_TIMING.match(line) and not _TIMING.match(line):
            raise InputError(f"line {number} has {line[:60]!r}: write a cue's times as 00:00:01,000 --> 00:00:02,500")
    cursor = Cursor(source)
    cursor.take(source.startswith("\ufeff"))
    times: list[_Times] = []
    scripts: list[list[Cue]] = [[]]
    for cue in _timed_script(cursor):
        if isinstance(cue, _Times):
            scripts += [[]] if times else []
            times.append(cue)
        else:
            scripts[-1].append(cue)
    if not times and any(isinstance(cue, Passage) and cue.text.strip() for cue in scripts[0]):
        raise InputError("the subtitles have no cue's times: to read them straight through, add --markup plain")
    subtitles = []
    for (start, end), cues in zip(times, scripts, strict=False):
        passages = [cue for cue in cues if isinstance(cue, Passage)]
        if inked := [passage for passage in passages if passage.text.strip()]:
            first, last = inked[0], inked[-1]
            left = first.start + first.is_verbatim * (len(first.text) - len(first.text.lstrip()))
            right = last.end - last.is_verbatim * (len(last.text) - len(last.text.rstrip()))
            text = " ".join("".join(passage.text for passage in passages).split())
            subtitles.append(Subtitle(start, end, text, (left, right), cues))
    return subtitles


def _timed_script(cursor: Cursor) -> Iterator[Cue | _Times]:
    is_webvtt = cursor.sees("webvtt")
    in_cue = in_note = is_rolling = False
    last_end, last_words = 0.0, ""
    while (yield from cursor.wait()):
        line = cursor.peek_line(_LONGEST_LINE)
        if timing := _TIMING.match(line):
            if _seconds(timing[1]) - last_end >= _SENTENCE_GAP_SECONDS:
                yield Pause(Gap.SENTENCE)
            in_cue, in_note, last_end = True, False, _seconds(timing[2])
            yield _Times(_seconds(timing[1]), last_end)
            if timing.end() < len(line):  # the words should have had a line of their own
                cursor.take(timing.end())
                yield from _text(cursor, line[timing.end() :])
                continue
        elif not (line if is_webvtt and in_cue else line.strip()):
            in_cue = in_note = False
        elif in_note or (is_webvtt and not in_cue and _WEBVTT_BLOCK.match(line)):
            in_note = True
        elif not ((line.strip().isdecimal() or (is_webvtt and not in_cue)) and _names_cue(cursor, line)):
            # Automatic captions time each word, and show each line again above the next.
            words, has_word_times = _TAG.sub("", line).strip(), bool(re.search(_WORD_TIME, line))
            is_repeat = is_rolling and not has_word_times and words == last_words
            is_rolling, last_words = is_rolling or has_word_times, words or last_words
            if not is_repeat:
                yield from _text(cursor, line)
                continue
        cursor.skip_line()


def _names_cue(cursor: Cursor, line: str) -> bool:
    """Whether the next line that is not empty holds a cue's times."""
    start = len(cursor.peek_through(re.compile(r"\S"), 2 * _LONGEST_LINE, len(line)))
    return bool(_TIMING.match(cursor.peek_through(LINE_END, 3 * _LONGEST_LINE, start), len(line)))


def _text(cursor: Cursor, line: str) -> Iterator[Cue]:
    start = cursor.position
    if speaker := _NEW_SPEAKER.match(line):
        yield Pause(Gap.SENTENCE)
        cursor.take(speaker.end())
    for tag in _TAG.finditer(line, cursor.position - start):
        yield from unescaped(cursor.take(start + tag.start() - cursor.position))
        written = cursor.take(len(tag[0]))
        if tag["space"]:
            yield Passage(" ", written.start, written.end)
    yield from unescaped(cursor.take(start + len(line) - cursor.position))
    yield from cursor.read_line()


def _seconds(time: str) -> float:
    clock, _, fraction = re.sub(r",|:(?=\d{3}$)", ".", time).partition(".")
    return sum(int(part) * 60.0**place for place, part in enumerate(clock.split(":")[2::-1])) + float(f"0.{fraction}")
