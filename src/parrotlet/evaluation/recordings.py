"""Choosing the recordings that a voice is compared with: those that its training held out."""

import itertools
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import RATE
from parrotlet.audio.samples import Samples
from parrotlet.corpus.alignment.aligner import FRAME_SECONDS
from parrotlet.corpus.alignment.corpus_aligner import CorpusAligner
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.recording import streamed
from parrotlet.corpus.segmentation import clip_of, held_out_texts, rank_of, texts_of
from parrotlet.corpus.source import Corpus, Source
from parrotlet.corpus.validation import verdict_of
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.evaluation.sentences import fault_of
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import TimedWord
from parrotlet.synthesis.voice import Voice
from parrotlet.text.languages import language_named
from parrotlet.text.words import Word

_FULL_WIDTH = str.maketrans(",.!?;:", "，。！？；：")


class Recordings(NamedTuple):
    clips: list[Speech]
    """Each with its text as `source`, and its words' times. No text comes twice."""
    held_out: bool
    """Whether `parrotlet train`, given this corpus, leaves them alone."""


def recordings_for(voice: Voice, source: Source, count: int) -> Recordings:
    """At most `count`, of `source.speaker` if there are several."""
    everyone = Corpus(source._replace(speaker=None))
    if source.speaker is None and (voice.speakers or everyone.speakers):
        names = voice.speakers or everyone.speakers
        raise InputError(f"say whose recordings to compare with, as in --speaker {names[0]}")
    corpus = everyone if source.speaker is None or (voice.speakers and not everyone.speakers) else Corpus(source)
    if corpus.language != voice.language:
        raise InputError(f"the recordings are in {corpus.language}, and the voice speaks {voice.language}")
    aligner, trained_on = corpus.validation(voice.threads).aligner, everyone if voice.speakers else corpus

    told: set[Problem] = set()
    takes = {entry.text: entry for entry in corpus.entries}
    texts = held_out_texts(entry.text for entry in trained_on.entries)
    entries = [takes[text] for text in texts if text in takes and not fault_of(text, voice.language)]
    clips = list(itertools.islice((clip for text, clip in _clips(aligner, entries, told) if text in takes), count))
    if len(clips) >= min(count, 2):
        return Recordings(clips, held_out=True)

    # Long recordings are held out clip by clip, so all of them have to be cut.
    seen: set[str] = set()
    first: dict[str, Speech] = {}
    for text, clip in _clips(aligner, corpus.entries, told):
        seen.add(text)
        first = dict(sorted((first | {text: clip}).items(), key=lambda pair: rank_of(pair[0]))[:count])
    if not first:
        raise InputError(f"no recording in {source.path} is usable: `parrotlet check` says why")
    spared = len(held_out_texts(seen)) if trained_on.entries == corpus.entries else 0
    return Recordings(list(first.values())[: spared or count], held_out=spared > 0)


def _clips(aligner: CorpusAligner, entries: Iterable[Entry], told: set[Problem]) -> Iterator[tuple[str, Speech]]:
    """Each with the text that it is held out by. A short recording is taken just as it is in its file."""
    for entry in entries:
        aligned = aligner.aligned(entry)
        if isinstance(aligned, Problem):
            _leave_out(aligned, told)
            continue
        verdict = verdict_of(aligned)
        for _, problem in verdict.suspects:
            _leave_out(problem, told)
        clips = [clip_of(aligned, segment) for segment in verdict.usable]
        texts = texts_of(clips)
        if entry.text in texts and not verdict.suspects:
            with streamed(entry.audio) as stream:
                samples, seconds = np.concatenate(list(stream.pieces)), aligned.word_frames() * FRAME_SECONDS
            speeches = [_speech(samples, stream.rate, aligned.utterance.words, seconds)]
        else:
            speeches = [_speech(c.samples, RATE, c.words, c.heard_seconds[np.array(c.tokens.words)]) for c in clips]
        for text, speech in zip(texts, speeches, strict=False):
            if not fault_of(speech.source, aligner.language):
                yield text, speech


def _leave_out(problem: Problem, told: set[Problem]) -> None:
    if problem not in told:
        told.add(problem)
        warnings.warn(f"left out {problem}", ParrotletWarning, stacklevel=2)


def _speech(samples: Samples, rate: int, words: Sequence[Word], seconds: NDArray[np.floating]) -> Speech:
    """The text is made from the words, since a transcript may be longer, or hold pronunciations in braces."""
    text, timed = "", []
    for word, (start, end) in zip(words, seconds.tolist(), strict=True):
        text += language_named(word.language).word_separator * bool(text)
        span, mark = (len(text), len(text) + len(word.written)), word.punctuation
        timed.append(TimedWord(word.written, span, start, end, word.spoken, mark))
        text += word.written
        if word.written[-1:] != mark:
            text += mark.translate(_FULL_WIDTH) if word.language == "zh" else mark
    return Speech(samples, rate, timed, source=text)
