import numpy as np
import pytest
import torch
from torch import nn

from parrotlet import Speech
from parrotlet.evaluation.scorers import SkippingPadding
from parrotlet.evaluation.scores import error_rates, for_scorers, score


def test_silence_around_a_clip_does_not_reach_the_scorers(wren):
    speech = wren.say("Good night.", seed=0)
    short, long = (for_scorers(Speech(np.pad(speech.samples, count), speech.rate)) for count in (2400, 48_000))
    np.testing.assert_array_equal(short, long)
    assert short.dtype == np.float32


def test_the_rate_is_of_all_words_and_a_mute_voice_is_scored(scorers):
    texts = ["The boat is late.", "Go.", "The boat is late.", "The boat is late.", "The coat is late."]
    scored = score([Speech(np.zeros(0, np.float32), 8000, source=text) for text in texts], "en", scorers)
    assert [clip.errors for clip in scored] == [2, 6, 2, 2, 3]
    assert error_rates(scored) == {"deaf": 15 / 17}


@pytest.mark.parametrize("length", [0, 1, 3200, 3201, 11_000, 12_500, 16_000])
def test_skipping_the_padding_changes_nothing(length):
    """On convolutions with the frames and the reach of Distill-MOS's."""
    torch.manual_seed(0)
    layers = [nn.Conv1d(4, 4, 3, stride, 1) for stride in (1, 1, 1, 1, 1, 2)]
    convolutions = nn.Sequential(nn.Unflatten(1, (1, -1)), nn.Conv1d(1, 4, 320, 160, 80), *layers).double()
    clip = nn.functional.pad(torch.randn(1, length).double(), (0, 16_000 - length))
    torch.testing.assert_close(SkippingPadding(convolutions)(clip), convolutions(clip), atol=1e-12, rtol=0)
