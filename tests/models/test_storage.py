import copy
import json

import pytest
import safetensors.torch
import torch

from parrotlet.errors import InputError
from parrotlet.models import (
    ConditionalWaveFlow,
    DurationPredictor,
    FastSpeech2,
    HiFiGANGenerator,
    PWGGenerator,
    Tacotron2,
    TransformerTTS,
    WaveFlow,
)
from parrotlet.text import English
from tests.reference import files


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (Tacotron2, "tacotron2_tones_global"),
        (TransformerTTS, "transformer_tts"),
        (WaveFlow, "waveflow_two_flows"),
        (ConditionalWaveFlow, "waveflow_two_flows"),
        (DurationPredictor, "duration_predictor"),
        (FastSpeech2, "fastspeech2_speakers"),
        (HiFiGANGenerator, "hifigan"),
        (PWGGenerator, "parallel_wavegan"),
    ],
)
def test_every_model_comes_back_as_it_was_saved(kind, name, tmp_path):
    model = kind.from_pretrained(*[English()] * (kind is TransformerTTS), *files(name))
    copy.deepcopy(model).save(tmp_path / "model.safetensors")
    loaded = kind.load(tmp_path / "model.safetensors")
    assert json.dumps(loaded.config) == json.dumps(model.config)
    assert all(parameter.requires_grad for parameter in loaded.parameters())
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)
    halved = kind.from_bytes(model.to_bytes(half=True))
    torch.testing.assert_close(halved.state_dict(), model.state_dict(), atol=1e-6, rtol=1e-3)


def test_the_reduction_factor_in_force_is_saved():
    model = TransformerTTS(English(), 4, 4, 3, 2, 4, 1, 1, 4, 4, 2, 3, 5, 0.5, 0.1)
    model.set_constants(3, 1)
    loaded = TransformerTTS.from_bytes(model.to_bytes())
    assert (loaded.r, loaded.drop_n_heads) == (3, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": "2"}, "format version '2'"),
        ({"architecture": "Tacotron2"}, "holds a 'Tacotron2'"),
        ({"config": '{"idim": 4, "n_chans": 2}'}, r"has the shape \(2, 3, 3\)"),
        ({"config": '{"idim": 3, "n_chans": 2, "n_layers": 3}'}, "lacks the parameter"),
        ({"config": '{"idim": 3, "n_chans": 99999999999}'}, "n_chans cannot be"),
        ({"config": '{"idim": 3, "width": 2}'}, "unexpected keyword argument 'width'"),
        ({"config": "[]"}, "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(change, cause):
    model = DurationPredictor(3, n_chans=2)
    metadata = {"format_version": "1", "architecture": "DurationPredictor", "config": json.dumps(model.config)}
    with pytest.raises(InputError, match=cause):
        DurationPredictor.from_bytes(safetensors.torch.save(model.state_dict(), metadata | change))


def test_a_truncated_or_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        DurationPredictor.from_bytes(DurationPredictor(3).to_bytes()[:-9])
    with pytest.raises(InputError, match="cannot read"):
        DurationPredictor.load(tmp_path / "absent")
