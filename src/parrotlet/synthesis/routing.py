"""Deciding which voice says each stretch of a text, and after how long a pause."""

import dataclasses
import functools
import itertools
import math
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from parrotlet.errors import ParrotletWarning
from parrotlet.synthesis.clauses import clauses_of
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend, Engine
from parrotlet.synthesis.engines import open_engine
from parrotlet.synthesis.pipeline import Part
from parrotlet.text.words import Gap, Sentence, Style, Word
from parrotlet.voices.catalogue import DEFAULT_VOICES, bundled_names, bundled_voice
from parrotlet.voices.file import Manifest, VoiceFile

# On top of the eighth of a second that the voices leave around a sentence.
PAUSE_SECONDS = {Gap.WORD: 0.0, Gap.CLAUSE: 0.12, Gap.SENTENCE: 0.3, Gap.PARAGRAPH: 0.7, Gap.SECTION: 1.3}
_SILENCE_PIECE_SECONDS = 2


class Actor(NamedTuple):
    engine: Engine
    rate: int


class Cast:
    """A voice, and the bundled ones that stand in where the text names them or is in a language that it lacks."""

    def __init__(
        self, file: VoiceFile, threads: int, stand_ins: dict[str, Actor] | None = None, backend: Backend | None = None
    ) -> None:
        """Casts that are given the same `stand_ins` open each bundled voice only once."""
        self._threads, self._backend = threads, backend
        self.lead = self._opened(file)
        self._stand_ins = {} if stand_ins is None else stand_ins
        self._file = file
        self._lock = threading.Lock()

    def parts(self, sentences: Iterable[Sentence], delivery: Delivery) -> Iterator[Part]:
        first_seed = int.from_bytes(os.urandom(4)) if delivery.seed is None else int(delivery.seed)
        seeds = itertools.count((first_seed % (1 << 32)) << 31)
        begun = False
        lead_speaker = delivery.speaker_among(self._file.manifest.speakers)
        chosen = functools.lru_cache(64)(self._chosen)  # so that each text warns once
        for sentence in sentences:
            silence = sentence.silence_seconds
            if silence is None:
                silence = PAUSE_SECONDS[sentence.gap] / delivery.speed if begun else 0.0
            begun = begun or bool(sentence.words)
            for _ in range(math.ceil(silence / _SILENCE_PIECE_SECONDS) - 1):  # a long one would take much memory
                yield self.silence(_SILENCE_PIECE_SECONDS)
                silence -= _SILENCE_PIECE_SECONDS
            marks, skipped = sentence.marks, sentence.skipped
            stretches = list(self._stretches(sentence, delivery, chosen)) or [(self.lead, [])]
            for (actor, words), (_, following) in itertools.pairwise([*stretches, (self.lead, [])]):
                own = [mark for mark in marks if not following or mark.position <= words[-1].span[0]]
                speaker = lead_speaker if actor is self.lead else None
                unfinished = bool(following) and following[0].span is words[-1].span
                yield Part(silence, words, actor.engine, actor.rate, speaker, next(seeds), own, skipped, unfinished)
                marks, skipped = marks[len(own) :], []
                silence = PAUSE_SECONDS[Gap.CLAUSE] / delivery.speed if words and words[-1].punctuation else 0.0

    def silence(self, seconds: float) -> Part:
        return Part(seconds, [], self.lead.engine, self.lead.rate, None, 0)

    def _stretches(
        self, sentence: Sentence, delivery: Delivery, chosen: Callable[..., Actor]
    ) -> Iterator[tuple[Actor, list[Word]]]:
        words = sentence.words
        if not words:
            return
        if delivery[:3] != Style() or any(word.style != Style() for word in words):
            words = [dataclasses.replace(word, style=delivery.style_of(word.style)) for word in words]
        main = self._able(chosen(sentence.voice, sentence.gender, sentence.language), sentence.language)
        for actor, run in itertools.groupby(words, lambda word: self._able(main, word.language)):
            for clause in clauses_of(list(run), actor.engine.max_tokens):
                yield actor, clause

    def _chosen(self, name: str | None, gender: str | None, language: str) -> Actor:
        """The voice of that name, or else one of that gender, or else the lead."""
        if name:
            if name.lower() in self._stand_ins or name.lower() in bundled_names():
                return self._stand_in(name)
            if name.lower() in (self._file.manifest.name.lower(), self._file.path.stem.lower()):
                return self.lead
            known = ", ".join(sorted({*bundled_names(), *self._stand_ins})[:20])
            _warn(f"SSML names an unknown voice, so another speaks: {name[:60]!r} is not one of {known}")
        if not gender or _gender_of(self._file.manifest) == gender:
            return self.lead
        for each in bundled_names():
            manifest = bundled_voice(each).manifest
            if (manifest.language, _gender_of(manifest)) == (language, gender):
                return self._stand_in(each)
        _warn(f"SSML asks for a {gender} voice, and none speaks {language}")
        return self.lead

    def _able(self, actor: Actor, language: str) -> Actor:
        if language in actor.engine.languages:
            return actor
        return self.lead if language in self.lead.engine.languages else self._stand_in(DEFAULT_VOICES[language])

    def _stand_in(self, name: str) -> Actor:
        name = name.lower()
        with self._lock:
            if name not in self._stand_ins:
                file = bundled_voice(name)
                self._stand_ins[name] = self.lead if file.path == self._file.path else self._opened(file)
            return self._stand_ins[name]

    def _opened(self, file: VoiceFile) -> Actor:
        engine = self._backend.open_engine(file) if self._backend else open_engine(file, self._threads)
        return Actor(engine, file.manifest.rate)


def _gender_of(manifest: Manifest) -> str | None:
    found = re.search(r"\b(?:fe)?male\b", manifest.description.lower())
    return found[0] if found else None


def _warn(message: str) -> None:
    warnings.warn_explicit(message, ParrotletWarning, "parrotlet", 0)
