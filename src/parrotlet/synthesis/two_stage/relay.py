"""Speaks a voice that is only a vocoder: a bundled voice reads, and the vocoder rebuilds what it said."""

from collections.abc import Iterator, Sequence

import numpy as np

from parrotlet.audio.framing import RATE
from parrotlet.audio.mel import at_full_level, log_mel
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.synthesis import fast
from parrotlet.synthesis.engine import Engine, SegmentAudio, Vocoder, open_vocoder
from parrotlet.text.words import Word
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import VoiceFile


class RelayEngine:
    def __init__(self, file: VoiceFile, reader: Engine, vocoder: Vocoder) -> None:
        self._reader, self._vocoder = reader, vocoder
        self._file, self._audio = file, file.manifest.settings["audio"]
        self.languages, self.max_tokens = self._reader.languages, self._reader.max_tokens

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        audio = self._reader.speak(words, seed=seed, speaker=None, low_latency=False)
        return audio._replace(pieces=self._rebuilt(audio.pieces, seed))

    def _rebuilt(self, pieces: Iterator[Samples], seed: int) -> Iterator[Samples]:
        said = np.concatenate(list(resampled(pieces, RATE, self._file.manifest.rate)))
        with self._file.blamed():
            mel = log_mel(at_full_level(said) if self._audio["logarithm"] == "ln" else said, self._audio)
            made = np.concatenate(list(self._vocoder(mel, seed)))[: len(said)]
        yield at_level(made, said)


def reader_of(file: VoiceFile) -> VoiceFile:
    return bundled_voice(str(file.manifest.settings["reader"]))


def open_engine(file: VoiceFile, threads: int) -> RelayEngine:
    return RelayEngine(file, fast.open_engine(reader_of(file), threads), open_vocoder(file, threads))


def at_level(made: Samples, original: Samples) -> Samples:
    """What a vocoder made, as loud as what it was made from."""
    if not np.isfinite(made).all():
        raise InputError("this voice's vocoder made samples that are not finite numbers: its weights are unsound")
    return made * np.float32(original.std(dtype=np.float64) / (made.std(dtype=np.float64) or 1))
