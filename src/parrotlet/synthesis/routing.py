"""Cutting sentences into segments: which voice says each stretch of a text, and after how long a pause."""

import dataclasses
import functools
import itertools
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from parrotlet.errors import ParrotletWarning
from parrotlet.files import PathLike, digest_of
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend, Engine, open_engine
from parrotlet.synthesis.families import engine_kind
from parrotlet.text.languages import language_named
from parrotlet.text.words import Gap, Mark, Sentence, Skipped, Style, Word
from parrotlet.voices.catalogue import bundled_names, bundled_voice, default_voice, find_voice
from parrotlet.voices.file import VoiceFile

# On top of the eighth of a second that the voices leave around a sentence.
PAUSE_SECONDS = {Gap.WORD: 0.0, Gap.CLAUSE: 0.12, Gap.SENTENCE: 0.3, Gap.PARAGRAPH: 0.7, Gap.SECTION: 1.3}
_SILENCE_PIECE_SECONDS = 2
# A reader with no comma to go by breathes before one of these.
_OPENERS = frozenset(
    {"and", "but", "or", "because", "which", "that", "who", "when", "where", "while", "if", "although", "so", "until"}
)


class LoadedEngine(NamedTuple):
    engine: Engine
    rate: int
    is_light: bool


class Segment(NamedTuple):
    """A silence, and then what one engine says in one call, which may be nothing."""

    silence_seconds: float
    words: Sequence[Word]
    voice: LoadedEngine
    speaker: str | None
    seed: int
    marks: Sequence[Mark] = ()
    skipped: Sequence[Skipped] = ()
    unfinished: bool = False
    """Whether the last word goes on in the next segment."""
    is_awaited: bool = False
    """As the sentence's."""


