"""Whole voices through PyTorch: on the CPU always, and on a GPU too if there is one."""

import asyncio
import itertools
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.cli import main
from parrotlet.convert.importing import import_voice
from parrotlet.corpus.features import mel_of
from parrotlet.errors import InputError
from parrotlet.gpu import backend, batches
from parrotlet.gpu.backend import TorchBackend
from parrotlet.models.tacotron2 import Encoder
from parrotlet.server.request import parse_request
from parrotlet.server.scheduler import Scheduler
from parrotlet.server.settings import Settings
from parrotlet.synthesis.fast import graphs_of
from parrotlet.synthesis.voice import Voice
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import MANIFEST, VoiceFile, write_voice
from tests.gpu.pretend import MetaDevice, Tapes, cpu_device
from tests.reference import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TACOTRON2 = Path(__file__).parents[1] / "data/imported/format1.voice"
TEXTS = {"en": "Yes. It costs $4, I think. The old bridge is narrow.", "zh": "好。妈妈说，中国。"}
PAIRS = {
    "fastspeech2": (ROOT / "fastspeech2_speakers", ROOT / "parallel_wavegan"),
    "transformer_tts": (ROOT / "transformer_tts", TACOTRON2),
    "lent": ("wren", "finch"),
}


def altered(source, path, **changes):
    file = VoiceFile(source)
    with zipfile.ZipFile(source) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != MANIFEST}
    settings = file.manifest.settings | changes.pop("settings")
    write_voice(path, file.manifest._replace(settings=settings, **changes), parts)
    return VoiceFile(path)


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    for name, halves in PAIRS.items():
        import_voice(*halves, folder / f"{name}.voice")
    relay = altered(TACOTRON2, folder / "relay.voice", engine="relay", settings={"reader": "wren"})
    made = {name: VoiceFile(folder / f"{name}.voice") for name in PAIRS}
    return made | {"tacotron2": VoiceFile(TACOTRON2), "relay": relay, "wren": bundled_voice("wren")}


@pytest.fixture(scope="module")
def batched_wren(device):
    return Voice(bundled_voice("wren"), backend=TorchBackend(device))


@pytest.fixture
def batch_sizes(monkeypatch):
    sizes, make = [], batches.Layout

    def noted(device, lengths, *shape):
        sizes.append(len(lengths))
        return make(device, lengths, *shape)

    monkeypatch.setattr(batches, "Layout", noted)
    return sizes


def times_of(speech):
    return np.array([(word.start, word.end) for word in speech.words])


def spectrum_db(samples):
    return 2.5 * 8.686 * mel_of(samples).clip(min=-0.5)


@pytest.mark.parametrize("name", ["fastspeech2", "tacotron2", "transformer_tts"])
def test_an_imported_voice_says_what_its_graphs_do(device, assert_alike, files, name):
    file, backend = files[name], TorchBackend(device)
    options = {"seed": 3, "speed": 1.2, "pitch": 2, "speaker": [None, *file.manifest.speakers][-1]}
    found, expected = (Voice(file, 1, each).say(TEXTS[file.manifest.language], **options) for each in (backend, None))
    np.testing.assert_allclose(times_of(found), times_of(expected), atol=1e-6)
    assert_alike(found.samples, expected.samples, 0.01)  # the graphs have the weights in float32


@pytest.mark.parametrize(("name", "speed", "pitch"), [("wren", 1, 0), ("finch", 1.5, -3), ("myna", 0.8, 2)])
def test_a_fast_voice_says_what_its_graphs_do(device, monkeypatch, name, speed, pitch):
    """They have int8 weights, and round the odd duration the other way. So here theirs are lent to PyTorch."""

    def with_lent_durations(device, model):
        own = networks(device, model)
        lent = {"encoder": lambda *ids: [encoder(*ids)[0], *own("encoder")(*ids)[1:]]}
        return lambda name: lent.get(name) or own(name)

    file, networks = bundled_voice(name), backend.acoustic_networks
    encoder, text = graphs_of(file)("encoder"), TEXTS[file.manifest.language]
    monkeypatch.setattr(backend, "acoustic_networks", with_lent_durations)
    voices = Voice(file, 1, TorchBackend(device)), Voice(file, 1)
    found, expected = (voice.say(text, seed=1, speed=speed, pitch=pitch) for voice in voices)
    np.testing.assert_allclose(times_of(found), times_of(expected), atol=0.013)  # a frame, where the mel decides
    assert np.abs(spectrum_db(found.samples) - spectrum_db(expected.samples)).mean() < 1


def test_the_fast_vocoder_gives_the_samples_of_its_graphs(device, assert_alike, files, wren):
    mel = mel_of(wren.say("The old bridge is narrow.", seed=0).samples)
    pitch_hz = np.linspace(150, 220, len(mel), dtype=np.float32)
    vocoders = (
        Voice(files["lent"], 1).router.primary.engine.vocoder,
        TorchBackend(device).open_engine(files["lent"])._engine.vocoder,
    )
    expected, found = (np.concatenate(list(vocoder(mel, 5, pitch_hz))) for vocoder in vocoders)
    assert_alike(found, expected, 0.02)


@pytest.mark.parametrize("name", ["wren", "lent", "fastspeech2", "tacotron2", "transformer_tts", "relay"])
def test_a_sentence_is_the_same_whatever_it_is_batched_with(device, assert_alike, files, batch_sizes, name):
    voice = Voice(files[name], backend=TorchBackend(device))
    text = "Yes. Oh, no." if name == "relay" else TEXTS[voice.language]
    alone = parrotlet.Speech.joined(voice.stream(iter([text]), seed=1), text)
    assert set(batch_sizes) == {1}
    batch_sizes.clear()
    together = voice.say(text, seed=1)
    assert min(batch_sizes) > 1
    np.testing.assert_allclose(times_of(together), times_of(alone), atol=1e-6)
    assert_alike(together.samples, alone.samples)


