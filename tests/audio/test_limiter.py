import numpy as np

from parrotlet.audio.limiter import CEILING, limited


def test_peaks_come_down_smoothly_however_the_audio_is_cut():
    random = np.random.default_rng(0)
    samples = random.uniform(0.1, 0.3, 20_011).astype(np.float32)
    samples[[0, 5000, 5100, 20_010]] = 3, -2, 8, 1.5
    whole = np.concatenate(list(limited([samples])))
    assert np.abs(whole).max() <= CEILING + 1e-6
    assert np.abs(np.diff(whole / samples)).max() < 0.005
    np.testing.assert_array_equal(whole[7000:18_000], samples[7000:18_000])
    pieces = np.split(samples, np.sort(random.integers(0, len(samples), 60)))
    np.testing.assert_array_equal(np.concatenate(list(limited(pieces))), whole)
