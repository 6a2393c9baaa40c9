"""A loaded voice."""

import functools
import math
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator

from parrotlet.audio.resample import checked_rate
from parrotlet.files import PathLike
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.frontend import LexiconSource, fragments_of, sentences_of
from parrotlet.synthesis.pipeline import Schedule, read_ahead_schedule, synthesize
from parrotlet.synthesis.routing import LoadedEngine, Segment, VoiceRouter
from parrotlet.synthesis.speech import Speech
from parrotlet.text.script import FLUSH
from parrotlet.text.skipped import Source, reporting_skipped
from parrotlet.text.words import Sentence
from parrotlet.threads import thread_count
from parrotlet.voices.file import VoiceFile


class Voice:
    """A voice that is ready to speak. Get one from `parrotlet.load`. Threads may share it.

    Attributes:
        name (str): Its name.
        language (str): The code of its own language, such as `"en"`. A bundled voice says any text in a language
            that it lacks.
        rate (int): The sample rate of its speech, in Hz.
        speakers (list[str]): The names that `speaker` takes. Empty for a voice of one speaker.
        threads (int): How many threads it may use.
    """

    def __init__(
        self,
        file: VoiceFile,
        threads: int | None = None,
        backend: Backend | None = None,
        fallbacks: dict[str, LoadedEngine] | None = None,
    ) -> None:
        self.file, self.threads = file, thread_count(threads)
        manifest = file.manifest
        self.name, self.language, self.rate = manifest.name, manifest.language, manifest.rate
        self.speakers = manifest.speakers
        self.router, self._backend = VoiceRouter(file, self.threads, fallbacks, backend), backend
        self.is_light = self.router.primary.is_light
        self._cores = threading.Semaphore(self.threads)

    def __repr__(self) -> str:
        return f"<Voice {self.name} ({self.language}, {self.rate} Hz)>"

    def say(
        self,
        text: str | Iterable[str],
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        seed: int | None = None,
        markup: str = "plain",
        language: str | None = None,
        lexicon: LexiconSource | None = None,
        speaker: str | int | None = None,
        sample_rate: int | None = None,
        dialogue_voice: PathLike | None = None,
    ) -> Speech:
        """Speak a whole text. The result equals the chunks of `stream`, joined.

        Args:
            text: A string, or strings that are joined with nothing between them.
            speed: A factor, from 0.25 to 4.
            pitch: A shift in semitones, from -12 to 12.
            volume: A factor, from 0 to 4. A limiter keeps loud speech from clipping.
            seed: Equal seeds give equal samples. By default, each call draws a new one.
            markup: `"plain"`, `"markdown"`, `"html"` or `"ssml"`.
            language: A code, such as `"en"` or `"zh"`. By default each sentence's letters choose, and the voice's
                own language wins among those of its script.
            lexicon: Your own pronunciations: a `Lexicon`, the path of a lexicon file, or a mapping from words to
                pronunciations.
            speaker: One of `speakers`, by name or by number from 0.
            sample_rate: In Hz, from 1,000 to 384,000. By default, the voice's own `rate`.
            dialogue_voice: A bundled voice's name or a voice file, which says the quoted speech.

        Returns:
            The audio, with the time of each word.

        Raises:
            NothingToSayError: The text has no word that can be spoken.
            InputError: An option is out of range, or the markup or the lexicon is not valid.

        Warns:
            ParrotletWarning: Part of the text was skipped, or was not spoken as asked.
        """
        fragments = list(fragments_of(text))
        source = "".join(fragments)
        text = fragments if any(fragment is FLUSH for fragment in fragments) else source
        sentences = sentences_of(
            text,
            language=language,
            prefer=self.language,
            markup=markup,
            lexicon=lexicon,
            dialogue_voice=self.router.add(dialogue_voice),
        )
        delivery = Delivery(speed, pitch, volume, seed, speaker)
        return Speech.joined(self.synthesize(sentences, delivery, source=source, rate=sample_rate), source)

    def stream(
        self,
        text: str | Iterable[str],
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        seed: int | None = None,
        markup: str = "plain",
        language: str | None = None,
        lexicon: LexiconSource | None = None,
        speaker: str | int | None = None,
        sample_rate: int | None = None,
        dialogue_voice: PathLike | None = None,
        eager: bool = False,
    ) -> Iterator[Speech]:
        """Speak a text in chunks, of which the first comes as soon as it can. The options are those of `say`.

        Args:
            text: A string, or an iterable of fragments that are cut anywhere and may still be arriving, as from a
                language model. A sentence is spoken once its end is certain, or at the fragment `parrotlet.FLUSH`.
            eager: Start at the first clause of the opening sentence, and of the first after each flush.

        Yields:
            Chunks of speech. Their words' times and spans count from the start of the stream.

        Raises:
            InputError: As in `say`. A fault in the text is raised when the stream reaches it.
        """
        at_hand = isinstance(text, str | list | tuple)
        sentences = sentences_of(
            text,
            language=language,
            prefer=self.language,
            markup=markup,
            lexicon=lexicon,
            eager=eager,
            dialogue_voice=self.router.add(dialogue_voice),
        )
        delivery, source = Delivery(speed, pitch, volume, seed, speaker), text if isinstance(text, str) else ""
        return self.synthesize(
            sentences, delivery, low_latency=True, read_ahead=at_hand, source=source, rate=sample_rate
        )

    def astream(
        self,
        text: str | Iterable[str] | AsyncIterable[str],
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        seed: int | None = None,
        markup: str = "plain",
        language: str | None = None,
        lexicon: LexiconSource | None = None,
        speaker: str | int | None = None,
        sample_rate: int | None = None,
        dialogue_voice: PathLike | None = None,
        eager: bool = False,
    ) -> AsyncGenerator[Speech, None]:
        """`stream` for asyncio, with the same options and the same chunks. It never blocks the event loop.

        Cancelling its task or closing it stops the work, and closes a `text` that is an async generator.

        Args:
            text: A string, or an iterable or async iterable of fragments. A plain iterable is read on another thread.

        Yields:
            Chunks of speech, as in `stream`.

        Raises:
            InputError: As in `stream`, but not before the first chunk is awaited. Errors of `text` pass through.
        """
        from parrotlet.synthesis.asynchronous import in_thread  # asyncio is slow to import

        stream = functools.partial(
            self.stream,
            speed=speed,
            pitch=pitch,
            volume=volume,
            seed=seed,
            markup=markup,
            language=language,
            lexicon=lexicon,
            speaker=speaker,
            sample_rate=sample_rate,
            dialogue_voice=dialogue_voice,
            eager=eager,
        )
        return in_thread(stream, text, self._cores)

    def synthesize(
        self,
        sentences: Iterable[Sentence],
        delivery: Delivery,
        *,
        low_latency: bool = False,
        read_ahead: bool = True,
        share: float = 1.0,
        source: Source = "",
        rate: int | None = None,
    ) -> Iterator[Speech]:
        """Speak text that has been read, on a `share` of the threads.

        Reading ahead is faster, but would stall on text yet to arrive. The `source` places what is skipped.
        """
        threads, backend = (math.ceil(share * self.threads), self._backend) if read_ahead else (1, None)
        schedule = functools.partial(read_ahead_schedule, threads=threads, low_latency=low_latency, backend=backend)
        segments = self.segments(reporting_skipped(sentences, need_words=True, source=source), delivery, schedule, rate)
        return (chunk for _, chunks in segments for chunk in chunks)

    def segments(
        self, sentences: Iterable[Sentence], delivery: Delivery, schedule: Schedule, rate: int | None = None
    ) -> Iterator[tuple[Segment, Iterator[Speech]]]:
        """`pipeline.synthesize` with this voice, for a caller that has its own schedule, such as the server."""
        delivery.check(self.speakers)
        return synthesize(sentences, self.router, delivery, schedule, self.rate if rate is None else checked_rate(rate))
