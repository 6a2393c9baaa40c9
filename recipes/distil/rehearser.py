"""Examples from the voice that the student starts from, which reads far faster than Kokoro and has read far more."""

import numpy as np

from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.synthesis.fast import FastAcousticModel, Settings, graphs_of, settings_of
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Style
from parrotlet.training.dataset import Arrays
from parrotlet.training.fast_voice.features import ids_of
from parrotlet.voices.file import VoiceFile

from .sentences import Line
from .teacher import Kind

_LEAST_TOKENS, _UNTRUSTED_TOKENS = 24, 3  # its lone words and first sounds are the faults to be trained out
_MEL_WEIGHT = 0.3


class Rehearser:
    def __init__(self, file: VoiceFile, speakers: int) -> None:
        own = settings_of(file)._asdict()
        unremedied = Settings(**{name: value for name, value in own.items() if name not in Settings._field_defaults})
        self._acoustic, self._symbols = FastAcousticModel(graphs_of(file), unremedied), unremedied.symbols
        self._blend = np.eye(speakers, dtype=np.float32)[0]

    def example(self, line: Line, kind: Kind, chance: np.random.Generator) -> Arrays | None:
        if len(line.phones) < _LEAST_TOKENS or any(phone.symbol not in self._symbols for phone in line.phones):
            return None
        tokens = Tokens.of_phones(line.phones)
        mel, pitch_hz, edges = self._acoustic.frames(tokens, [Style()] * len(tokens.words))
        phones, tones = ids_of(line.phones, self._symbols).numpy()
        trusted = (np.arange(len(mel)) >= edges[_UNTRUSTED_TOKENS]).astype(np.float16)
        return {
            "phones": phones,
            "tones": tones,
            "blend": self._blend,
            "steps": np.diff(edges).astype(np.int64) // FRAMES_PER_STEP,
            "duration_weight": (np.arange(len(phones)) >= _UNTRUSTED_TOKENS).astype(np.float32),
            "pitch_hz": pitch_hz,
            "voiced": trusted > 0,
            "mel": mel.astype(np.float16),
            "mel_weight": _MEL_WEIGHT * trusted,
        }
