"""One request's speech, cut into steps of a few milliseconds that any worker can take, and that never wait."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parrotlet.audio.encoding import Encoder
from parrotlet.audio.resample import resampled_count
from parrotlet.documents import is_ssml, script_of
from parrotlet.errors import NothingToSayError
from parrotlet.server.request import Fields, IncomingText, SpeechRequest
from parrotlet.server.settings import RATE
from parrotlet.server.workers import Backlog
from parrotlet.synthesis.engine import Countable, SegmentAudio
from parrotlet.synthesis.pipeline import Job, finished_job, render
from parrotlet.synthesis.routing import LoadedEngine, Segment
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import TimedMark, TimedWord, fields_of
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.reader import read_script
from parrotlet.text.skipped import Omissions
from parrotlet.text.words import Gap, Sentence, Skipped, Span, Word
from parrotlet.threads import in_order

_LOW_LATENCY_SECONDS = 0.2  # a listener with less in hand gets the start of a sentence before the rest is made
_SHORT_WORDS = 12
_LEAST_SECONDS = 0.125  # worth a step of its own
_MOST_SAMPLES, _RATION_SECONDS = 10 * RATE, 0.5  # to encode in a step
_COSTLY_FORMATS = ("mp3", "opus")
_COUNTED_SECONDS = 5  # in a step
_MOST_HELD_SAMPLES = 600 * RATE  # bounds the memory that a request may take
_READ_FIRST_CHARACTERS = 200  # so that a header can tell all that is skipped; more would delay the first audio
_WORDLESS_SECONDS = 0.2


class EncodedChunk(NamedTuple):
    audio: bytes
    """Encoded, and perhaps empty."""
    seconds: float
    words: list[tuple[TimedWord, Word]]
    """They come with their audio, or ahead of it."""
    marks: list[TimedMark]
    skipped: list[Skipped]
    is_last: bool
    voices: Sequence[LoadedEngine] = ()
    """Which says each of the words."""

    def annotations(self) -> Fields | None:
        """The words with their phones, the marks and what was skipped, for JSON. None if there are none."""
        words = [
            fields_of(timed) | {"pronunciation": word.pronunciation, "guessed": word.guessed}
            for timed, word in self.words
        ]
        marks, skipped = [mark._asdict() for mark in self.marks], [each._asdict() for each in self.skipped]
        return {"words": words, "marks": marks, "skipped": skipped} if words or marks or skipped else None


class _Schedule:
    """Renders each segment in the step that needs it. Once speech has begun, any spare threads work ahead."""

    segments: Iterator[Segment]
    """May be replaced by a copy until the first job is taken."""

    def __init__(self, share: Callable[[], int]) -> None:
        self._share, self.low_latency = share, False

    def __call__(self, segments: Iterator[Segment], rate: int) -> Iterator[Job]:
        self.segments = segments
        return self._jobs(rate)

    def _jobs(self, rate: int) -> Iterator[Job]:
        has_begun = False
        for segment in self.segments:
            if has_begun and (threads := self._share()) > 1:
                ahead = self._while_spare(segment, threads)
                yield from in_order(functools.partial(finished_job, rate=rate), ahead, threads)
            else:
                yield segment, functools.partial(self._render, segment, rate)
            has_begun = has_begun or bool(segment.words)

    def _while_spare(self, first: Segment, threads: int) -> Iterator[Segment]:
        yield first
        while self._share() >= threads and (segment := next(self.segments, None)):
            yield segment

    def _render(self, segment: Segment, rate: int) -> SegmentAudio:
        return render(segment, rate, low_latency=self.low_latency)


class Utterance:
    """Only one thread at a time may call it."""

    def __init__(
        self,
        request: SpeechRequest,
        text: IncomingText,
        lexicon: Lexicon | None,
        backlog: Callable[[], Backlog],
        omissions: Omissions | None = None,
    ) -> None:
        self.seconds = 0.0
        self.omissions = omissions or Omissions()
        self._request, self._text, self._backlog = request, text, backlog
        self._segment: Segment | None = None
        self._unbegun: Iterator[Speech] | None = None
        """The speech of that segment."""
        self._has_ended = self._is_closed = self._is_awaited = False
        self._chunks: Iterator[Speech] | None = None
        self._readings: dict[Span, Word] = {}
        self._voice = request.voice.router.primary
        self._unencoded = np.zeros(0, np.float32)
        self._is_held = not request.is_streamed
        sentences = _sentences_of(request, text, lexicon, backlog, self.omissions)
        self._schedule = _Schedule(lambda: backlog().share if text.ended else 1)  # only text at hand can be read ahead
        self._coming = request.voice.segments(sentences, request.delivery, self._schedule, request.rate)
        # libsndfile cannot read a FLAC of unknown length, valid though it is. So that is counted first, or waited for.
        self._counting = self._count() if request.kind == "flac" and request.is_streamed else iter(())

    @functools.cached_property
    def _encoder(self) -> Encoder:
        """Opened by a worker, since that would hold up the event loop."""
        return Encoder(self._request.kind, self._request.rate)

    def close(self) -> None:
        """Drops the encoder, which may be a process, without waiting for the collector. A step may be under way."""
        self._is_closed = True
        vars(self).pop("_encoder", None)

    @property
    def must_wait(self) -> bool:
        """Whether nothing more can be said without text that may not have come."""
        return not (self._text.ended or self._segment or self._chunks or len(self._unencoded))

    def read(self) -> None:
        """Reads the next segment. While `must_wait`, this blocks, and is no job for a worker."""
        self._segment, self._unbegun = next(self._coming, (None, None))
        self._has_ended = self._segment is None

    def step(self, seconds_in_hand: float) -> EncodedChunk:
        """The next chunk, for a listener who has that much left to play."""
        if empty := next(self._counting, None):
            return empty
        low_latency = seconds_in_hand < _LOW_LATENCY_SECONDS and not self._is_held
        words, marks, skipped, voices = [], [], [], []
        for chunk in self._enough(low_latency=low_latency):
            self._unencoded = np.concatenate([self._unencoded, chunk.samples])
            words += [(word, self._readings[word.span]) for word in chunk.words]
            voices += [self._voice] * len(chunk.words)
            marks += chunk.marks
            skipped += chunk.skipped

        most, rate = _MOST_SAMPLES, self._request.rate
        if self._request.kind in _COSTLY_FORMATS and self._backlog().is_crowd:  # all get a little before any gets much
            most = min(round(max(seconds_in_hand, _RATION_SECONDS) * rate), most)
        samples, self._unencoded = self._unencoded[:most], self._unencoded[most:]
        encoder = self._encoder
        if self._is_closed:  # meanwhile
            self.close()
        encoder.add(samples)
        self.seconds += len(samples) / rate
        if is_last := self._has_ended and not len(self._unencoded):
            encoder.close()
        is_given = is_last or not self._is_held or self.seconds * rate > _MOST_HELD_SAMPLES
        audio = encoder.take() if is_given else b""
        return EncodedChunk(audio, len(samples) / rate, words, marks, skipped, is_last, voices)

    def _count(self) -> Iterator[EncodedChunk]:
        """Finds the length of the whole, at a sixth of the cost of speaking it. Each empty chunk ends a step."""
        self._schedule.segments, segments = itertools.tee(self._schedule.segments)
        count = counted_before = 0
        rate = self._request.rate
        for segment in segments:
            if not isinstance(engine := segment.voice.engine, Countable):
                self._is_held = True
                return
            count += round(segment.silence_seconds * rate)
            count += (
                resampled_count(engine.sample_count(segment.words), segment.voice.rate, rate) if segment.words else 0
            )
            if count - counted_before > _COUNTED_SECONDS * rate:
                counted_before = count
                yield EncodedChunk(b"", 0, [], [], [], is_last=False)
        self._encoder.sample_count = count

    def _enough(self, *, low_latency: bool) -> Iterator[Speech]:
        self._is_awaited = not self.seconds
        while len(self._unencoded) < _LEAST_SECONDS * self._request.rate and (chunk := self._chunk(low_latency)):
            yield chunk
        # What is left of a segment, or the end, is not worth a step, unless someone is waiting for its start.
        if self._request.voice.is_light and self._chunks and not (self._is_awaited and self._schedule.low_latency):
            yield from self._chunks
            self._chunks = None
            if self._text.ended:
                self.read()

    def _chunk(self, low_latency: bool) -> Speech | None:
        while not (chunk := self._chunks and next(self._chunks, None)):
            self._chunks = None
            if self._segment is None and self._text.ended:
                self.read()
            if self._segment is None:
                return None
            self._readings, self._voice = {word.span: word for word in self._segment.words}, self._segment.voice
            # In a steady queue, making a short segment in two steps costs everyone more than it saves its listener.
            is_queued = len(self._segment.words) <= _SHORT_WORDS and self._backlog().is_steady
            self._schedule.low_latency = low_latency and not is_queued
            self._is_awaited = self._is_awaited or self._segment.is_awaited
            self._chunks, self._segment = self._unbegun, None
        return chunk


def _sentences_of(
    request: SpeechRequest,
    text: IncomingText,
    lexicon: Lexicon | None,
    backlog: Callable[[], Backlog],
    omissions: Omissions,
) -> Iterator[Sentence]:
    """What is wrong with a text that is all here comes out first, while a reply can still say so."""
    if request.script is None and text.ended and is_ssml(str(text), request.markup):
        collections.deque(script_of(str(text), request.markup), maxlen=0)
    # A sentence is planned whole before its first sample, so a crowd is all served sooner if each begins with a clause.
    # But a seed promises the same audio under any load.
    eager = request.eager or (request.delivery.seed is None and backlog().is_crowd)
    script = script_of(text, request.markup, eager=request.eager) if request.script is None else request.script
    sentences = read_script(script, request.language, request.voice.language, request.lexicon(lexicon), eager=eager)
    sentences = omissions.counting(sentences)
    if text.ended and text.characters <= _READ_FIRST_CHARACTERS:
        sentences = iter(list(sentences))
    has_audio = False
    for sentence in sentences:
        has_audio = has_audio or bool(sentence.words or sentence.silence_seconds)
        yield sentence
    if not text.characters:
        raise NothingToSayError("nothing to say: the text is empty")
    if not has_audio:  # clients that send a sentence at a time drop the rest of a reply at an error, or at no audio
        yield Sentence([], request.voice.language, Gap.WORD, silence_seconds=_WORDLESS_SECONDS)
