"""Running engines over the parts of a text, on several threads where that helps, and laying the results end to end."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parrotlet.audio.limiter import CEILING, limited
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.engine import Backend, Engine, Take
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.times import TimedMark, TimedWord
from parrotlet.text.words import Mark, Skipped, Word
from parrotlet.threads import Result, in_order

_VOLUME_RAMP_SECONDS = 0.01
_PARTS_TOGETHER, _SLOW_PARTS_TOGETHER = 256, 64
_GROWTH = 4  # a listener never runs dry if speech is made this much faster than it plays


class Part(NamedTuple):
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


def perform(
    parts: Iterator[Part], rate: int, *, threads: int, hurry: bool, backend: Backend | None = None
) -> Iterator[Speech]:
    """With `hurry`, the first audio is yielded before all else. More threads, or a backend, read parts ahead."""
    timeline = Timeline(rate)
    if hurry:
        for part in parts:
            yield from timeline.perform(part, hurry=True)
            if part.words:
                break

    def made(part: Part) -> tuple[Part, Take]:
        return part, _whole(part, rate)

    takes = _in_batches(made, parts, backend, hurry=hurry) if backend else _on_threads(made, parts, threads)
    for part, take in takes:
        yield from timeline.chunks(part, take)


def _on_threads(work: Callable[[Part], Result], parts: Iterator[Part], threads: int) -> Iterator[Result]:
    first = list(itertools.islice(parts, 2)) if threads > 1 else []
    parts = itertools.chain(first, parts)
    return in_order(work, parts, threads, ahead=4) if len(first) > 1 else map(work, parts)


def _in_batches(
    work: Callable[[Part], Result], parts: Iterator[Part], backend: Backend, *, hurry: bool
) -> Iterator[Result]:
    count = _GROWTH if hurry else _PARTS_TOGETHER
    for first in parts:
        count = min(count, _PARTS_TOGETHER if first.engine.is_light else _SLOW_PARTS_TOGETHER)
        yield from backend.together(work, [first, *itertools.islice(parts, count - 1)])
        count *= _GROWTH


def _whole(part: Part, rate: int) -> Take:
    """The part as it will be heard, with its silence, in one piece."""
    silence, take = _spoken(part, rate, hurry=False)
    samples = np.concatenate([silence, *take.pieces])
    speech = samples[len(silence) :]
    if max(speech.max(initial=0), -speech.min(initial=0)) > CEILING:  # seldom, and the limiter copies twice
        speech[:] = np.concatenate(list(limited([speech])))
    return take._replace(pieces=iter([samples]))


def _in_pieces(part: Part, rate: int) -> Take:
    """The same samples, of which the first come soon."""
    silence, take = _spoken(part, rate, hurry=True)
    return take._replace(pieces=itertools.chain([silence] if len(silence) else [], limited(take.pieces)))


def _spoken(part: Part, rate: int, *, hurry: bool) -> tuple[Samples, Take]:
    """The silence, and the speech before it is limited. The times count from the start of the silence."""
    silence = np.zeros(round(part.silence_seconds * rate), np.float32)
    if not part.words:
        return silence, Take([], iter([]))
    word_seconds, pieces = part.engine.speak(part.words, seed=part.seed, speaker=part.speaker, hurry=hurry)
    pieces = resampled(pieces, part.engine_rate, rate)
    if any(word.style.volume != 1 for word in part.words):
        pieces = _at_volume(pieces, part.words, word_seconds, rate)
    delay = len(silence) / rate
    return silence, Take([(start + delay, end + delay) for start, end in word_seconds], pieces)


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

    def perform(self, part: Part, *, hurry: bool) -> Iterator[Speech]:
        """The next part, made on this thread: in one chunk, or with `hurry` in several, of which the first is short."""
        return self.chunks(part, _in_pieces(part, self._rate) if hurry and part.words else _whole(part, self._rate))

    def chunks(self, part: Part, take: Take) -> Iterator[Speech]:
        began = self._samples / self._rate
        words = [
            TimedWord(word.written, word.span, began + start, began + end, word.spoken, word.punctuation)
            for word, (start, end) in zip(part.words, take.word_seconds, strict=True)
        ]
        finished = words[-1].end if words else began + part.silence_seconds
        marks = [
            TimedMark(mark.name, next((word.start for word in words if word.span[0] >= mark.position), finished))
            for mark in part.marks
        ]
        if self._unfinished_since is not None:
            words[0] = words[0]._replace(start=self._unfinished_since)
        self._unfinished_since = words.pop().start if part.unfinished else None
        skipped = list(part.skipped)
        for samples in take.pieces:
            self._samples += len(samples)
            started = sum(word.start * self._rate < self._samples for word in words)
            yield Speech(samples, self._rate, words[:started], marks, skipped)
            words, marks, skipped = words[started:], [], []
        if words:
            yield Speech(np.zeros(0, np.float32), self._rate, words)
