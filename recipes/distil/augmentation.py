"""Data augmentation: the sound of a home recording, and pitch that Kokoro never chooses but will voice.

The first is for the vocoder that has to suit anyone. From the second the student learns to follow final rises, accents
and a wider range, which the engine then sets by rule.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from parrotlet.audio.framing import RATE
from parrotlet.audio.samples import Floats, Samples
from parrotlet.corpus.features import Pitch

_COLOUR_KNOTS = 9
_TOPS_HZ = (7_800, 10_800, 13_000, 13_000)  # as if recorded at 16 kHz, at 22 kHz, or at more


def roughened(samples: Samples, chance: np.random.Generator) -> Samples:
    """With a small room, a microphone's colour, a noise floor and a narrower band. Its power is 1, within 4 dB."""
    count = len(samples)
    hz = np.fft.rfftfreq(count, 1 / RATE)
    octaves = np.log2(1 + hz / 300)

    def colour(depth: float) -> NDArray[np.float64]:
        knots = np.linspace(0, octaves[-1], _COLOUR_KNOTS)
        return np.exp(np.interp(octaves, knots, chance.normal(0, depth, _COLOUR_KNOTS)))

    def gain(low_db: float, high_db: float) -> float:
        return 10 ** (chance.uniform(low_db, high_db) / 20)

    echoes = chance.normal(size=count) * np.exp(-np.arange(count) / (RATE * chance.uniform(0.01, 0.05)))
    room = 1 + np.fft.rfft(echoes) * gain(-40, -10) / np.linalg.norm(echoes)
    speech = np.fft.rfft(samples / samples.std()) * room * colour(0.35)
    noise = np.fft.rfft(chance.normal(size=count)) * colour(0.6) * 2 ** (-octaves * chance.random()) * gain(-66, -28)
    band = expit((chance.choice(_TOPS_HZ) - hz) / 80) * hz / (hz + chance.uniform(10, 60))
    rough = np.fft.irfft((speech + noise) * band, count)
    return (rough * gain(-4, 4) / rough.std()).astype(np.float32)


def expressive(pitch: Pitch, chance: np.random.Generator, *, rising: bool) -> Floats:
    frames = np.arange(len(pitch.hz))
    voiced = frames[pitch.voiced] if pitch.voiced.any() else frames
    semitones = chance.uniform(-1, 2.5) + chance.uniform(0, 0.4) * 12 * np.log2(pitch.hz / np.median(pitch.hz))
    if rising:
        semitones += chance.uniform(4, 12) * (1 + (frames - voiced[-1]) / chance.uniform(14, 56)).clip(0, 1)
    else:
        for centre in chance.choice(voiced, 1 + len(voiced) // 150):
            semitones += chance.uniform(2, 6) * np.exp(-(((frames - centre) / chance.uniform(6, 16)) ** 2))
    return (pitch.hz * 2 ** (semitones / 12)).astype(np.float32)