def test_half_precision_is_harmless_to_a_fast_voice():
    voices = (Voice(bundled_voice("wren"), backend=TorchBackend(cpu_device(half))) for half in (True, False))
    half, full = (voice.say("It costs $4, I think.", seed=1) for voice in voices)
    assert np.array_equal(times_of(half), times_of(full))
    assert 0 < np.std(half.samples - full.samples) < 0.005 * full.samples.std()


@pytest.mark.parametrize("name", ["wren", "fastspeech2", "tacotron2", "transformer_tts"])
def test_no_tensor_is_left_on_the_host_and_no_recorded_step_waits_for_it(files, monkeypatch, name):
    monkeypatch.setattr(Encoder, "forward", lambda self, x, padding: x)  # the meta device has no packed LSTM
    engine, before = TorchBackend(MetaDevice()).open_engine(files[name]), Tapes.recorded
    words = parrotlet.read("好" if name == "fastspeech2" else "a")
    for _ in range(2):
        assert len(next(engine.speak(words, seed=0, speaker=None, low_latency=False).pieces))
    assert Tapes.recorded - before == (0 if name in ("wren", "fastspeech2") else 2)


def test_reading_ahead_starts_small_and_is_bounded(batched_wren):
    class Counting:
        def open_engine(self, file):
            return batched_wren.router.primary.engine

        def together(self, work, items):
            counts.append(len(items))
            return [work(items[0]._replace(words=[]))]

    counts = []
    list(Voice(batched_wren.file, backend=Counting()).stream("Go on. " * 700))
    assert counts == [4, 16, 64, 256, 256, 103]


def test_text_that_is_still_arriving_is_not_waited_for(batched_wren):
    def fragments():
        yield "One. Two. Three. F"
        raise AssertionError("it asked for more than it needed")

    words = (word.written for chunk in batched_wren.stream(fragments()) for word in chunk.words)
    assert list(itertools.islice(words, 3)) == ["One", "Two", "Three"]


def test_the_server_batches_requests_and_each_gets_its_own_audio(device, assert_alike, batched_wren, batch_sizes):
    async def request(text):
        async def deliver(encoded):
            audio.extend(encoded.audio)

        audio = bytearray()
        await scheduler.speak(
            "http", parse_request({"seed": 1}, scheduler.registry), scheduler.whole_text(text), deliver
        )
        return np.frombuffer(audio, "<i2") / 32767

    async def crowd():
        with device.batcher.joined():  # as if the device were busy when they came
            replies = asyncio.gather(*map(request, texts))
            while len(device.batcher._waiting) < len(texts) and not replies.done():
                await asyncio.sleep(0.01)
        return await replies

    scheduler, texts = Scheduler(Settings(), TorchBackend(device)), ["Yes.", "It is late.", "The old bridge is narrow."]
    replies = asyncio.run(crowd())
    scheduler.close()
    assert batch_sizes == [3] * 4
    for text, samples in zip(texts, replies, strict=True):
        assert_alike(samples, batched_wren.say(text, seed=1).samples, 0.002)


def test_a_symbol_beyond_the_model_never_reaches_the_device(device, files, tmp_path):
    symbols = [f"unused{index}" for index in range(99)] + files["tacotron2"].manifest.settings["symbols"]
    voice = Voice(altered(TACOTRON2, tmp_path / "v.voice", settings={"symbols": symbols}), 1, TorchBackend(device))
    with pytest.raises(InputError, match="damaged"):
        voice.say("Hello.")


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "", None])
def test_an_unknown_device(name):
    with pytest.raises(InputError, match="choose cpu or cuda"):
        parrotlet.load(device=name)


@pytest.mark.parametrize(
    ("is_built", "count", "message"), [(False, 0, "built without CUDA"), (True, 0, "no CUDA GPU"), (True, 1, "cuda:0")]
)
@pytest.mark.parametrize("command", [["say", "Hello."], ["serve", "--port", "0"]])
def test_a_missing_gpu_is_one_line(monkeypatch, capsys, command, is_built, count, message):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: is_built)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    assert main([*command, "--device", "CUDA:1"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_missing_pytorch_is_one_line():
    code = "import sys; sys.modules['torch'] = None; from parrotlet.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "say", "Hi", "--device=cuda"], capture_output=True, text=True)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert line.startswith("parrotlet: cannot speak on a GPU: torch is not installed. To add parrotlet's [train] extra")


@needs_gpu
def test_the_command_on_a_gpu(tmp_path):
    command = [sys.executable, "-m", "parrotlet", "say", "Hello there. 你好。" * 200, "--device", "cuda", "-o", "a.wav"]
    assert not subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr
    assert (tmp_path / "a.wav").stat().st_size > 200 * 48_000


@needs_gpu
def test_graphs_are_recorded_anew_after_they_are_forgotten(files):
    voice = parrotlet.load(files["tacotron2"].path, device="cuda")
    device, first = voice._backend.device, voice.say(TEXTS["en"], seed=1).samples
    for _ in range(3):
        device.batcher.call(device.task(lambda _: [device.replays.forget()]), None)
        for _ in range(3):
            np.testing.assert_allclose(voice.say(TEXTS["en"], seed=1).samples, first, atol=1e-3)
