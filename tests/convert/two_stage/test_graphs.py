"""The exported graphs, run as a voice runs them, against Paddle's numbers."""

import numpy as np
import pytest
import torch

from parrotlet.convert.two_stage import graphs
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.two_stage import AutoregressiveRunner, ConvolutionalVocoder, FlowVocoder, ParallelRunner
from parrotlet.synthesis.two_stage.acoustic import run
from tests.reference import ROOT, case, cases, close, files, names

RANDOM = np.random.default_rng(0)
INPUT_NAMES = {"text_inputs": "ids", "input": "ids", "tones": "tones", "global_condition": "speaker"}


def runner(kind, exported, *arguments):
    settings = {name: value for name, value in exported.settings.items() if name != "kind"}
    return kind(lambda name: Graph(exported.graphs[name]), *arguments, **settings)


def text_of(group):
    return {INPUT_NAMES[name]: x.numpy() for name, x in group["in"].items() if name in INPUT_NAMES}


@pytest.mark.parametrize("name", names("tacotron2"))
def test_tacotron2(name):
    model = Tacotron2.from_pretrained(*files(name))
    voice = runner(AutoregressiveRunner, graphs.export_tacotron2(model))
    for group in cases(name, "infer").values():
        expected, steps = group["out"], group["in"]["max_decoder_steps"]
        mel, made, _ = voice.decode(text_of(group), steps, RANDOM, wait_for_peak=True)
        close(mel, expected["mel_outputs_postnet"].view(-1, model.d_mels))
        close(made.frames[None], expected["mel_output"])
        close(made.attention[None], expected["alignments"])
        if model.use_stop_token:
            close(made.stop.T, expected["stop_logits"])


@pytest.mark.parametrize("name", names("transformer_tts"))
def test_transformer_tts(name):
    model = TransformerTTS.from_pretrained(None, *files(name))
    voice = runner(AutoregressiveRunner, graphs.export_transformer_tts(model))
    for group in cases(name, "infer").values():
        expected = group["out"] or group["quirk"]
        mel, made, _ = voice.decode(text_of(group), group["in"]["max_length"] // model.r + 1, RANDOM)
        close(mel[None], expected["mel_output"])
        close(made.attention[None].transpose(2, 0, 3, 1, 4), expected["cross_attention_weights"])


@pytest.mark.parametrize("name", names("fastspeech2"))
def test_fastspeech2(name):
    model = FastSpeech2.from_pretrained(*files(name))
    voice = runner(ParallelRunner, graphs.export_fastspeech2(model, ZScore.from_file(ROOT / name / "speech_stats.npy")))
    for group in cases(name, "infer", "speaker0", "spk_emb", "alpha", "given_durations").values():
        given = group["in"]
        text = {"ids": given["text"][None].numpy()}
        if "spk_emb" in given or "spk_id" in given:
            speaker = given["spk_emb"][None] if "spk_emb" in given else model.spk_embedding_table(given["spk_id"])
            text["speaker"] = speaker.detach().numpy()
        if given.keys() & {"alpha", "durations"}:
            hidden, durations = run(voice.encoder, text).values()
            frames = np.floor(
                np.float32(given.get("durations", durations[0])) * np.float32(given.get("alpha", 1)) + 0.5
            )
            mel = voice.decoder(hidden.repeat(frames.astype(int), axis=1))[0][0]
        else:
            mel = voice(text, np.ones(len(given["text"])), RANDOM).mel
        close(mel, group["out"]["logmel"])


@pytest.mark.parametrize(("name", "kind"), [("hifigan", HiFiGANGenerator), ("parallel_wavegan", PWGGenerator)])
def test_generators_match_paddle_and_their_pieces_join(name, kind):
    model, statistics = kind.from_pretrained(*files(name)), ZScore.from_file(ROOT / name / "feats_stats.npy")
    voice = runner(ConvolutionalVocoder, graphs.export_generator(model, statistics), model.hop_samples)
    for group in cases(name).values():
        noise = group["in"].get("noise", torch.zeros(0)).ravel().numpy()
        close(np.concatenate(list(voice.render(group["in"]["logmel"].numpy(), noise))), group["out"]["wav"][:, 0])

    torch.manual_seed(0)
    mel, noise = torch.randn(300, len(statistics.mu)), torch.randn(1, 1, 300 * model.hop_samples)
    pieces = list(voice.render(statistics.inverse(mel).numpy(), noise.ravel().numpy()))
    assert len(pieces) > 2
    close(np.concatenate(pieces), model.inference(*(mel, noise)[: 1 + (kind is PWGGenerator)])[:, 0].detach())


@pytest.mark.parametrize("name", names("waveflow"))
def test_waveflow(name):
    model, group = ConditionalWaveFlow.from_pretrained(*files(name)), case(name, "infer")
    voice = runner(FlowVocoder, graphs.export_waveflow(model), model.hop_samples)
    expected = group["out"]["audio"] if "out" in group else model.infer(**group["in"])
    for mel, z, audio in zip(*(group["in"][key].numpy() for key in ("mel", "z")), expected, strict=True):
        close(voice.render(mel.T, z), audio)
    [one_frame] = voice(mel.T[:1], RANDOM)
    assert len(one_frame) == model.hop_samples
