"""Validating a corpus: which segments say what their text says, and all that is wrong with the rest."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from parrotlet.corpus.alignment.aligner import FRAME_SECONDS, Aligned, mean_misfit
from parrotlet.corpus.alignment.corpus_aligner import CorpusAligner
from parrotlet.corpus.alignment.reference import Indices
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.segmentation import Segment, segments_of
from parrotlet.text.languages import language_named
from parrotlet.threads import in_order

_WRONG_TEXT, _WRONG_WORDS = 0.65, 1.2  # mean misfits: over a segment, and over a word or two
_USUAL_SPREAD = 2.5  # where the usual misfit is high, its peaks are higher still
_WORDS_FRAMES = 40
_UNWRITTEN_FRAMES, _AROUND_FRAMES = 28, 120
_SPEECH_RANGE = 10 ** (-15 / 10)  # a breath is fainter than this, beside the loud frames of speech
_QUOTED_WORDS = 5

Made = TypeVar("Made")

_MOST_WORDS = 500  # of each kind that is listed, so that memory stays flat
_QUIET_FRAMES = 6


class Verdict(NamedTuple):
    usable: list[Segment]
    suspects: list[tuple[float, Problem]]
    """Each with its mean misfit."""


def verdict_of(aligned: Aligned) -> Verdict:
    entry, segments = aligned.utterance.entry, list(segments_of(aligned))
    misfit, usable, suspects = aligned.alignment.misfit, [], []
    for segment in segments:
        if fault := next(_faults(aligned, segment), None):
            start, end = (frame * FRAME_SECONDS for frame in (segment.frames.start, segment.frames.stop))
            where = f" from {start:.1f} to {end:.1f} s" if len(segments) > 1 else ""
            suspects.append((mean_misfit(misfit[segment.frames]), Problem(entry.place, f"{entry.name}{where} {fault}")))
        else:
            usable.append(segment)
    if len(suspects) > len(usable) and len(segments) > 1:
        return Verdict([], [(mean_misfit(misfit), Problem(entry.place, f"{entry.name} does not match its text"))])
    return Verdict(usable, suspects)


def _faults(aligned: Aligned, segment: Segment) -> Iterator[str]:
    misfit, power, frames = aligned.alignment.misfit, aligned.utterance.power, segment.frames
    spoken = frames.start + np.flatnonzero(np.isfinite(misfit[frames]))
    if not len(spoken) or misfit[spoken].mean() > _WRONG_TEXT:
        phones = sum(len(group) for word in aligned.utterance.words[segment.words] for group in word.phones)
        yield f"does not match its text ({phones / max(len(spoken), 1) / FRAME_SECONDS:.0f} phones a second)"
    native = misfit[spoken] * _is_native(aligned, segment, spoken)
    local = np.convolve(native, np.ones(_WORDS_FRAMES) / _WORDS_FRAMES, "same")
    if local.max() > max(_WRONG_WORDS, 1 + _USUAL_SPREAD * aligned.alignment.usual_misfit):
        yield f"does not match its text near {_words_near(aligned, spoken[min(local.argmax(), len(spoken) - 1)])}"
    around = np.arange(max(frames.start - _AROUND_FRAMES, 0), min(frames.stop + _AROUND_FRAMES, len(misfit)))
    unwritten = around[np.isnan(misfit[around]) & (power[around] > _SPEECH_RANGE * np.quantile(power[spoken], 0.8))]
    if len(unwritten) > _UNWRITTEN_FRAMES:
        yield f"has speech or noise that its text lacks, near {_words_near(aligned, int(np.median(unwritten)))}"


def _is_native(aligned: Aligned, segment: Segment, frames: Indices) -> NDArray[np.bool_]:
    """False in an English word amid Mandarin, which each speaker says in their own way."""
    is_chinese = np.array([word.language == "zh" for word in aligned.utterance.words[segment.words]])
    word = np.searchsorted(aligned.word_frames(segment.words)[:-1, 1], frames, side="right")
    return is_chinese[word] == is_chinese.any()


def _words_near(aligned: Aligned, frame: int) -> str:
    first = max(int(np.searchsorted(aligned.word_frames()[:, 1], frame)) - _QUOTED_WORDS // 2, 0)
    words = aligned.utterance.words[first : first + _QUOTED_WORDS]
    return repr(language_named(words[0].language).word_separator.join(word.written for word in words))


class AudioQuality(NamedTuple):
    """What is known of the sound of a usable recording."""

    entry: Entry
    source_rate: int
    noise_db: float | None
    """How far its pauses are below its speech, if it has any."""
    clipped_share: float
    channels_cancel: bool


class Validation:
    """Fills as `usable` is consumed."""

    def __init__(self, aligner: CorpusAligner, problems: Iterable[Problem]) -> None:
        self.aligner, self.problems = aligner, list(problems)
        self.suspects: list[tuple[float, Problem]] = []
        self.sounds: list[AudioQuality] = []
        self.examined, self.clips, self.seconds = 0, 0, 0.0
        self.phones: collections.Counter[str] = collections.Counter()
        self.guessed: dict[str, str] = {}
        self.expanded: dict[str, str] = {}

    def usable(self, make: Callable[[Aligned, list[Segment]], Made]) -> Iterator[Made]:
        """What `make`, on several threads, makes of each recording that has usable segments, in order."""

        def work(entry: Entry) -> Problem | tuple[Aligned, Verdict, list[Made]]:
            aligned = self.aligner.aligned(entry)
            if isinstance(aligned, Problem):
                return aligned
            verdict = verdict_of(aligned)
            return aligned, verdict, [make(aligned, verdict.usable)] if verdict.usable else []

        for result in in_order(work, self.aligner.entries, self.aligner.threads):
            self.examined += 1
            if isinstance(result, Problem):
                self.problems.append(result)
            else:
                self._note(*result[:2])
                yield from result[2]

    def _note(self, aligned: Aligned, verdict: Verdict) -> None:
        utterance, recording = aligned.utterance, aligned.utterance.recording
        seconds = sum(each.frames.stop - each.frames.start for each in verdict.usable) * FRAME_SECONDS
        self.suspects += verdict.suspects
        if not verdict.usable:
            return
        self.clips, self.seconds = self.clips + len(verdict.usable), self.seconds + seconds
        faults = recording.clipped_share, recording.channels_cancel
        self.sounds.append(AudioQuality(utterance.entry, recording.source_rate, _noise_db(aligned), *faults))
        if utterance.skipped:
            message = (
                f"the text of {utterance.entry.name} has {' '.join(utterance.skipped)[:40]!r}, which is not spoken"
            )
            self.problems.append(Problem(utterance.entry.place, message, left_out=False))
        for word in itertools.chain.from_iterable(utterance.words[segment.words] for segment in verdict.usable):
            self.phones.update(phone.symbol for group in word.phones for phone in group)
            if word.guessed and len(self.guessed) < _MOST_WORDS:
                self.guessed.setdefault(word.written, word.pronunciation)
            if _letters(word.written) != _letters(word.spoken) and len(self.expanded) < _MOST_WORDS:
                self.expanded.setdefault(word.written, word.spoken)


def _noise_db(aligned: Aligned) -> float | None:
    power, paused = aligned.utterance.power, np.isnan(aligned.alignment.misfit)
    if paused.sum() < _QUIET_FRAMES:
        return None
    return float(10 * np.log10(power[~paused].mean() / np.quantile(power[paused], 0.25)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
