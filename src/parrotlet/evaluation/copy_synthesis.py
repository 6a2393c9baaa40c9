"""Copy synthesis: a recording through a voice's vocoder, which shows what the vocoder alone can do."""

from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.corpus.features import FAST_AUDIO, features_of
from parrotlet.errors import InputError
from parrotlet.synthesis.engine import open_vocoder
from parrotlet.synthesis.two_stage import at_level
from parrotlet.threads import in_order
from parrotlet.voices.file import VoiceFile

_CHUNK_SECONDS = 10  # at most; each is brought to the vocoder's level, as a clip of its training was
_CONTEXT_SECONDS = 0.1  # on either side of a cut
_FADE_SECONDS = 0.01


class CopySynthesizer:
    """A voice's vocoder, opened once for any number of recordings."""

    def __init__(self, file: VoiceFile, threads: int = 1) -> None:
        self._file, self.rate = file, file.manifest.rate
        self._audio = file.manifest.settings.get("audio", FAST_AUDIO)
        self._vocoder = open_vocoder(file, threads)
        self._chunks_at_once = threads if self._vocoder.is_light else 1

    def __call__(self, pieces: Iterable[Samples], rate: int, seed: int = 0) -> Iterator[Samples]:
        """Mono samples, rebuilt at the voice's rate and at their own level and length.

        It works in chunks that meet at quiet moments, so memory does not grow with the recording.
        """
        context = round(_CONTEXT_SECONDS * self.rate)
        fade = (np.arange(-context, context, dtype=np.float32) / (_FADE_SECONDS * self.rate) + 0.5).clip(0, 1)
        chunks = _chunks(resampled(pieces, rate, self.rate), _CHUNK_SECONDS * self.rate, context)
        seeded = ((each, np.random.default_rng([seed % (1 << 32), index])) for index, each in enumerate(chunks))
        overlap = np.zeros(0, np.float32)
        for made in in_order(lambda pair: self._rebuilt(*pair), seeded, self._chunks_at_once):
            shared = slice(len(overlap))
            made[shared] = overlap + fade[shared] * (made[shared] - overlap)
            yield made[: -2 * context]
            overlap = made[-2 * context :]
        yield overlap

    def _rebuilt(self, samples: Samples, random: np.random.Generator) -> Samples:
        if not np.isfinite(samples).all():
            raise InputError("the recording holds samples that are not numbers")
        if not len(samples) or not (level := samples.std(dtype=np.float64)):
            return np.zeros_like(samples)
        heard = np.pad((samples - samples.mean()) / np.float32(level), (0, round(_CONTEXT_SECONDS * self.rate)))
        with self._file.blamed():
            _, mel, pitch = features_of(heard, self.rate, self._audio)
            made = np.concatenate(list(self._vocoder(mel, random, pitch.hz if pitch else None)))
        return at_level(made[: len(samples)], samples)


def _chunks(pieces: Iterable[Samples], most: int, context: int) -> Iterator[Samples]:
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
