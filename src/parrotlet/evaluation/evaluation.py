"""Making a voice speak, and measuring the result."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parrotlet.evaluation.copy_synthesis import CopySynthesizer
from parrotlet.evaluation.recordings import Recordings
from parrotlet.evaluation.scores import Scored, Scorers, score
from parrotlet.evaluation.speaker_similarity import Distances, speaker_distances, speaker_features
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.voice import Voice
from parrotlet.text.lexicon import Lexicon
from parrotlet.voices.catalogue import bundled_names, bundled_voice
from parrotlet.voices.file import Manifest

Progress = Callable[[int, int, str], None]
"""Takes what is done, the total, and a label."""


class SayOptions(NamedTuple):
    """Arguments of `Voice.say`."""

    speaker: str | None = None
    seed: int = 0
    lexicon: Lexicon | None = None


class Speed(NamedTuple):
    times_real_time: float
    first_audio_seconds: float
    """The median over the sentences."""
    threads: int


class Similarity(NamedTuple):
    """Of one rendering of the recordings' texts."""

    pitch_hz: float | None
    """The median."""
    distances: Distances
    """From the recordings."""


class Comparison(NamedTuple):
    """The same texts three ways, each passing through more of the voice than the one before."""

    recorded: list[Scored]
    vocoded: list[Scored]
    spoken: list[Scored]
    held_out: bool
    recorded_pitch_hz: float | None
    vocoded_similarity: Similarity
    spoken_similarity: Similarity
    bundled: dict[str, Similarity]
    """The language's bundled voices, which give the distances a scale."""


class Evaluation(NamedTuple):
    voice: Manifest
    options: SayOptions
    sentences: list[Scored]
    speed: Speed
    comparison: Comparison | None


def evaluate(
    voice: Voice,
    sentences: Sequence[str],
    scorers: Scorers,
    recordings: Recordings | None,
    options: SayOptions,
    progress: Progress,
) -> Evaluation:
    done, total = 0, len(sentences) + (3 * len(recordings.clips) if recordings else 0)

    def advance(count: int) -> None:
        nonlocal done
        progress(done := done + count, total, "scoring")

    def scored(speeches: Sequence[Speech]) -> list[Scored]:
        return score(speeches, voice.language, scorers, advance)

    speeches, speed = _timed(voice, sentences, options, progress)
    comparison = _compared(voice, recordings, options, scored) if recordings else None
    return Evaluation(voice.file.manifest, options, scored(speeches), speed, comparison)


def _timed(
    voice: Voice, sentences: Sequence[str], options: SayOptions, progress: Progress
) -> tuple[list[Speech], Speed]:
    voice.say(min(sentences, key=len), **options._asdict())  # the first call sets much up
    speeches, waits, spent = [], [], 0.0
    for text in sentences:
        start = time.perf_counter()
        stream = voice.stream(text, **options._asdict())
        first = next(stream)
        waits.append(time.perf_counter() - start)
        speeches.append(Speech.joined([first, *stream], text))
        spent += time.perf_counter() - start
        progress(len(speeches), len(sentences), "speaking")
    seconds = sum(speech.seconds for speech in speeches)
    return speeches, Speed(seconds / spent, statistics.median(waits), voice.threads)


def _compared(
    voice: Voice, recordings: Recordings, options: SayOptions, scored: Callable[[Sequence[Speech]], list[Scored]]
) -> Comparison:
    clips, copy = recordings.clips, CopySynthesizer(voice.file, voice.threads)
    original = speaker_features(clips)

    def said_by(reader: Voice, speaker: str | None = None) -> list[Speech]:
        return [reader.say(clip.source, speaker=speaker, seed=options.seed, lexicon=options.lexicon) for clip in clips]

    def similarity_of(speeches: Sequence[Speech]) -> Similarity:
        features = speaker_features(speeches)
        return Similarity(features.median_pitch_hz, speaker_distances(features, original))

    spoken = said_by(voice, options.speaker)
    vocoded = [
        replace(clip, samples=np.concatenate([*copy([clip.samples], clip.rate, options.seed)]), rate=copy.rate)
        for clip in clips
    ]
    bundled = {
        file.manifest.name: similarity_of(said_by(Voice(file, voice.threads)))
        for file in map(bundled_voice, bundled_names())
        if file.manifest.language == voice.language and file.path != voice.file.path
    }
    return Comparison(
        scored(clips),
        scored(vocoded),
        scored(spoken),
        recordings.held_out,
        original.median_pitch_hz,
        similarity_of(vocoded),
        similarity_of(spoken),
        bundled,
    )
