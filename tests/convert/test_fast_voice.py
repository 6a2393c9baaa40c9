import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.fast_voice import GRAPHS, export_parts, model_of
from parrotlet.convert.quantize import quantized_rows
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import regulate_length
from parrotlet.synthesis.graphs import Graph
from parrotlet.text.tokens import tokens_of
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import write_voice


def ids_of(voice, text):
    symbols = voice.file.manifest.settings["symbols"]
    return torch.tensor([(symbols.index(symbol), tone) for symbol, tone in tokens_of(parrotlet.read(text)).phones]).T


@torch.no_grad()
def assert_graphs_follow_the_model(voice, text, semitones=0):
    def check(name, inputs, expected, tolerance):
        graph = Graph(voice.file.read(f"{name}.onnx"), files={WEIGHTS_PART: voice.file.read(WEIGHTS_PART)})
        for found, wanted in zip(graph(*(each.numpy() for each in inputs)), expected, strict=False):
            assert np.std(found - wanted.numpy()) < tolerance * float(wanted.std()), name

    model, (phones, tones) = model_of(voice.file), ids_of(voice, text)[:, None]
    encoded = model.acoustic.encoder(phones, tones)
    check("encoder", [phones, tones], encoded, 0.06)
    durations = encoded.log_durations.expm1().round().clamp(min=1).long()
    steps = regulate_length(durations, torch.arange(int(durations.sum()))[None])
    done = torch.cat([torch.arange(count) for count in durations[0]])[None].float()
    pitch_hz = model.acoustic.pitch(encoded.for_pitch, steps)
    check("pitch", [encoded.for_pitch, steps.token, done, durations[0][steps.token].float()], [pitch_hz], 0.06)
    pitch_hz = pitch_hz * 2 ** (semitones / 12)
    mel = model.acoustic.mel(encoded.for_mel, steps, pitch_hz)
    check("mel", [encoded.for_mel, steps.token, steps.place, pitch_hz], [mel], 0.04)
    controls = model.vocoder.controller(mel, pitch_hz)
    check("controls", [mel, pitch_hz], [controls], 0.03)


@pytest.mark.parametrize("semitones", [-12, 0, 12])
def test_bundled_graphs_follow_their_weights(any_voice, semitones):
    text = "我们明天一起去公园散步吧。" if any_voice.language == "zh" else "A grey heron stood by the weir, waiting."
    assert_graphs_follow_the_model(any_voice, text, semitones)


def test_a_model_of_other_sizes_exports_and_speaks(wren, tmp_path):
    torch.manual_seed(0)
    model = FastVoice(width=128, hidden=160, pitch_width=32, vocoder_width=48, vocoder_hidden=64).eval()
    text = "Quick zephyrs blow, vexing daft Jim."
    parts = export_parts(model.to_bytes(half=True), [tuple(ids_of(wren, text))] * 6)
    write_voice(tmp_path / "new.voice", wren.file.manifest, parts)
    voice = parrotlet.load(tmp_path / "new.voice")
    assert_graphs_follow_the_model(voice, text)
    assert np.isfinite(voice.say("Another text.").samples).all()
    graph_bytes = sum(len(data) for name, data in parts.items() if name != WEIGHTS_PART)
    assert graph_bytes < 0.75 * len(parts[WEIGHTS_PART]), "large matrices are stored once"


@pytest.mark.parametrize("name", ["wren", "finch", "myna"])
def test_a_voice_holds_no_path_of_the_machine_that_built_it(name):
    file = bundled_voice(name)
    assert not any(b".py" in file.read(f"{graph}.onnx") for graph in GRAPHS)


@pytest.mark.parametrize("shape", [(40, 64), (40, 64, 3), (40, 7)])
def test_no_two_neighbouring_weights_can_saturate_16_bits(shape):
    weight = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    integers, scale = quantized_rows(weight)
    integers = integers.reshape(shape).int()
    assert 255 * (integers[:, :-1:2] + integers[:, 1::2]).abs().max() < 1 << 15
    assert (integers.flatten(1) * scale[:, None] - weight.flatten(1)).std() < 0.01
