"""One request's speech, cut into steps of a few milliseconds that any worker can take, and that never wait."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from parrotlet.audio.encoding import Encoder
from parrotlet.documents import read_sentences, script_of
from parrotlet.server.incoming import IncomingText
from parrotlet.server.order import Order
from parrotlet.server.settings import RATE
from parrotlet.server.workers import Backlog
from parrotlet.synthesis.performance import Part, Timeline
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.times import TimedMark, TimedWord
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.script import Passage
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Gap, Sentence, Skipped, Span, Word
from parrotlet.voices.catalogue import bundled_voice

_HURRY_SECONDS = 0.2  # a listener with less in hand gets the start of a sentence before the rest is made
_LEAST_SAMPLES = RATE // 8  # worth a step of its own
_MOST_SECONDS = 10
_LEAST_CLAUSE_WORDS, _SHORT_WORDS = 4, 12
_CROWD = 20  # steps waiting for each worker: about a tenth of a second
_STEADY_SECONDS = 0.4  # a queue that has lasted this long is no burst
_COSTLY_FORMATS = ("mp3", "opus")
_COSTLY_SECONDS = (0.4, 3.0)  # the least and the most to encode in one step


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
        kind: str,
        held_seconds: float,
        backlog: Callable[[], Backlog],
    ) -> None:
        """No bytes are given out until `held_seconds` are made, so that shorter audio has its length in its header."""
        self.seconds = 0.0
        self._text, self._kind, self._held_seconds = text, kind, held_seconds
        self._is_fast = order.voice.is_fast
        self._encoder = Encoder(kind, RATE)
        self._timeline = Timeline(RATE)
        self._backlog = backlog
        self._parts = _parts(order, text, lexicon, backlog)
        self._part: Part | None = None
        self._has_ended = self._is_hurried = False
        self._chunks: Iterator[Speech] | None = None
        self._readings: dict[Span, Word] = {}
        self._unencoded = np.zeros(0, np.float32)

    @property
    def must_wait(self) -> bool:
        """Whether nothing more can be said without text that may not have come."""
        return not (self._text.ended or self._part or self._chunks or len(self._unencoded))

    def read(self) -> None:
        """Reads the next part. While `must_wait`, this blocks, and is no job for a worker."""
        self._part = next(self._parts, None)
        self._has_ended = self._part is None

    def step(self, seconds_in_hand: float) -> Piece:
        """The next piece, for a listener who has that much left to play."""
        words, marks, skipped = [], [], []
        for chunk in self._enough(hurry=seconds_in_hand < _HURRY_SECONDS):
            self._unencoded = np.concatenate([self._unencoded, chunk.samples])
            words += [(word, self._readings[word.span]) for word in chunk.words]
            marks += chunk.marks
            skipped += chunk.skipped

        least, most = _COSTLY_SECONDS
        limit = min(max(seconds_in_hand / 2, least), most) if self._kind in _COSTLY_FORMATS else _MOST_SECONDS
        samples, self._unencoded = self._unencoded[: round(limit * RATE)], self._unencoded[round(limit * RATE) :]
        self._encoder.add(samples)
        self.seconds += len(samples) / RATE
        if is_last := self._has_ended and not len(self._unencoded):
            self._encoder.close()
        audio = self._encoder.take() if is_last or self.seconds >= self._held_seconds else b""
        return Piece(audio, len(samples) / RATE, words, marks, skipped, is_last)

    def _enough(self, *, hurry: bool) -> Iterator[Speech]:
        while len(self._unencoded) < _LEAST_SAMPLES and (chunk := self._chunk(hurry)):
            yield chunk
        # What is left of a part, or the end, is not worth a step.
        if self._is_fast and self._chunks and (self.seconds or not self._is_hurried):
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
            is_queued = len(self._part.words) <= _SHORT_WORDS and self._backlog().seconds > _STEADY_SECONDS
            self._is_hurried = hurry and not is_queued
            self._chunks, self._part = self._timeline.perform(self._part, hurry=self._is_hurried), None
        return chunk


def _parts(order: Order, text: IncomingText, lexicon: Lexicon | None, backlog: Callable[[], Backlog]) -> Iterator[Part]:
    """What is wrong with a text that is all here comes out before the first part, while a reply can still say so."""
    if text.ended and (order.markup == "ssml" or str(text).lstrip("\ufeff \t\r\n").startswith("<")):
        named = {cue.manner.voice for cue in script_of(str(text), order.markup) if isinstance(cue, Passage)}
        for name in filter(None, named):
            bundled_voice(name)
    sentences = read_sentences(
        text,
        language=order.language,
        prefer=order.voice.manifest.language,
        markup=order.markup,
        lexicon=order.lexicon(lexicon),
    )
    if order.delivery.seed is None and backlog().jobs > _CROWD:  # a seed promises the same audio under any load
        sentences = _first_clause_apart(sentences)
    parts = order.voice.cast.parts(reporting_skipped(sentences, need_words=True), order.delivery)
    opening = []
    for part in parts:  # silences alone are nothing to say
        opening.append(part)
        if part.words:
            break
    yield from itertools.chain(opening, parts)


def _first_clause_apart(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """A sentence is planned whole before its first sample, so a crowd is all served sooner if each begins with less."""
    for first in itertools.islice(sentences, 1):
        cuts = range(_LEAST_CLAUSE_WORDS, len(first.words) - _LEAST_CLAUSE_WORDS + 1)
        cut = next((cut for cut in cuts if first.words[cut - 1].punctuation), None)
        if cut and not first.marks:
            yield dataclasses.replace(first, words=first.words[:cut])
            yield Sentence(first.words[cut:], first.language, Gap.CLAUSE, voice=first.voice)
        else:
            yield first
    yield from sentences
