"""Running engines over the parts of a text, on several threads where that helps, and laying the results end to end."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parrotlet.audio.limiter import CEILING, limited
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.engine import Backend, Engine, SegmentAudio
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import TimedMark, TimedWord
from parrotlet.text.words import Mark, Skipped, Word
from parrotlet.threads import Result, in_order

_VOLUME_RAMP_SECONDS = 0.01
_PARTS_TOGETHER, _SLOW_PARTS_TOGETHER = 256, 64
_GROWTH = 4  # a listener never runs dry if speech is made this much faster than it plays


class Segment(NamedTuple):
    """A silence, and then what one engine says in one call, which may be nothing."""

    silence_seconds: float
    words: Sequence[Word]
    engine: Engine
    engine_rate: int
    speaker: str | None
    seed: int
    marks: Sequence[Mark] = ()
    skipped: Sequence[Skipped] = ()
    unfinished: bool = False
    """Whether the last word goes on in the next part."""


def synthesize(
    segments: Iterator[Segment], rate: int, *, threads: int, low_latency: bool, backend: Backend | None = None
) -> Iterator[Speech]:
    """With `low_latency`, the first audio is yielded before all else. More threads, or a backend, read parts ahead."""
    timeline = Timeline(rate)
    if low_latency:
        for segment in segments:
            yield from timeline.synthesize(segment, low_latency=True)
            if segment.words:
                break

    def made(segment: Segment) -> tuple[Segment, SegmentAudio]:
        return segment, _whole(segment, rate)

    takes = _in_batches(made, segments, backend, low_latency=low_latency) if backend else _on_threads(made, segments, threads)
    for segment, take in takes:
        yield from timeline.chunks(segment, take)


def _on_threads(work: Callable[[Segment], Result], segments: Iterator[Segment], threads: int) -> Iterator[Result]:
    first = list(itertools.islice(segments, 2)) if threads > 1 else []
    segments = itertools.chain(first, segments)
    return in_order(work, segments, threads, ahead=4) if len(first) > 1 else map(work, segments)


def _in_batches(
    work: Callable[[Segment], Result], segments: Iterator[Segment], backend: Backend, *, low_latency: bool
) -> Iterator[Result]:
    count = _GROWTH if low_latency else _PARTS_TOGETHER
    for first in segments:
        count = min(count, _PARTS_TOGETHER if first.engine.is_light else _SLOW_PARTS_TOGETHER)
        yield from backend.together(work, [first, *itertools.islice(segments, count - 1)])
        count *= _GROWTH


def _whole(segment: Segment, rate: int) -> SegmentAudio:
    """The part as it will be heard, with its silence, in one piece."""
    silence, take = _spoken(segment, rate, low_latency=False)
    samples = np.concatenate([silence, *take.pieces])
    speech = samples[len(silence) :]
    if max(speech.max(initial=0), -speech.min(initial=0)) > CEILING:  # seldom, and the limiter copies twice
        speech[:] = np.concatenate(list(limited([speech])))
    return take._replace(pieces=iter([samples]))


def _in_pieces(segment: Segment, rate: int) -> SegmentAudio:
    """The same samples, of which the first come soon."""
    silence, take = _spoken(segment, rate, low_latency=True)
    return take._replace(pieces=itertools.chain([silence] if len(silence) else [], limited(take.pieces)))


def _spoken(segment: Segment, rate: int, *, low_latency: bool) -> tuple[Samples, SegmentAudio]:
    """The silence, and the speech before it is limited. The times count from the start of the silence."""
    silence = np.zeros(round(segment.silence_seconds * rate), np.float32)
    if not segment.words:
        return silence, SegmentAudio([], iter([]))
    word_seconds, pieces = segment.engine.speak(segment.words, seed=segment.seed, speaker=segment.speaker, low_latency=low_latency)
    pieces = resampled(pieces, segment.engine_rate, rate)
    if any(word.style.volume != 1 for word in segment.words):
        pieces = _at_volume(pieces, segment.words, word_seconds, rate)
    delay = len(silence) / rate
    return silence, SegmentAudio([(start + delay, end + delay) for start, end in word_seconds], pieces)


def _at_volume(
    pieces: Iterable[Samples], words: Sequence[Word], word_seconds: Sequence[tuple[float, float]], rate: int
) -> Iterator[Samples]:
    volumes = [word.style.volume for word in words]
    if len(set(volumes)) == 1:
        yield from (piece * np.float32(volumes[0]) for piece in pieces)
        return
    borders = [(end + start) / 2 for (_, end), (start, _) in itertools.pairwise(word_seconds)]
    knots = np.add.outer(borders, [-_VOLUME_RAMP_SECONDS / 2, _VOLUME_RAMP_SECONDS / 2]).ravel() * rate
    done = 0
    for piece in pieces:
        gain = np.interp(np.arange(done, done + len(piece)), np.sort(knots), np.repeat(volumes, 2)[1:-1])
        yield piece * gain.astype(np.float32)
        done += len(piece)


class Timeline:
    """Lays one text's parts end to end."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._samples = 0
        self._unfinished_since: float | None = None

    def synthesize(self, segment: Segment, *, low_latency: bool) -> Iterator[Speech]:
        """The next part, made on this thread, in one chunk or with `low_latency` in several."""
        return self.chunks(
            segment, _in_pieces(segment, self._rate) if low_latency and segment.words else _whole(segment, self._rate)
        )

    def chunks(self, segment: Segment, take: SegmentAudio) -> Iterator[Speech]:
        began = self._samples / self._rate
        words = [
            TimedWord(word.written, word.span, began + start, began + end, word.spoken, word.punctuation)
            for word, (start, end) in zip(segment.words, take.word_seconds, strict=True)
        ]
        finished = words[-1].end if words else began + segment.silence_seconds
        marks = [
            TimedMark(mark.name, next((word.start for word in words if word.span[0] >= mark.position), finished))
            for mark in segment.marks
        ]
        if self._unfinished_since is not None:
            words[0] = words[0]._replace(start=self._unfinished_since)
        self._unfinished_since = words.pop().start if segment.unfinished else None
        skipped = list(segment.skipped)
        for samples in take.pieces:
            self._samples += len(samples)
            started = sum(word.start * self._rate < self._samples for word in words)
            yield Speech(samples, self._rate, words[:started], marks, skipped)
            words, marks, skipped = words[started:], [], []
        if words:
            yield Speech(np.zeros(0, np.float32), self._rate, words)
