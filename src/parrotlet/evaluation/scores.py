"""What models that listen make of some speech."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from parrotlet.audio.samples import Samples
from parrotlet.evaluation.mishearing import Hearing, compare
from parrotlet.synthesis.speech import Speech

LISTENING_RATE = 16_000

Recogniser = Callable[[Sequence[Samples]], list[str]]

_BATCH = 4  # Whisper small keeps 110 MB for each clip while it writes


class Listeners(NamedTuple):
    """Each takes what `for_listeners` gives. `listeners.py` has the real ones."""

    quality: Callable[[Samples], float]
    """A predicted mean opinion score, from 1 to 5."""
    recognisers: Mapping[str, Recogniser]


class Scored(NamedTuple):
    speech: Speech
    """Its `source` is the sentence."""
    quality: float
    hearings: dict[str, Hearing]
    """By recogniser."""

    @property
    def errors(self) -> float:
        """The mean of the recognisers' counts."""
        return float(np.mean([hearing.errors for hearing in self.hearings.values()]))

    @property
    def units(self) -> int:
        return next(iter(self.hearings.values())).units


def score(
    speeches: Sequence[Speech],
    language: str,
    listeners: Listeners,
    advance: Callable[[int], object] = lambda count: None,
) -> list[Scored]:
    scored = []
    for start in range(0, len(speeches), _BATCH):
        batch = speeches[start : start + _BATCH]
        clips = [for_listeners(speech) for speech in batch]
        transcripts = {name: recognise(clips) for name, recognise in listeners.recognisers.items()}
        for index, (speech, clip) in enumerate(zip(batch, clips, strict=True)):
            hearings = {name: compare(speech.source, heard[index], language) for name, heard in transcripts.items()}
            scored.append(Scored(speech, listeners.quality(clip), hearings))
        advance(len(batch))
    return scored


def mean_quality(clips: Sequence[Scored]) -> float:
    return float(np.mean([clip.quality for clip in clips]))


def error_rates(clips: Sequence[Scored]) -> dict[str, float]:
    """For each recogniser, all errors over all units."""
    units = sum(clip.units for clip in clips if clip.hearings)
    return {name: sum(clip.hearings[name].errors for clip in clips) / units for name in clips[0].hearings}


def for_listeners(speech: Speech) -> Samples:
    """At 16 kHz, with the same silence around every clip, since its length sways the quality score."""
    level, margin = np.abs(speech.samples), speech.rate // 20
    loud = np.flatnonzero(level > 0.01 * level.max(initial=0))
    if not len(loud):
        return np.zeros(LISTENING_RATE, np.float32)
    sound = speech.samples[max(loud[0] - margin, 0) : loud[-1] + margin]
    return np.pad(resample_poly(sound, LISTENING_RATE, speech.rate), LISTENING_RATE // 5)
