"""Pitch that Kokoro never chooses but will voice: final rises, accents and a wider range.

The student's mel decoder and vocoder learn to follow such contours, which the engine then sets by rule.
"""

import numpy as np

from parrotlet.corpus.pitch import Pitch
from parrotlet.synthesis.fast.render import Floats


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
