"""Dubbing: speaking each cue of a subtitle file at its time."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from parrotlet.documents.subtitles import Subtitle
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.synthesis.narration import Narration, Reader
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import clock
from parrotlet.text.script import Pause
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Gap, Sentence, Style
from parrotlet.threads import in_order

MOST_SPEEDUP = 1.35
MAX_HOURS = 24
_TOLERANCE_SECONDS = 0.05
_SILENCE_PIECE_SECONDS = 2
_AUDIBLE = 0.001  # of the peak
_TRIES = 3

Line = tuple[Subtitle, list[Sentence]]


def dub(cues: Sequence[Subtitle], narration: Narration, source: str) -> Iterator[Speech]:
    """Chunks that last until the latest cue ends. No cue is cut off or spoken over: the next one waits for it.

    A warning names each cue that could not keep its times.
    """
    cues = sorted(cues, key=lambda cue: cue.start)
    length = max((max(cue.start, cue.end) for cue in cues), default=0)
    if length > 3600 * MAX_HOURS:
        raise InputError(f"a cue is timed at {clock(length)}, but a dub lasts at most {MAX_HOURS} hours")
    lines, voice, delivery = _lines(cues, narration.read, source), narration.voice, narration.delivery

    def spoken(line: Line, speedup: float = 1.0) -> Speech:
        faster = delivery._replace(speed=delivery.style_of(Style(speedup)).speed)
        return _trimmed(Speech.joined(voice.synthesize(line[1], faster, read_ahead=False, rate=narration.rate)))

    takes = in_order(spoken, lines, voice.threads if voice.is_light else 1)
    next_starts = [*(cue.start for cue, _ in lines[1:]), math.inf]
    now, rate = 0, narration.rate  # `now` counts samples
    for line, speech, next_start in zip(lines, takes, next_starts, strict=True):
        cue = line[0]
        start = max(now, round(cue.start * rate))
        room, speedup = min(cue.end, next_start) - start / rate, 1.0
        for _ in range(_TRIES):  # speech does not shorten quite in proportion
            if speech.seconds > room and speedup < MOST_SPEEDUP:
                speedup = min(1.02 * speedup * speech.seconds / max(room, 1e-3), MOST_SPEEDUP)
                speech = spoken(line, speedup)
        yield from _silence(start - now, rate)
        yield _moved(speech, start / rate)
        now = start + len(speech.samples)
        _warn_of_misfit(cue, start / rate - cue.start, now / rate - cue.end)
    yield from _silence(round(length * rate) - now, rate)


def _lines(cues: Sequence[Subtitle], read: Reader, source: str) -> list[Line]:
    """The cues that have words. What is skipped is reported once for all."""
    lines: list[Line] = []
    for cue, following in itertools.pairwise([*cues, None]):
        assert cue
        goes_on = following is not None and following.text[0].islower()  # so the voice must not fall as at a full stop
        lines.append((cue, list(read([*cue.script, Pause(Gap.CLAUSE if goes_on else Gap.SENTENCE)]))))
    list(reporting_skipped((each for _, sentences in lines for each in sentences), need_words=True, source=source))
    lines = [(cue, [dataclasses.replace(s, skipped=[]) for s in sentences if s.words]) for cue, sentences in lines]
    return [line for line in lines if line[1]]


def _trimmed(speech: Speech) -> Speech:
    level = np.abs(speech.samples)
    audible = np.flatnonzero(level >= _AUDIBLE * level.max())
    speech.samples = speech.samples[audible[0] : audible[-1] + 1]
    return _moved(speech, -min(int(audible[0]) / speech.rate, speech.words[0].start))


def _moved(speech: Speech, seconds: float) -> Speech:
    return Speech(speech.samples, speech.rate, [word.shifted(seconds) for word in speech.words])


def _silence(count: int, rate: int) -> Iterator[Speech]:
    step = _SILENCE_PIECE_SECONDS * rate
    for done in range(0, count, step):
        yield Speech(np.zeros(min(step, count - done), np.float32), rate)


def _warn_of_misfit(cue: Subtitle, start_delay: float, end_delay: float) -> None:
    delays = {"starts": start_delay, "ends": end_delay}
    if faults := [f"{edge} {delay:.2f} s late" for edge, delay in delays.items() if delay > _TOLERANCE_SECONDS]:
        problem = f"the cue at {clock(cue.start)} does not fit, and {' and '.join(faults)}: {cue.text[:40]!r}"
        warnings.warn_explicit(problem, ParrotletWarning, "parrotlet", 0)
