import itertools

import numpy as np
import pytest
import torch

from parrotlet.models.fast_voice.vocoder import CONTROLS, Filters, FilterShaper, render
from parrotlet.synthesis.fast.render import Renderer

FRAMES = 50


@pytest.fixture(params=[900, 1200])
def filters(request):
    torch.manual_seed(0)
    return FilterShaper(request.param)(0.3 * torch.randn(FRAMES, sum(CONTROLS)) - 1)


def rendered(filters, pitch_hz, cuts, seed=0):
    renderer, pieces = Renderer(pitch_hz, 2 * (filters.pulse_gain.shape[1] - 1), seed), []
    for start, end in itertools.pairwise(cuts):
        renderer.add(renderer.sounds(start, [each[start:end].numpy().copy() for each in filters]))
        pieces.append(renderer.take().copy())
    return np.concatenate(pieces)


# Within one count of harmonics the two are the same sum. Otherwise they differ in the highest one, near 11.8 kHz.
@pytest.mark.parametrize(("low", "high", "tolerance"), [(200.5, 203, 1e-3), (75, 75.1, 1e-3), (150, 220, 0.08)])
def test_equals_the_render_that_training_uses(filters, low, high, tolerance):
    pitch_hz = np.linspace(low, high, FRAMES, dtype=np.float32)
    noise = Renderer(pitch_hz, 900, 0).noise(slice(None)).reshape(1, -1)
    expected = render(Filters(*(each[None] for each in filters)), torch.tensor(pitch_hz)[None], torch.tensor(noise))[0]
    assert np.std(rendered(filters, pitch_hz, [0, FRAMES]) - expected.numpy()) < tolerance * float(expected.std())


def test_blocks_change_nothing(filters):
    pitch_hz = np.linspace(90, 300, FRAMES, dtype=np.float32)
    whole = rendered(filters, pitch_hz, [0, FRAMES])
    np.testing.assert_allclose(rendered(filters, pitch_hz, [0, 1, 2, 9, 31, 49, FRAMES]), whole, atol=1e-6)


def test_noise_is_white_and_standard():
    noise = Renderer(np.full(400, 100, np.float32), 900, 1).noise(slice(None)).ravel()
    assert noise.std() == pytest.approx(1, abs=0.03)
    bands = (np.abs(np.fft.rfft(noise.reshape(-1, 300))[:, 1:]) ** 2).mean(0).reshape(10, -1).mean(1)
    assert bands.max() / bands.min() < 1.3
