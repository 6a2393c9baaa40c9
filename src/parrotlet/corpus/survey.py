"""Checking a corpus: what can be learned from, and all that is wrong."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from parrotlet.corpus.aligned import FRAME_SECONDS, Aligned
from parrotlet.corpus.cutting import Stretch
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.hearing import Hearing
from parrotlet.corpus.suspicion import Verdict, judged
from parrotlet.threads import in_order

Made = TypeVar("Made")

_MOST_WORDS = 500  # of each kind that is listed, so that memory stays flat
_QUIET_FRAMES = 6


class Sound(NamedTuple):
    """What is known of the sound of a usable recording."""

    entry: Entry
    source_rate: int
    noise_db: float | None
    """How far its pauses are below its speech, if it has any."""
    clipped_share: float
    channels_cancel: bool


class Survey:
    """Fills as `usable` is consumed."""

    def __init__(self, hearing: Hearing, problems: Iterable[Problem]) -> None:
        self.hearing, self.problems = hearing, list(problems)
        self.suspects: list[tuple[float, Problem]] = []
        self.sounds: list[Sound] = []
        self.examined, self.clips, self.seconds = 0, 0, 0.0
        self.phones: collections.Counter[str] = collections.Counter()
        self.guessed: dict[str, str] = {}
        self.expanded: dict[str, str] = {}

    def usable(self, make: Callable[[Aligned, list[Stretch]], Made]) -> Iterator[Made]:
        """What `make`, on several threads, makes of each recording that has sound stretches, in order."""

        def work(entry: Entry) -> Problem | tuple[Aligned, Verdict, list[Made]]:
            aligned = self.hearing.aligned(entry)
            if isinstance(aligned, Problem):
                return aligned
            verdict = judged(aligned)
            return aligned, verdict, [make(aligned, verdict.sound)] if verdict.sound else []

        for result in in_order(work, self.hearing.entries, self.hearing.threads):
            self.examined += 1
            if isinstance(result, Problem):
                self.problems.append(result)
            else:
                self._note(*result[:2])
                yield from result[2]

    def _note(self, aligned: Aligned, verdict: Verdict) -> None:
        heard, recording = aligned.heard, aligned.heard.recording
        seconds = sum(each.frames.stop - each.frames.start for each in verdict.sound) * FRAME_SECONDS
        self.suspects += verdict.suspects
        if not verdict.sound:
            return
        self.clips, self.seconds = self.clips + len(verdict.sound), self.seconds + seconds
        faults = recording.clipped_share, recording.channels_cancel
        self.sounds.append(Sound(heard.entry, recording.source_rate, _noise_db(aligned), *faults))
        if heard.skipped:
            message = f"the text of {heard.entry.name} has {' '.join(heard.skipped)[:40]!r}, which is not spoken"
            self.problems.append(Problem(heard.entry.place, message, left_out=False))
        for word in itertools.chain.from_iterable(heard.words[stretch.words] for stretch in verdict.sound):
            self.phones.update(phone.symbol for group in word.phones for phone in group)
            if word.guessed and len(self.guessed) < _MOST_WORDS:
                self.guessed.setdefault(word.written, word.pronunciation)
            if _letters(word.written) != _letters(word.spoken) and len(self.expanded) < _MOST_WORDS:
                self.expanded.setdefault(word.written, word.spoken)


def _noise_db(aligned: Aligned) -> float | None:
    power, paused = aligned.heard.power, np.isnan(aligned.alignment.misfit)
    if paused.sum() < _QUIET_FRAMES:
        return None
    return float(10 * np.log10(power[~paused].mean() / np.quantile(power[paused], 0.25)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
