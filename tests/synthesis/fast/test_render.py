import itertools

import numpy as np
import pytest
import torch

from parrotlet.audio.framing import FFT_SIZES, HOP_SAMPLES, RATE
from parrotlet.models.fast_voice.vocoder import CONTROLS, FilterShaper, render
from parrotlet.synthesis.fast import fixed_noise, noise_runs
from parrotlet.synthesis.fast.render import Renderer

FRAMES = 50
CONTROL_ROWS = (0.3 * np.random.default_rng(0).standard_normal((FRAMES, sum(CONTROLS))) - 1).astype(np.float32)
every_size = pytest.mark.parametrize("fft_samples", FFT_SIZES)


def rendered(pitch_hz, fft_samples, cuts=(0, FRAMES), controls=CONTROL_ROWS):
    renderer, pieces = Renderer(pitch_hz, fft_samples, 0), []
    for start, end in itertools.pairwise(cuts):
        renderer.add(renderer.sounds(start, controls[start:end]))
        pieces.append(renderer.take().copy())
    return np.concatenate(pieces)


def noise_of(seed, frames):
    return fixed_noise()[noise_runs(seed, frames)[:, None] + np.arange(HOP_SAMPLES)]


def below_the_highest_harmonics(samples):
    spectrum = np.fft.rfft(samples * np.hanning(len(samples)))
    return spectrum[: len(samples) * 11_000 // RATE]


@every_size
@pytest.mark.parametrize(("low", "high"), [(200.5, 203), (45, 45.1), (150, 220), (700, 400)])
@pytest.mark.parametrize(
    ("muted", "tolerance"), [(slice(224, 288), 0.005), (slice(128), 0.02)], ids=["pulses", "noise"]
)
def test_equals_the_render_that_training_uses(fft_samples, low, high, muted, tolerance):
    pitch_hz, controls = np.linspace(low, high, FRAMES, dtype=np.float32), CONTROL_ROWS.copy()
    controls[:, muted] = -20
    filters, noise = FilterShaper(fft_samples)(torch.tensor(controls)[None]), torch.tensor(noise_of(0, FRAMES))
    expected = render(filters, torch.tensor(pitch_hz)[None], noise.reshape(1, -1))[0].numpy()
    error, whole = map(
        below_the_highest_harmonics, (rendered(pitch_hz, fft_samples, controls=controls) - expected, expected)
    )
    assert error.std() < tolerance * whole.std()


@every_size
def test_blocks_change_nothing(fft_samples):
    pitch_hz = np.linspace(90, 300, FRAMES, dtype=np.float32)
    in_blocks = rendered(pitch_hz, fft_samples, [0, 1, 2, 9, 31, 49, FRAMES])
    np.testing.assert_allclose(in_blocks, rendered(pitch_hz, fft_samples), atol=1e-6)


@pytest.mark.parametrize("pitch_hz", [0, -5, 1e30, np.inf, np.nan])
def test_a_senseless_pitch_still_gives_numbers(pitch_hz):
    assert np.isfinite(rendered(np.full(FRAMES, pitch_hz, np.float32), 900)).all()


def test_noise_is_white_and_standard_and_does_not_hum_at_the_frame_rate():
    noise = noise_of(1, 400)
    assert noise.std() == pytest.approx(1, abs=0.03)
    bands = (np.abs(np.fft.rfft(noise)[:, 1:]) ** 2).mean(0).reshape(10, -1).mean(1)
    assert bands.max() / bands.min() < 1.3
    swell = np.abs(np.fft.rfft((noise**2).mean(0)))
    assert swell[1:7].max() < 0.05 * swell[0]
