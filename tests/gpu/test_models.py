"""Each model in a padded batch, against the same model given one sentence in the plain way."""

import copy

import numpy as np
import pytest
import torch

from parrotlet.gpu import vocoders
from parrotlet.gpu.acoustic import Tacotron2Decoder, TransformerTTSDecoder
from parrotlet.gpu.fast import acoustic_networks
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import Sharpener, regulate_length
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from tests.gpu.pretend import cpu_device
from tests.reference import files, names

pytestmark = pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def text_for(model, tokens):
    ids, tones = torch.randint(1, 9, (1, tokens)), torch.randint(0, 3, (1, tokens))
    return {"ids": ids, "tones": tones, "speaker": torch.randn(1, model.d_global_condition)}


def check_decoder(device, assert_alike, decoder, model, infer):
    def decode(job):
        text, limit = job
        return decoder.decode({name: x.numpy() for name, x in text.items()}, limit, np.random.default_rng(0))

    # The second batch has the first one's shapes, and so is replayed over what that one left behind.
    for sizes in ([(2, 40), (13, 16), (7, 33)], [(9, 1), (1, 35), (16, 20), (4, 50)]):
        jobs = [(text_for(model, tokens), limit) for tokens, limit in sizes]
        for (text, limit), (mel, steps, was_cut) in zip(jobs, device.batcher.together(decode, jobs), strict=True):
            expected, reached_limit = infer(text, limit)
            assert_alike(mel, expected[0].numpy())
            assert was_cut == reached_limit[0]
            assert steps.attention.shape[-1] == text["ids"].shape[1]


@pytest.mark.parametrize("name", names("tacotron2"))
def test_tacotron2(device, assert_alike, name):
    def infer(text, limit):
        made = model.infer(text["ids"], limit, text["tones"], text["speaker"], wait_for_peak=False)
        return made["mel_outputs_postnet"], made["reached_limit"]

    model = Tacotron2.from_pretrained(*files(name))
    settings = {"reduction_factor": model.reduction_factor, "prenet_width": model.decoder.prenet.width}
    settings["stop"] = "token" if model.use_stop_token else "attention"
    check_decoder(device, assert_alike, Tacotron2Decoder(device, copy.deepcopy(model), None, settings), model, infer)


@pytest.mark.parametrize("name", ["transformer_tts_tones", "with bearings"])
def test_transformer_tts(device, assert_alike, name):
    def infer(text, limit):
        made = model.infer(text["ids"], limit * model.r, False, text["tones"], global_condition=text["speaker"])
        return made["mel_output"], made["reached_limit"]

    if name == "with bearings":
        options = {"attention_reach": 3, "encoder_conv_layers": 2, "d_global_condition": 4}
        model = TransformerTTS(9, 16, 16, 5, 2, 16, 1, 2, 8, 8, 2, 3, 2, 0, 0, **options).eval()
        model.final_proj.weight /= 8
        model.stop_conditioner.bias[1] = 100
    else:
        model = TransformerTTS.from_pretrained(None, *files(name))
    settings = {"reduction_factor": model.r, "prenet_width": model.decoder_prenet.width, "stop": "end_frame"}
    decoder = TransformerTTSDecoder(device, copy.deepcopy(model), None, settings)
    check_decoder(device, assert_alike, decoder, model, infer)


def vocoder_and_plain(device, name):
    if name.startswith("waveflow"):
        model = ConditionalWaveFlow.from_pretrained(*files(name))
        flow = vocoders.BatchedFlow(device, copy.deepcopy(model), None, {"sigma": 1.0})
        length = model.encoder.trimmed_length
        return model, flow.render, lambda mel, noise: model.infer(mel.T[None], noise[None, : length(len(mel))])[0]
    model = (HiFiGANGenerator if name == "hifigan" else PWGGenerator).from_pretrained(*files(name))
    statistics = ZScore(torch.randn(7), torch.rand(7) + 1)
    generator = vocoders.BatchedConvolutional(device, copy.deepcopy(model), copy.deepcopy(statistics), {})

    def plain(mel, noise):
        return model.inference(*(statistics(mel), noise[None, None])[: 1 if name == "hifigan" else 2])[:, 0]

    return model, lambda mel, noise: next(generator.render(mel, noise)), plain


def check_vocoder(device, assert_alike, name, batches, error):
    model, render, plain = vocoder_and_plain(device, name)
    for lengths in batches:
        jobs = [(torch.randn(frames, 7), torch.randn(frames * model.hop_samples)) for frames in lengths]
        made = device.batcher.together(lambda job: render(*(x.numpy() for x in job)), jobs)
        for job, audio in zip(jobs, made, strict=True):
            assert_alike(audio, plain(*job).numpy(), error)


@pytest.mark.parametrize("name", ["hifigan", "parallel_wavegan", "waveflow_two_flows", "waveflow_dilated"])
def test_vocoders(device, assert_alike, name):
    check_vocoder(device, assert_alike, name, [(19, 5, 11), (6, 20, 9), (7, 8, 19)], 1e-4)


@pytest.mark.parametrize("name", ["hifigan", "parallel_wavegan", "waveflow_two_flows"])
def test_vocoders_in_half_precision(assert_alike, name):
    check_vocoder(cpu_device(half=True), assert_alike, name, [(9, 5), (6, 9)], 0.005)


@pytest.mark.parametrize("sharpened", [False, True])
def test_the_fast_acoustic_model(device, assert_alike, sharpened):
    def speak(job):
        ids, durations = (x.numpy() for x in job)
        log_steps, for_pitch, for_mel = networks("encoder")(ids, ids)
        token = np.repeat(np.arange(ids.size), durations[0])[None]
        done = np.concatenate([np.arange(count, dtype=np.float32) for count in durations[0]])[None]
        pitch_hz, place = networks("pitch")(for_pitch, token, done, durations[0][token].astype(np.float32))
        return log_steps, pitch_hz, *networks("mel")(for_mel, token, place, pitch_hz)

    model = FastVoice(8, 32, 32, 16, 16, 16).acoustic.eval()
    model.mel.sharpener = Sharpener() if sharpened else None
    networks = acoustic_networks(device, copy.deepcopy(model))
    jobs = [(torch.randint(0, 8, (1, tokens)), torch.randint(1, 5, (1, tokens))) for tokens in (3, 21, 9)]
    for (ids, durations), made in zip(jobs, device.batcher.together(speak, jobs), strict=True):
        encoded = model.encoder(ids, ids)
        steps = regulate_length(durations, torch.arange(durations.sum())[None])
        pitch_hz = model.pitch(encoded.for_pitch, steps)
        expected = encoded.log_durations, pitch_hz, model.mel(encoded.for_mel, steps, pitch_hz)
        for found, wanted in zip(made, expected, strict=True):
            assert_alike(found, wanted.numpy())