class VoiceRouter:
    """A primary voice, and its fallbacks for a text that names another voice or is in a language that it lacks."""

    def __init__(
        self,
        file: VoiceFile,
        threads: int,
        fallbacks: dict[str, LoadedEngine] | None = None,
        backend: Backend | None = None,
    ) -> None:
        """Routers that are given the same `fallbacks` open each bundled voice only once."""
        self._threads, self._backend = threads, backend
        self.primary = self._opened(file)
        self._fallbacks = {} if fallbacks is None else fallbacks
        self._file = file
        self._added: dict[str, LoadedEngine] = {}
        self._lock = threading.Lock()

    def add(self, voice: PathLike | None) -> str | None:
        """Open a bundled voice or a file. Sentences ask for it by the result, which changes with the file."""
        if voice is None:
            return None
        file = find_voice(voice)
        name = f"{file.manifest.name} {digest_of(file.path)}"
        with self._lock:
            if name not in self._added:
                self._added[name] = self._opened(file)
        return name

    def segments(self, sentences: Iterable[Sentence], delivery: Delivery) -> Iterator[Segment]:
        first_seed = int.from_bytes(os.urandom(4)) if delivery.seed is None else int(delivery.seed)
        seeds = itertools.count((first_seed % (1 << 32)) << 31)
        begun = False
        primary_speaker = delivery.speaker_among(self._file.manifest.speakers)
        chosen = functools.lru_cache(64)(self._chosen)  # so that each text warns once
        for sentence in sentences:
            silence = sentence.silence_seconds
            if silence is None:
                silence = PAUSE_SECONDS[sentence.gap] / delivery.speed if begun else 0.0
            begun = begun or bool(sentence.words)
            for _ in range(math.ceil(silence / _SILENCE_PIECE_SECONDS) - 1):  # a long one would take much memory
                yield Segment(_SILENCE_PIECE_SECONDS, [], self.primary, None, 0)
                silence -= _SILENCE_PIECE_SECONDS
            marks, skipped = sentence.marks, sentence.skipped
            stretches = list(self._stretches(sentence, delivery, chosen)) or [(self.primary, [])]
            for (loaded, words), (_, following) in itertools.pairwise([*stretches, (self.primary, [])]):
                own = [mark for mark in marks if not following or mark.position <= words[-1].span[0]]
                speaker = primary_speaker if loaded is self.primary else None
                unfinished = bool(following) and following[0].span is words[-1].span
                yield Segment(
                    silence, words, loaded, speaker, next(seeds), own, skipped, unfinished, sentence.is_awaited
                )
                marks, skipped = marks[len(own) :], []
                silence = PAUSE_SECONDS[Gap.CLAUSE] / delivery.speed if words and words[-1].punctuation else 0.0

    def _stretches(
        self, sentence: Sentence, delivery: Delivery, chosen: Callable[..., LoadedEngine]
    ) -> Iterator[tuple[LoadedEngine, list[Word]]]:
        words = sentence.words
        if not words:
            return
        if delivery[:3] != Style() or any(word.style != Style() for word in words):
            words = [dataclasses.replace(word, style=delivery.style_of(word.style)) for word in words]
        main = self._able(chosen(sentence.voice, sentence.gender, sentence.language), sentence.language)
        for loaded, run in itertools.groupby(words, lambda word: self._able(main, word.language)):
            for clause in clauses_of(list(run), loaded.engine.max_tokens):
                yield loaded, clause

    def _chosen(self, name: str | None, gender: str | None, language: str) -> LoadedEngine:
        """The voice of that name, or else one of that gender, or else the primary."""
        if name in self._added:
            if language not in self._added[name].engine.languages:
                _warn(f"the voice {name.rpartition(' ')[0]} does not speak {language}, so another says that dialogue")
            return self._added[name]
        if name:
            if name.lower() in self._fallbacks or name.lower() in bundled_names():
                return self._fallback(name, lambda: bundled_voice(name))
            if name.lower() in (self._file.manifest.name.lower(), self._file.path.stem.lower()):
                return self.primary
            known = ", ".join(sorted({*bundled_names(), *self._fallbacks})[:20])
            _warn(f"SSML names an unknown voice, so another speaks: {name[:60]!r} is not one of {known}")
        if not gender or self._file.manifest.gender == gender:
            return self.primary
        files = [file for file in map(bundled_voice, bundled_names()) if file.manifest.gender == gender]
        if able := [file for file in files if file.manifest.language == language]:
            return self._fallback(able[0].path.stem, lambda: able[0])
        _warn(f"SSML asks for a {gender} voice, and none speaks {language}")
        return self.primary

    def _able(self, loaded: LoadedEngine, language: str) -> LoadedEngine:
        if language in loaded.engine.languages:
            return loaded
        if language in self.primary.engine.languages:
            return self.primary
        return self._fallback(language_named(language).default_voice or "", lambda: default_voice(language))

    def _fallback(self, name: str, find: Callable[[], VoiceFile]) -> LoadedEngine:
        name = name.lower()
        with self._lock:
            if name not in self._fallbacks:
                file = find()
                self._fallbacks[name] = self.primary if file.path == self._file.path else self._opened(file)
            return self._fallbacks[name]

    def _opened(self, file: VoiceFile) -> LoadedEngine:
        engine = self._backend.open_engine(file) if self._backend else open_engine(file, self._threads)
        return LoadedEngine(engine, file.manifest.rate, engine_kind(file).is_light)


def _warn(message: str) -> None:
    warnings.warn_explicit(message, ParrotletWarning, "parrotlet", 0)


def clauses_of(words: list[Word], max_tokens: int) -> Iterator[list[Word]]:
    """Stretches that an engine can say in one call. A word that is too long comes back as several with one span."""
    ends = list(itertools.accumulate(map(_tokens, words)))
    if ends[-1] <= max_tokens:
        yield words
    elif len(words) == 1:
        for half in _halves(words[0]):
            yield from clauses_of([half], max_tokens)
    else:
        cut = min(range(1, len(words)), key=lambda at: abs(ends[at - 1] / ends[-1] - 0.5) - _ease(words, at))
        yield from clauses_of(words[:cut], max_tokens)
        yield from clauses_of(words[cut:], max_tokens)


def _tokens(word: Word) -> int:
    return sum(map(len, word.phones)) + len(word.phones) + bool(word.punctuation)


def _ease(words: list[Word], cut: int) -> float:
    """How far from the middle, as a share of the sentence, it is worth going for this cut."""
    if mark := words[cut - 1].punctuation:
        return 0.4 if mark == "," else 0.48
    return 0.15 if words[cut].spoken in _OPENERS else 0.0


def _halves(word: Word) -> tuple[Word, Word]:
    groups = word.phones
    if len(groups) == 1:
        middle = len(groups[0]) // 2
        groups = (groups[0][:middle], groups[0][middle:])
    middle = len(groups) // 2
    first = dataclasses.replace(word, phones=groups[:middle], punctuation="")
    return first, dataclasses.replace(word, phones=groups[middle:])
