"""The way from text to sound, which the library, the command, books and the server all share."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from parrotlet.audio.limiter import CEILING, limited
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend, SegmentAudio
from parrotlet.synthesis.phones import PhoneTiming
from parrotlet.synthesis.routing import Segment, VoiceRouter
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import TimedMark, TimedWord
from parrotlet.text.words import Sentence, Word
from parrotlet.threads import in_order

_VOLUME_RAMP_SECONDS = 0.01
_SEGMENTS_TOGETHER, _SLOW_SEGMENTS_TOGETHER = 256, 64
_GROWTH = 4  # a listener never runs dry if speech is made this much faster than it plays


Job = tuple[Segment, Callable[[], SegmentAudio]]
"""A segment, and what gives its audio, which it may have made already."""
Schedule = Callable[[Iterator[Segment], int], Iterator[Job]]
"""Decides when and where each segment is rendered at a rate. It keeps their order, and changes no sample."""


def synthesize(
    sentences: Iterable[Sentence], router: VoiceRouter, delivery: Delivery, schedule: Schedule, rate: int
) -> Iterator[tuple[Segment, Iterator[Speech]]]:
    """Each segment of a text, with its speech. Every stage is lazy, so the text may still be arriving.

    1. The front end (`frontend.sentences_of`) makes `sentences`: markup, normalisation and g2p.
    2. The router cuts them into segments, each for one engine, with the pause before it.
    3. The schedule has each rendered (`render`): acoustic model, vocoder, resampling, volume and limiter.
    4. The timeline lays the audio end to end, and gives the words their times.
    """
    segments = router.segments(sentences, delivery)
    jobs = schedule(segments, rate)
    timeline = _Timeline(rate)
    return ((segment, timeline.chunks(segment, audio)) for segment, audio in jobs)


def render(segment: Segment, rate: int, *, low_latency: bool) -> SegmentAudio:
    """The segment as it will be heard, after its silence: in one piece, or in several of which the first comes soon."""
    silence = np.zeros(round(segment.silence_seconds * rate), np.float32)
    if not segment.words:
        return SegmentAudio([], iter([silence]))
    engine, words = segment.voice.engine, segment.words
    seconds, pieces, tokens = engine.speak(words, seed=segment.seed, speaker=segment.speaker, low_latency=low_latency)
    pieces = resampled(pieces, segment.voice.rate, rate)
    if any(word.style.volume != 1 for word in words):
        pieces = _at_volume(pieces, words, seconds, rate)
    delay = len(silence) / rate
    seconds = [(start + delay, end + delay) for start, end in seconds]
    if low_latency:
        return SegmentAudio(seconds, itertools.chain([silence] if len(silence) else [], limited(pieces)), tokens)
    samples = np.concatenate([silence, *pieces])
    speech = samples[len(silence) :]
    if max(speech.max(initial=0), -speech.min(initial=0)) > CEILING:  # seldom, and the limiter copies twice
        speech[:] = np.concatenate(list(limited([speech])))
    return SegmentAudio(seconds, iter([samples]), tokens)


def finished_job(segment: Segment, rate: int) -> Job:
    audio = render(segment, rate, low_latency=False)
    return segment, lambda: audio


def read_ahead_schedule(
    segments: Iterator[Segment], rate: int, *, threads: int, low_latency: bool, backend: Backend | None
) -> Iterator[Job]:
    """With `low_latency`, the first audio comes before all else. More threads, or a backend, read segments ahead."""
    for segment in segments if low_latency else ():
        yield segment, functools.partial(render, segment, rate, low_latency=True)
        if segment.words:
            break
    work = functools.partial(finished_job, rate=rate)
    if backend:
        yield from _in_batches(work, segments, backend, low_latency)
    elif threads > 1:
        yield from _on_threads(work, segments, threads)
    else:
        for segment in segments:
            yield segment, functools.partial(render, segment, rate, low_latency=low_latency and segment.is_awaited)


def _on_threads(work: Callable[[Segment], Job], segments: Iterator[Segment], threads: int) -> Iterator[Job]:
    first = list(itertools.islice(segments, 2))
    segments = itertools.chain(first, segments)
    return in_order(work, segments, threads, ahead=4) if len(first) > 1 else map(work, segments)


def _in_batches(
    work: Callable[[Segment], Job], segments: Iterator[Segment], backend: Backend, low_latency: bool
) -> Iterator[Job]:
    count = _GROWTH if low_latency else _SEGMENTS_TOGETHER
    for first in segments:
        count = min(count, _SEGMENTS_TOGETHER if first.voice.is_light else _SLOW_SEGMENTS_TOGETHER)
        yield from backend.together(work, [first, *itertools.islice(segments, count - 1)])
        count *= _GROWTH


def _at_volume(
    pieces: Iterable[Samples], words: Sequence[Word], word_seconds: Sequence[tuple[float, float]], rate: int
) -> Iterator[Samples]:
    volumes = [word.style.volume for word in words]
    if len(set(volumes)) == 1:
        yield from (piece * np.float32(volumes[0]) for piece in pieces)
        return
    borders = [(end + start) / 2 for (_, end), (start, _) in itertools.pairwise(word_seconds)]
    corners = np.add.outer(borders, [-_VOLUME_RAMP_SECONDS / 2, _VOLUME_RAMP_SECONDS / 2]).ravel() * rate
    done = 0
    for piece in pieces:
        gain = np.interp(np.arange(done, done + len(piece)), np.sort(corners), np.repeat(volumes, 2)[1:-1])
        yield piece * gain.astype(np.float32)
        done += len(piece)


class _Timeline:
    """Lays one text's segments end to end."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._samples = 0
        self._unfinished: TimedWord | None = None

    def chunks(self, segment: Segment, rendered: Callable[[], SegmentAudio]) -> Iterator[Speech]:
        audio = rendered()
        began = self._samples / self._rate
        words = [
            TimedWord(
                word.written,
                word.span,
                began + start,
                began + end,
                word.spoken,
                word.punctuation,
                PhoneTiming(word.phones, edges),
            )
            for word, (start, end), edges in zip(segment.words, audio.word_seconds, audio.token_edges, strict=True)
        ]
        finished = words[-1].end if words else began + segment.silence_seconds
        marks = [
            TimedMark(mark.name, next((word.start for word in words if word.span[0] >= mark.position), finished))
            for mark in segment.marks
        ]
        if begun := self._unfinished:
            timing = begun.timing.followed_by(words[0].timing, begun.phones + words[0].phones)
            words[0] = words[0]._replace(start=begun.start, timing=timing)
        self._unfinished = words.pop() if segment.unfinished else None
        skipped = list(segment.skipped)
        for samples in audio.pieces:
            self._samples += len(samples)
            started = sum(word.start * self._rate < self._samples for word in words)
            yield Speech(samples, self._rate, words[:started], marks, skipped)
            words, marks, skipped = words[started:], [], []
        if words:
            yield Speech(np.zeros(0, np.float32), self._rate, words)
