"""One request's speech, cut into steps of a few milliseconds that any worker can take, and that never wait."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from parrotlet.audio.encoding import Encoder
from parrotlet.server.incoming import IncomingText
from parrotlet.server.parts import made_ahead, parts_of
from parrotlet.server.request import Order
from parrotlet.server.settings import RATE
from parrotlet.server.workers import Backlog
from parrotlet.synthesis.fast.engine import FastEngine
from parrotlet.synthesis.pipeline import Part, Timeline
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.times import TimedMark, TimedWord
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.skipped import Omissions
from parrotlet.text.words import Skipped, Span, Word

_HURRY_SECONDS = 0.2  # a listener with less in hand gets the start of a sentence before the rest is made
_SHORT_WORDS = 12
_LEAST_SAMPLES = RATE // 8  # worth a step of its own
_MOST_SAMPLES, _RATION_SAMPLES = 10 * RATE, RATE // 2  # to encode in a step
_COSTLY_FORMATS = ("mp3", "opus")
_COUNTED_SAMPLES = 5 * RATE  # in a step
_MOST_HELD_SECONDS = 600  # bounds the memory that a request may take


class Piece(NamedTuple):
    audio: bytes
    """Encoded, and perhaps empty."""
    seconds: float
    words: list[tuple[TimedWord, Word]]
    """They come with their audio, or ahead of it."""
    marks: list[TimedMark]
    skipped: list[Skipped]
    is_last: bool


class Utterance:
    """Only one thread at a time may call it."""

    def __init__(
        self,
        order: Order,
        text: IncomingText,
        lexicon: Lexicon | None,
        backlog: Callable[[], Backlog],
        omissions: Omissions | None = None,
    ) -> None:
        self.seconds = 0.0
        self.omissions = omissions or Omissions()
        self._order, self._text, self._backlog = order, text, backlog
        self._timeline = Timeline(RATE)
        self._parts = parts_of(order, text, lexicon, backlog, self.omissions)
        self._part: Part | None = None
        self._made: Iterator[Speech] | None = None
        """The chunks of that part, if other threads have made them."""
        self._has_ended = self._is_hurried = False
        self._chunks: Iterator[Speech] | None = None
        self._readings: dict[Span, Word] = {}
        self._unencoded = np.zeros(0, np.float32)
        # libsndfile cannot read a FLAC of unknown length, valid though it is. So that is counted first, or waited for.
        needs_length = order.kind == "flac"
        self._is_held = not order.is_streamed or (needs_length and not order.voice.is_countable)
        self._counting = self._count() if needs_length and not self._is_held else iter(())

    @functools.cached_property
    def _encoder(self) -> Encoder:
        """Opened by a worker, since that would hold up the event loop."""
        return Encoder(self._order.kind, RATE)

    @functools.cached_property
    def _coming(self) -> Iterator[tuple[Part, Iterator[Speech] | None]]:
        """The timeline gives chunks their times only as they are taken, so they may be made in any order."""
        text, backlog = self._text, self._backlog
        make = functools.partial(self._timeline.perform, hurry=False)
        # Text that is yet to arrive cannot be read ahead.
        return made_ahead(self._parts, make, lambda: backlog().share if text.ended else 1)

    @property
    def must_wait(self) -> bool:
        """Whether nothing more can be said without text that may not have come."""
        return not (self._text.ended or self._part or self._chunks or len(self._unencoded))

    def read(self) -> None:
        """Reads the next part. While `must_wait`, this blocks, and is no job for a worker."""
        self._part, self._made = next(self._coming, (None, None))
        self._has_ended = self._part is None

    def step(self, seconds_in_hand: float) -> Piece:
        """The next piece, for a listener who has that much left to play."""
        if empty := next(self._counting, None):
            return empty
        hurry = seconds_in_hand < _HURRY_SECONDS and not self._is_held
        words, marks, skipped = [], [], []
        for chunk in self._enough(hurry=hurry):
            self._unencoded = np.concatenate([self._unencoded, chunk.samples])
            words += [(word, self._readings[word.span]) for word in chunk.words]
            marks += chunk.marks
            skipped += chunk.skipped

        most = _MOST_SAMPLES
        if self._order.kind in _COSTLY_FORMATS and self._backlog().is_crowd:  # all get a little before any gets much
            most = min(max(round(seconds_in_hand * RATE), _RATION_SAMPLES), most)
        samples, self._unencoded = self._unencoded[:most], self._unencoded[most:]
        self._encoder.add(samples)
        self.seconds += len(samples) / RATE
        if is_last := self._has_ended and not len(self._unencoded):
            self._encoder.close()
        is_given = is_last or not self._is_held or self.seconds > _MOST_HELD_SECONDS
        return Piece(self._encoder.take() if is_given else b"", len(samples) / RATE, words, marks, skipped, is_last)

    def _count(self) -> Iterator[Piece]:
        """Finds the length of the whole, at a sixth of the cost of speaking it. Each empty piece ends a step."""
        parts: list[Part] = []
        count = counted_before = 0
        for part in self._parts:
            if not isinstance(part.engine, FastEngine):  # SSML has named another voice
                self._parts, self._is_held = itertools.chain(parts, [part], self._parts), True
                return
            count += round(part.silence_seconds * RATE) + (part.engine.sample_count(part.words) if part.words else 0)
            parts.append(part)
            if count - counted_before > _COUNTED_SAMPLES:
                counted_before = count
                yield Piece(b"", 0, [], [], [], is_last=False)
        self._parts, self._encoder.sample_count = iter(parts), count

    def _enough(self, *, hurry: bool) -> Iterator[Speech]:
        while len(self._unencoded) < _LEAST_SAMPLES and (chunk := self._chunk(hurry)):
            yield chunk
        # What is left of a part, or the end, is not worth a step.
        if self._order.voice.is_fast and self._chunks and (self.seconds or not self._is_hurried):
            yield from self._chunks
            self._chunks = None
            if self._text.ended:
                self.read()

    def _chunk(self, hurry: bool) -> Speech | None:
        while not (chunk := self._chunks and next(self._chunks, None)):
            self._chunks = None
            if self._part is None and self._text.ended:
                self.read()
            if self._part is None:
                return None
            self._readings = {word.span: word for word in self._part.words}
            # In a steady queue, making a short part in two steps costs everyone more than it saves its listener.
            is_queued = len(self._part.words) <= _SHORT_WORDS and self._backlog().is_steady
            self._is_hurried = hurry and not is_queued
            self._chunks, self._part = self._made or self._timeline.perform(self._part, hurry=self._is_hurried), None
        return chunk
