"""Rebuilding a recording through a voice's vocoder, which shows what the vocoder alone can do."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.corpus.features import FAST_AUDIO, Features, features_of
from parrotlet.errors import InputError
from parrotlet.synthesis.engines import open_engine
from parrotlet.synthesis.fast.engine import FastEngine
from parrotlet.voices.file import VoiceFile

_STRETCH_SECONDS = 10  # at most; each is brought to the vocoder's level, as a clip of its training was
_CONTEXT_SECONDS = 0.1  # on either side of a cut
_FADE_SECONDS = 0.01


def vocode(voice_file: VoiceFile, samples: Samples, rate: int, *, seed: int = 0, threads: int = 1) -> Samples:
    """Mono samples, rebuilt at the voice's rate and at their own level and length."""
    return np.concatenate(list(Rebuilder(voice_file, threads)([samples], rate, seed)))


class Rebuilder:
    """A voice's vocoder, opened once for any number of recordings."""

    def __init__(self, file: VoiceFile, threads: int = 1) -> None:
        self._file, self.rate = file, file.manifest.rate
        engine = open_engine(file, threads)
        self._vocoder: Callable[[Features, int], Iterator[Samples]]
        if isinstance(engine, FastEngine):
            self._audio = FAST_AUDIO
            self._vocoder = lambda heard, seed: engine.vocode(heard.mel, heard.pitch.hz, seed)
        else:
            with file.blamed():
                self._audio = file.manifest.settings["audio"]
            self._vocoder = lambda heard, seed: engine.vocoder(heard.mel, np.random.default_rng(seed))

    def __call__(self, pieces: Iterable[Samples], rate: int, seed: int = 0) -> Iterator[Samples]:
        """It works in stretches that meet at quiet moments, so memory does not grow with the recording."""
        context = round(_CONTEXT_SECONDS * self.rate)
        fade = (np.arange(-context, context, dtype=np.float32) / (_FADE_SECONDS * self.rate) + 0.5).clip(0, 1)
        seeds, overlap = itertools.count((seed % (1 << 32)) << 31), np.zeros(0, np.float32)
        for stretch in _stretches(resampled(pieces, rate, self.rate), _STRETCH_SECONDS * self.rate, context):
            made, shared = self._rebuilt(stretch, next(seeds)), slice(len(overlap))
            made[shared] = overlap + fade[shared] * (made[shared] - overlap)
            yield made[: -2 * context]
            overlap = made[-2 * context :]
        yield overlap

    def _rebuilt(self, samples: Samples, seed: int) -> Samples:
        if not np.isfinite(samples).all():
            raise InputError("the recording holds samples that are not numbers")
        if not len(samples) or not (level := samples.std(dtype=np.float64)):
            return np.zeros_like(samples)
        heard = np.pad((samples - samples.mean()) / np.float32(level), (0, round(_CONTEXT_SECONDS * self.rate)))
        with self._file.blamed():
            features = features_of(heard, self.rate, self._audio)
            made = np.concatenate(list(self._vocoder(features, seed)))[: len(samples)]
        if not np.isfinite(made).all():
            raise InputError(f"{self._file.path} made samples that are not finite numbers: its weights are unsound")
        return made * np.float32(level / (made.std(dtype=np.float64) or 1))


def _stretches(pieces: Iterable[Samples], most: int, context: int) -> Iterator[Samples]:
    """At least one. Each runs on for `context` past the quietest moment of its second half, and the next overlaps."""
    held = np.zeros(0, np.float32)
    for piece in pieces:
        held = np.concatenate([held, piece], dtype=np.float32)
        while len(held) > most + context:
            energy = np.square(held[most // 2 : most], dtype=np.float64).cumsum()
            cut = most // 2 + int(np.argmin(energy[context:] - energy[:-context])) + context // 2
            yield held[: cut + context]
            held = held[cut - context :]
    yield held
