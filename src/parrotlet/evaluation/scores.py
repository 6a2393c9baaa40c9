"""Scoring speech for quality and for word errors, with any models."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from parrotlet.audio.samples import Samples
from parrotlet.evaluation.error_rate import Recognition, compare
from parrotlet.synthesis.speech import Speech

SCORING_RATE = 16_000

Recogniser = Callable[[Sequence[Samples]], list[str]]

_BATCH = 4  # Whisper small keeps 110 MB for each clip while it writes


class Scorers(NamedTuple):
    """Each takes what `for_scorers` gives. `scorers.py` has the real ones."""

    quality: Callable[[Samples], float]
    """A predicted mean opinion score, from 1 to 5."""
    recognisers: Mapping[str, Recogniser]


class Scored(NamedTuple):
    speech: Speech
    """Its `source` is the sentence."""
    quality: float
    recognitions: dict[str, Recognition]
    """By recogniser."""

    @property
    def errors(self) -> float:
        """The mean of the recognisers' counts."""
        return float(np.mean([recognition.errors for recognition in self.recognitions.values()]))

    @property
    def units(self) -> int:
        return next(iter(self.recognitions.values())).units


def score(
    speeches: Sequence[Speech], language: str, scorers: Scorers, advance: Callable[[int], object] = lambda count: None
) -> list[Scored]:
    scored = []
    for start in range(0, len(speeches), _BATCH):
        batch = speeches[start : start + _BATCH]
        clips = [for_scorers(speech) for speech in batch]
        transcripts = {name: recognise(clips) for name, recognise in scorers.recognisers.items()}
        for index, (speech, clip) in enumerate(zip(batch, clips, strict=True)):
            recognitions = {name: compare(speech.source, heard[index], language) for name, heard in transcripts.items()}
            scored.append(Scored(speech, scorers.quality(clip), recognitions))
        advance(len(batch))
    return scored


def mean_quality(clips: Sequence[Scored]) -> float:
    return float(np.mean([clip.quality for clip in clips]))


def error_rates(clips: Sequence[Scored]) -> dict[str, float]:
    """For each recogniser, all errors over all units."""
    units = sum(clip.units for clip in clips if clip.recognitions)
    return {name: sum(clip.recognitions[name].errors for clip in clips) / units for name in clips[0].recognitions}


def for_scorers(speech: Speech) -> Samples:
    """At 16 kHz, with the same silence around every clip, since its length sways the quality score."""
    level, margin = np.abs(speech.samples), speech.rate // 20
    loud = np.flatnonzero(level > 0.01 * level.max(initial=0))
    if not len(loud):
        return np.zeros(SCORING_RATE, np.float32)
    sound = speech.samples[max(loud[0] - margin, 0) : loud[-1] + margin]
    return np.pad(resample_poly(sound, SCORING_RATE, speech.rate), SCORING_RATE // 5)
