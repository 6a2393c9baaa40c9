import json

import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.convert.two_stage.components import Component, Inputs, any_speaker_component
from parrotlet.convert.two_stage.voice import write_pair
from parrotlet.models import Tacotron2, ZScore
from parrotlet.synthesis.engine import open_engine
from parrotlet.text.alphabet import Alphabet
from parrotlet.text.parakeet.vocab import CHARACTERS
from parrotlet.voices.file import VoiceFile

SIZES = {"d_encoder": 96, "d_prenet": 64, "d_attention_rnn": 128, "d_decoder_rnn": 128, "d_postnet": 96}


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
def test_a_compact_voice_holds_a_byte_a_weight_and_says_what_its_models_say(tmp_path):
    torch.manual_seed(0)
    model, vocoder = Tacotron2(37, d_mels=81, **SIZES, p_prenet_dropout=0).eval(), any_speaker_component()
    for norm in (*model.encoder.norms, *model.postnet.norms):  # which the exporter multiplies into the matrices
        torch.nn.init.normal_(norm.weight)
    path, inputs = tmp_path / "compact.voice", Inputs(Alphabet("characters", ["en"], CHARACTERS))
    acoustic = Component(model, vocoder.audio, "", ZScore(torch.randn(81) / 4, torch.rand(81) + 0.5))
    write_pair(path, acoustic, inputs, vocoder, licence="", provenance="", compact=True)
    assert path.stat().st_size < 1.2 * sum(x.numel() for each in (model, vocoder.model) for x in each.parameters())

    assert json.loads(VoiceFile(path).read("voice.json"))["format"] == 3  # for which 0.1.0 asks for an upgrade

    loaded = Tacotron2.load(path)
    for name, weight in model.state_dict().items():
        assert (loaded.state_dict()[name] - weight).abs().max() <= weight.abs().max() / 250

    voice = parrotlet.load(path, threads=1)
    engine = open_engine(voice.file, 1)
    ids = torch.tensor([loaded.frontend("Hello there.")])
    mel = engine.acoustic.decode({"ids": ids.numpy()}, 12, np.random.default_rng(0)).mel
    predicted = loaded.predict("Hello there.", max_frames=12)
    np.testing.assert_allclose(predicted.mel, mel[:, :80], atol=1e-4)
    assert predicted.pitch_hz.shape == (12,)
    assert voice.say("Hi.").samples.any()
