"""A loaded voice."""

import math
from collections.abc import Iterable, Iterator

from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.frontend import LexiconSource, fragments_of, sentences_of
from parrotlet.synthesis.pipeline import synthesize
from parrotlet.synthesis.routing import VoiceRouter
from parrotlet.synthesis.speech import Speech
from parrotlet.text.skipped import Source, reporting_skipped
from parrotlet.text.words import Sentence
from parrotlet.threads import thread_count
from parrotlet.voices.file import VoiceFile


class Voice:
    """Made by `parrotlet.load`. Threads may share one."""

    def __init__(self, file: VoiceFile, threads: int | None = None, backend: Backend | None = None) -> None:
        self.file, self.threads = file, thread_count(threads)
        manifest = file.manifest
        self.name, self.language, self.rate = manifest.name, manifest.language, manifest.rate
        self.speakers = manifest.speakers
        self.router, self._backend = VoiceRouter(file, self.threads, backend=backend), backend
        self.is_light = self.router.primary.engine.is_light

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
    ) -> Speech:
        """All of the text at once: the chunks of `stream`, joined.

        `speed` and `volume` are factors, and `pitch` is in semitones. Equal seeds give equal samples.
        """
        source = "".join(fragments_of(text))
        sentences = sentences_of(source, language=language, prefer=self.language, markup=markup, lexicon=lexicon)
        delivery = Delivery(speed, pitch, volume, seed, speaker)
        return Speech.joined(self.synthesize(sentences, delivery, source=source), source)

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
    ) -> Iterator[Speech]:
        """Chunks of speech as they are made. The text may be an iterable of fragments, cut anywhere."""
        at_hand = isinstance(text, str | list | tuple)
        sentences = sentences_of(text, language=language, prefer=self.language, markup=markup, lexicon=lexicon)
        delivery, source = Delivery(speed, pitch, volume, seed, speaker), text if isinstance(text, str) else ""
        return self.synthesize(sentences, delivery, low_latency=True, read_ahead=at_hand, source=source)

    def synthesize(
        self,
        sentences: Iterable[Sentence],
        delivery: Delivery,
        *,
        low_latency: bool = False,
        read_ahead: bool = True,
        share: float = 1.0,
        source: Source = "",
    ) -> Iterator[Speech]:
        """Speak text that has been read, on a `share` of the threads.

        Reading ahead is faster, but would stall on text yet to arrive. The `source` places what is skipped.
        """
        delivery.check(self.speakers)
        segments = self.router.segments(reporting_skipped(sentences, need_words=True, source=source), delivery)
        threads = math.ceil(share * self.threads) if read_ahead else 1
        return synthesize(
            segments, self.rate, threads=threads, low_latency=low_latency, backend=self._backend if read_ahead else None
        )
