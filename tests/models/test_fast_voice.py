from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from parrotlet.convert.fast_voice import model_of
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import regulate_length
from parrotlet.voices.catalogue import bundled_voice

# From the code that trained the voices: its tokens, its durations, and every fourth of its samples.
GOLDEN = Path(__file__).parents[1] / "data/fast_voice/golden.npz"


@pytest.fixture
def small():
    torch.manual_seed(0)
    return FastVoice(symbols=20, width=32, hidden=48, pitch_width=16, vocoder_width=16, vocoder_hidden=32).eval()


@pytest.mark.parametrize("name", ["wren", "finch", "myna"])
@torch.no_grad()
def test_equals_the_model_that_was_trained(name):
    golden = {key.partition(".")[2]: value for key, value in np.load(GOLDEN).items() if key.startswith(name)}
    noise = np.random.RandomState(0).standard_normal((2 * golden["steps"].sum() + 1) * 300)
    phones, tones = torch.tensor(golden["phones"]), torch.tensor(golden["tones"])
    samples, steps = model_of(bundled_voice(name))(phones, tones, noise=torch.tensor(noise).float())
    assert steps.tolist() == golden["steps"].tolist()
    np.testing.assert_allclose(samples[::4], golden["samples"], atol=2e-3)


@torch.no_grad()
def test_padding_changes_nothing(small):
    def mels(phones, durations, padding):
        encoded = small.acoustic.encoder(phones, phones % 3, padding)
        steps = regulate_length(durations, torch.arange(int(durations.sum(1).max())).expand(len(phones), -1))
        pitch_hz = small.acoustic.pitch(encoded.for_pitch, steps)
        mel = small.acoustic.mel(encoded.for_mel, steps, pitch_hz)
        return encoded.log_durations, small.vocoder.controller(mel, pitch_hz, steps.padding.repeat_interleave(2, 1))

    items = [torch.randint(1, 20, (length,)) for length in (5, 12)]
    batch = pad_sequence(items, batch_first=True)
    together = mels(batch, (batch % 4 + 1) * (batch > 0), batch == 0)
    for index, item in enumerate(items):
        for alone, batched in zip(mels(item[None], item[None] % 4 + 1, None), together, strict=True):
            torch.testing.assert_close(batched[index, : alone.shape[1]], alone[0], atol=1e-4, rtol=1e-4)


def test_every_weight_of_the_vocoder_learns_through_render(small):
    small.vocoder(torch.randn(2, 12, 80), torch.full((2, 12), 150.0)).square().mean().backward()
    assert all(each.grad.isfinite().all() and each.grad.any() for each in small.vocoder.parameters())


@torch.no_grad()
def test_the_vocoder_sees_exactly_as_far_as_its_reach(small):
    mel, pitch_hz = torch.randn(1, 60, 80).double(), torch.full((1, 60), 150.0).double()
    controller = small.vocoder.controller.double()
    changed = mel.index_fill(1, torch.tensor([30]), 5)
    moved = (controller(changed, pitch_hz) != controller(mel, pitch_hz))[0].any(1).nonzero()
    assert (int(moved.min()), int(moved.max())) == (30 - controller.stack.reach, 30 + controller.stack.reach)
