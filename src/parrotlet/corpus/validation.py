"""Validating a corpus: which segments say what their text says, and the report of all that is wrong with the rest."""

import collections
import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import RATE
from parrotlet.corpus.alignment.aligner import FRAME_SECONDS, Aligned, mean_misfit
from parrotlet.corpus.alignment.corpus_aligner import CorpusAligner
from parrotlet.corpus.alignment.reference import Indices
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.prompts import prompts
from parrotlet.corpus.segmentation import Segment, segments_of
from parrotlet.corpus.transcript import phone_name, read_transcript
from parrotlet.errors import InputError
from parrotlet.text.languages import language_named
from parrotlet.text.words import Phone
from parrotlet.threads import in_order

_WRONG_TEXT, _WRONG_WORDS = 0.65, 1.2  # mean misfits: over a segment, and over a word or two
_USUAL_SPREAD = 2.5  # where the usual misfit is high, its peaks are higher still
_WORDS_FRAMES = 40
_UNWRITTEN_FRAMES, _AROUND_FRAMES = 28, 120
_SPEECH_RANGE = 10 ** (-15 / 10)  # a breath is fainter than this, beside the loud frames of speech
_QUOTED_WORDS = 5
_MOST_WORDS = 500  # of each kind that is listed, so that memory stays flat
_QUIET_FRAMES = 6

_NOISY_DB, _NOISIER_DB = 25, 10
_CLIPPED_SHARE = 0.001
_RARE_COUNT, _ENOUGH_MINUTES = 3, 5
_MOST_NAMED = 0.2  # a fault of more of the recordings than this is the corpus's, and is told once
_SHOWN_WORDS = 40

Made = TypeVar("Made")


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
    """Of a usable recording."""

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
        self.recordings: list[AudioQuality] = []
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
        utterance, entry, recording = aligned.utterance, aligned.utterance.entry, aligned.utterance.recording
        seconds = sum(each.frames.stop - each.frames.start for each in verdict.usable) * FRAME_SECONDS
        self.suspects += verdict.suspects
        if not verdict.usable:
            return
        self.clips, self.seconds = self.clips + len(verdict.usable), self.seconds + seconds
        faults = recording.clipped_share, recording.channels_cancel
        self.recordings.append(AudioQuality(entry, recording.source_rate, _noise_db(aligned), *faults))
        if utterance.skipped:
            message = f"the text of {entry.name} has {' '.join(utterance.skipped)[:40]!r}, which is not spoken"
            self.problems.append(Problem(entry.place, message, left_out=False))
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


def problems_of(validation: Validation) -> list[Problem]:
    """Those that cost a clip come first: bad files in order of place, and then mismatches, the worst first."""
    suspects = [problem for _, problem in sorted(validation.suspects, reverse=True)]
    found = sorted([*validation.problems, *_audio_problems(validation)], key=_by_place)
    return sorted([*found, *suspects], key=lambda problem: not problem.left_out)


def problem_lines(validation: Validation, most: int | None = None) -> Iterator[str]:
    problems = problems_of(validation)
    for left_out, group in itertools.groupby(problems[:most], key=lambda problem: problem.left_out):
        yield "Left out:" if left_out else "Used all the same:"
        yield from map(str, group)
    if most is not None and len(problems) > most:
        yield f"There are {len(problems) - most} more, which parrotlet check lists."
    if len(validation.suspects) > max(validation.clips, 2):
        yield (
            "Most texts do not match their audio: are the rows shifted, or is the wrong column taken for the text? "
            "The speech must be clear, and in English or Mandarin."
        )


def require_usable(validation: Validation) -> None:
    if not validation.clips:
        raise InputError(f"no recording is usable: fix the problems above, such as {problems_of(validation)[0]}")


def summary(validation: Validation) -> str:
    used = f"{len(validation.recordings)} of {validation.examined} recording{'s' * (validation.examined != 1)}"
    return f"{validation.seconds / 60:.1f} minutes of usable speech, from {used}"


def remarks(validation: Validation) -> Iterator[str]:
    """What is worth knowing of the corpus as a whole."""
    if (noise_db := _typical_noise_db(validation)) is not None:
        advice = ": a voice will learn it, so record somewhere quieter or nearer the microphone"
        yield f"Noise is {noise_db:.0f} dB below the speech{advice if noise_db < _NOISY_DB else ''}."
    if validation.clips and (rare := _rare_phones(validation)):
        yield f"Phones that are missing, or heard under {_RARE_COUNT} times: {' '.join(rare)}"
    if 0 < validation.seconds < 60 * _ENOUGH_MINUTES:
        yield f"A voice needs half a minute of speech at least, and {_ENOUGH_MINUTES} minutes to take on a manner."
    if validation.expanded:
        yield f"Read as: {_some(validation.expanded)}"
    if validation.guessed:
        yield f"Guessed pronunciations, which a --lexicon can correct: {_some(validation.guessed)}"


def _rare_phones(validation: Validation) -> list[str]:
    language = validation.aligner.language
    words = read_transcript("\n\n".join(prompts(language)), language, None).words
    symbols = {phone.symbol for word in words if word.language == language for group in word.phones for phone in group}
    counts = collections.Counter[str]()
    for symbol in symbols:
        counts[phone_name(Phone(symbol), language).rstrip("0")] += validation.phones[symbol]
    return sorted(name for name, count in counts.items() if count < _RARE_COUNT)


def _audio_problems(validation: Validation) -> Iterator[Problem]:
    used, typical_db = validation.recordings, _typical_noise_db(validation) or 0
    usual_rate = statistics.mode(each.source_rate for each in used) if used else RATE
    if usual_rate < 22_050:
        message = f"the recordings are at {usual_rate} Hz, so a voice will have nothing above {usual_rate // 2} Hz"
        yield Problem("", message, left_out=False)
    faults = {
        "clipped: record at a lower level": [each for each in used if each.clipped_share > _CLIPPED_SHARE],
        "in channels that cancel, so only the louder is used": [each for each in used if each.channels_cancel],
        "at a lower sample rate than the rest": [each for each in used if each.source_rate < min(usual_rate, 22_050)],
        "much noisier than the rest": [
            each
            for each in used
            if each.noise_db is not None and each.noise_db < min(_NOISY_DB, typical_db - _NOISIER_DB)
        ],
    }
    for fault, affected in faults.items():
        if len(affected) > max(_MOST_NAMED * len(used), 5):
            yield Problem("", f"{len(affected)} of {len(used)} recordings are {fault}", left_out=False)
        else:
            yield from (Problem(each.entry.place, f"{each.entry.name} is {fault}", left_out=False) for each in affected)


def _typical_noise_db(validation: Validation) -> float | None:
    known = [each.noise_db for each in validation.recordings if each.noise_db is not None]
    return statistics.median(known) if known else None


def _by_place(problem: Problem) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", problem.place)]


def _some(readings: Mapping[str, str]) -> str:
    shown = [f"{written} = {reading}" for written, reading in sorted(readings.items())[:_SHOWN_WORDS]]
    return "; ".join(shown) + "; and more" * (len(readings) > _SHOWN_WORDS)
