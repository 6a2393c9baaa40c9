"""`format1.voice` is a tiny untrained fast voice as release 0.1.0 wrote it, and `format1.npy` is what it said then."""

from pathlib import Path

import numpy as np

import parrotlet

DATA = Path(__file__).parents[1] / "data/fast_voice"


def band_levels_db(samples):
    """Of each tenth of a second, in bands of 1 kHz. The noise is of another kind now, so only levels can agree."""
    pieces = samples[: len(samples) // 2400 * 2400].reshape(-1, 2400)
    power = np.abs(np.fft.rfft(pieces * np.hanning(2400))[:, :1100]) ** 2
    return 10 * np.log10(power.reshape(len(pieces), 11, -1).mean(2))


def test_a_fast_voice_of_format_1_speaks_as_it_did():
    speech = parrotlet.load(DATA / "format1.voice").say("Good day, Jim.", seed=0)
    then = np.load(DATA / "format1.npy").astype(np.float32)
    assert len(speech.samples) == len(then)
    assert np.abs(band_levels_db(speech.samples) - band_levels_db(then)).mean() < 1
    assert np.corrcoef(speech.samples, then)[0, 1] > 0.5, "the pulses fall where they did"
