"""Importing, and speaking with what was imported. The weights are random, so the sound is noise."""

import argparse
import concurrent.futures
import pickle
import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import parrotlet
from parrotlet.cli import import_
from parrotlet.convert.importing import import_voice
from parrotlet.convert.paddle.archive import open_archive
from parrotlet.convert.paddle.recognition import load_vocoder
from parrotlet.corpus.features import mel_of
from parrotlet.errors import InputError, OutputError, ParrotletWarning
from parrotlet.models import ConditionalWaveFlow, FastSpeech2, Tacotron2, TransformerTTS, WaveFlow
from parrotlet.synthesis.engine import open_engine
from parrotlet.text import English, EnglishCharacter
from parrotlet.voices.file import VoiceFile
from tests.reference import ROOT, edit_checkpoint, files

pytestmark = pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
ENGLISH, MANDARIN = "It costs $4.50, I think.", "妈妈说，中国。"
WAVEFLOW = ROOT / "waveflow_two_flows"
PAIRS = {
    "fastspeech2": ("hifigan", ENGLISH),
    "fastspeech2_speakers": ("parallel_wavegan", MANDARIN),
    "tacotron2_reduction": (WAVEFLOW, ENGLISH),
    "transformer_tts": (WAVEFLOW, ENGLISH),
}
every_voice = pytest.mark.parametrize("name", PAIRS)


def zipped(folder, target, more=()):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, f"{folder.name}/{file.name}")
        for name, data in dict(more).items():
            archive.writestr(name, data)
    return target


def copied(name, tmp_path):
    return shutil.copytree(ROOT / name, tmp_path / name, copy_function=shutil.copyfile)


def rms(samples):
    return np.sqrt(np.mean(samples**2))


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    for name, (vocoder, _) in PAIRS.items():
        clutter = {f"__MACOSX/{name}/._step-1.pdparams": b"", f"{name}/.DS_Store": b""}
        import_voice(zipped(ROOT / name, folder / "acoustic.zip", clutter), ROOT / vocoder, folder / f"{name}.voice")
    return {name: parrotlet.load(folder / f"{name}.voice", threads=1) for name in PAIRS}


@every_voice
def test_it_speaks_and_streams_with_word_times(voices, name):
    voice, text = voices[name], PAIRS[name][1]
    speech = voice.say(text, seed=1)
    assert voice.language == ("en" if text == ENGLISH else "zh")
    assert [word.written for word in speech.words] == [w.written for w in parrotlet.read(text, language=voice.language)]
    times = [time for word in speech.words for time in (word.start, word.end)]
    assert times == sorted(times)
    for word in speech.words:
        edges = [word.start, *(time for phone in word.phones for time in (phone.start, phone.end)), word.end]
        assert len(edges) > 2
        assert edges == sorted(edges)
    assert 0 <= times[0] < times[-1] <= len(speech.samples) / speech.rate
    assert np.array_equal(np.concatenate([chunk.samples for chunk in voice.stream(text, seed=1)]), speech.samples)


@every_voice
def test_level_speed_and_pitch(voices, name):
    def take(**style):
        words = parrotlet.read(PAIRS[name][1], language=voices[name].language)
        for word in words:
            word.style = word.style._replace(**style)
        made = engine.speak(words, seed=1, speaker=None, low_latency=False)
        return np.concatenate(list(made.pieces)), made.word_seconds[-1][1] * voices[name].rate

    engine = open_engine(voices[name].file, 1)
    plain, end = take()
    assert 0.035 < rms(plain) < 0.14
    for style, factor in (({"speed": 0.5}, 2), ({"pitch": 5}, 1), ({"speed": 2, "pitch": -3}, 0.5)):
        samples, new_end = take(**style)
        assert len(samples) == pytest.approx(factor * len(plain), abs=engine.hop_samples)
        assert new_end == pytest.approx(factor * end, abs=2 * engine.hop_samples)


@every_voice
def test_the_shortest_text_at_the_highest_speed(voices, name):
    speech = voices[name].say("a" if PAIRS[name][1] == ENGLISH else "啊", speed=4, pitch=-12, seed=0)
    assert len(speech.words) == 1
    assert speech.samples.any()


def test_a_training_run_is_read_from_its_latest_step(tmp_path):
    config, checkpoint = files(WAVEFLOW.name)
    shutil.copy(config, tmp_path)
    (tmp_path / "checkpoints").mkdir()
    for step in (900, 1000):
        shutil.copy(checkpoint, tmp_path / "checkpoints" / f"step-{step}.pdparams")
    for path, step in ((tmp_path, 1000), (tmp_path / "checkpoints" / "step-900.pdparams", 900)):
        with open_archive(path) as archive:
            assert archive.checkpoint.name == f"step-{step}.pdparams"
            assert load_vocoder(archive).model.config["n_flows"] == 2


def test_seeds_and_threads(voices):
    voice = voices["transformer_tts"]
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        first, again, other = pool.map(lambda seed: voice.say(ENGLISH, seed=seed).samples, [1, 1, 2])
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_speakers(voices, tmp_path):
    voice = voices["fastspeech2_speakers"]
    first, second = (voice.say(MANDARIN, speaker=speaker, seed=0).samples for speaker in voice.speakers[:2])
    assert np.array_equal(voice.say(MANDARIN, seed=0).samples, first)
    assert not np.array_equal(first, second)

    archives = ROOT / "fastspeech2_speakers", ROOT / "parallel_wavegan", tmp_path / "second.voice"
    import_voice(*archives, speaker=voice.speakers[1])
    chosen = parrotlet.load(archives[2], threads=1).say(MANDARIN, seed=0).samples
    np.testing.assert_allclose(chosen / rms(chosen), second / rms(second), atol=1e-3)
    with pytest.raises(InputError, match=f"no speaker 'nobody'.*{voice.speakers[0]}"):
        import_voice(*archives, speaker="nobody")


def test_a_sound_that_the_voice_lacks_is_reported(voices):
    with pytest.warns(ParrotletWarning, match="no symbol for x ie4.*谢"):
        voices["fastspeech2_speakers"].say("谢")


def test_a_global_condition_needs_its_embedding(tmp_path):
    archives = ROOT / "tacotron2_global", WAVEFLOW, tmp_path / "cloned.voice"
    width = Tacotron2.from_pretrained(*files("tacotron2_global")).d_global_condition
    with pytest.raises(InputError, match="--speaker-embedding"):
        import_voice(*archives)
    np.save(tmp_path / "who.npy", np.ones(width + 1))
    with pytest.raises(InputError, match=f"embedding of {width} numbers"):
        import_voice(*archives, speaker_embedding=tmp_path / "who.npy")
    said = []
    for sign in (1, -1):
        np.save(tmp_path / "who.npy", np.full((1, width), sign))
        import_voice(*archives, speaker_embedding=tmp_path / "who.npy")
        said.append(parrotlet.load(archives[2]).say(ENGLISH, seed=0).samples)
    assert not np.array_equal(*said)


def test_an_aishell3_tacotron2_with_no_config_speaks_and_reports_its_limit(tmp_path):
    def aishell3_that_never_stops(parameters):
        for name, rows in (("embedding.weight", 68), ("embedding_tones.weight", 10)):
            parameters[name] = np.resize(parameters[name], (rows, parameters[name].shape[1]))
        parameters["decoder.stop_layer.bias"] = np.float32([-100])

    edit_checkpoint(files("tacotron2_tones")[1], tmp_path / "step-450000.pdparams", aishell3_that_never_stops)
    import_voice(tmp_path, WAVEFLOW, tmp_path / "mandarin.voice")
    with pytest.warns(ParrotletWarning, match="reached its limit"):
        speech = parrotlet.load(tmp_path / "mandarin.voice").say(MANDARIN, seed=0)
    assert "".join(word.written for word in speech.words) == "妈妈说中国"


def test_a_decoder_that_stops_early_is_reported(voices):
    with pytest.warns(ParrotletWarning, match="seems to have skipped"):
        voices["tacotron2_reduction"].say("A sentence that is far longer than anything these few steps could say, " * 2)


def test_the_voice_keeps_the_models_for_pytorch(voices):
    stored = FastSpeech2.from_bytes(VoiceFile(voices["fastspeech2"].file.path).read("acoustic/model.safetensors"))
    assert stored.config == FastSpeech2.from_pretrained(*files("fastspeech2")).config


@pytest.mark.parametrize(
    ("kind", "name", "frontend"),
    [(Tacotron2, "tacotron2_reduction", EnglishCharacter), (TransformerTTS, "transformer_tts", English)],
)
def test_a_model_comes_out_of_a_voice_with_its_front_end_and_keeps_it_when_saved(
    voices, kind, name, frontend, tmp_path
):
    model = kind.load(voices[name].file.path)
    assert model.frontend(ENGLISH) == frontend()(ENGLISH)
    assert model.audio["sample_rate"] == voices[name].rate
    model.save(tmp_path / "model")
    results = []
    for each in (model, kind.load(tmp_path / "model")):
        torch.manual_seed(0)
        results.append(each.predict(ENGLISH, max_frames=60))
    np.testing.assert_equal(*map(tuple, results))

    made = results[0]
    assert made.attention.shape == (len(made.mel), len(made.symbols))
    assert (made.stop > 0.5).nonzero()[0].min(initial=60) >= len(made.mel) - model.config["reduction_factor"]
    assert len(made.plot().axes) == 3
    with pytest.warns(ParrotletWarning, match="cannot say: 中"):
        model.predict("a 中", max_frames=4)
    with pytest.raises(InputError, match="can say nothing"):
        model.predict("...")


def test_a_vocoder_comes_out_of_a_voice(voices):
    path = voices["transformer_tts"].file.path
    vocoder, expected = ConditionalWaveFlow.load(path), ConditionalWaveFlow.from_pretrained(*files(WAVEFLOW.name))
    torch.testing.assert_close(vocoder.state_dict(), expected.state_dict(), atol=1e-5, rtol=1e-3)
    torch.testing.assert_close(WaveFlow.load(path).state_dict(), vocoder.decoder.state_dict())
    assert vocoder.audio["hop_length"] == vocoder.hop_samples


def test_load_names_what_a_voice_holds_instead(voices):
    with pytest.raises(InputError, match=r"TransformerTTS with ConditionalWaveFlow\) holds no Tacotron2"):
        Tacotron2.load(voices["transformer_tts"].file.path)
    with pytest.raises(InputError, match=r"the voice wren .* holds no Tacotron2"):
        Tacotron2.load("wren")
    with pytest.raises(InputError, match="did not come from a voice"):
        Tacotron2.from_pretrained(*files("tacotron2_stop")).predict("Hello.")


def test_speaking_needs_no_pytorch(voices):
    code = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "yaml", "msgspec", "safetensors"]))
import parrotlet
for path in {[str(voices[name].file.path) for name in ("fastspeech2", "transformer_tts")]}:
    assert len(parrotlet.load(path).say("Hello.", pitch=2).samples)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_command(tmp_path, capsys):
    checkpoint, vocoder = files("fastspeech2")[1], copied("parallel_wavegan", tmp_path)
    for name, released in (("default.yaml", "pwg_default.yaml"), ("feats_stats.npy", "pwg_stats.npy")):
        (vocoder / name).rename(vocoder / released)
    (vocoder / "snapshot_iter_7.pdz").write_bytes(b"an earlier step")
    import_.configure(parser := argparse.ArgumentParser())
    import_.run(parser.parse_args([str(checkpoint), "--vocoder", str(vocoder), "-o", str(tmp_path / "old.voice")]))
    assert "FastSpeech2 with PWGGenerator" in capsys.readouterr().out
    assert parrotlet.load(tmp_path / "old.voice").name == "old"


def replace(old, new):
    return lambda path: path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("default.yaml", replace("fmin: ", "fmin: 1"), "audio settings .* differ: fmin 1"),
        ("default.yaml", replace("fs:", "rate:"), "lacks the audio setting fs"),
        ("default.yaml", replace("adim: ", "adim: 12"), "config calls for|attention heads"),
        ("default.yaml", lambda path: path.unlink(), "lacks default.yaml"),
        ("phone_id_map.txt", replace("<unk> 1\n", ""), "no line for the id 1"),
        ("phone_id_map.txt", replace("<unk> 1", "<unk>"), "line 2"),
        ("phone_id_map.txt", lambda path: path.write_text("<pad> 0"), "has 1 entries, but the weights have"),
        ("speech_stats.npy", lambda path: np.save(path, np.ones((2, 999))), "999 mel bands"),
        ("speech_stats.npy", lambda path: np.save(path, np.array([None])), "not a whole .npy file"),
        ("other.pdz", lambda path: path.touch(), "several checkpoints"),
    ],
)
def test_a_folder_that_does_not_hold_together_is_refused(tmp_path, file, damage, cause):
    folder = copied("fastspeech2", tmp_path)
    damage(folder / file)
    with pytest.raises(InputError, match=cause):
        import_voice(folder, ROOT / "hifigan", tmp_path / "new.voice")
    assert not (tmp_path / "new.voice").exists()


@pytest.mark.parametrize(
    ("acoustic", "vocoder", "cause"),
    [
        ("hifigan", "fastspeech2", "holds a FastSpeech2, where a vocoder belongs"),
        ("tacotron2_stop", "hifigan", "logarithm ln against log10"),
        ("fastspeech2", "waveflow", "logarithm log10 against ln"),
        ("duration_predictor", "hifigan", "an architecture that parrotlet does not have"),
        ("transformer_tts_tones", "waveflow", "none of Parakeet's front ends"),
        ("features", "hifigan", "holds no checkpoint"),
        ("features/clip_22050.wav", "hifigan", "not a zip archive"),
        ("absent", "hifigan", "cannot read"),
    ],
)
def test_a_wrong_pair_is_refused(tmp_path, acoustic, vocoder, cause):
    with pytest.raises(InputError, match=cause):
        import_voice(ROOT / acoustic, ROOT / vocoder, tmp_path / "new.voice")


def with_settings(name, tmp_path, **settings):
    config, _ = files(name, folder := copied(name, tmp_path))
    content = yaml.safe_load(config.read_text("utf-8"))
    content.get("model", content.get("generator_params")).update(settings)
    config.write_text(yaml.safe_dump(content), "utf-8")
    return folder


def test_the_loss_settings_of_a_released_fastspeech2_are_accepted(tmp_path):
    folder = with_settings("fastspeech2", tmp_path, use_masking=True, use_weighted_masking=False)
    assert import_voice(folder, ROOT / "hifigan", tmp_path / "new.voice").description.startswith("FastSpeech2")


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("fastspeech2", {"encoder_type": "conformer"}, "a Conformer FastSpeech2.*fastspeech2_nosil_baker_ckpt_0.4"),
        ("fastspeech2", {"decoder_type": "cnndecoder"}, "a CNN-decoder FastSpeech2.*fastspeech2_nosil_baker_ckpt_0.4"),
        ("hifigan", {"use_istft": True}, "an iSTFTNet HiFi-GAN.*hifigan_csmsc_ckpt_0.1.1"),
    ],
)
def test_a_variant_that_we_lack_is_named_with_a_release_that_works(tmp_path, name, settings, cause):
    pair = {each: ROOT / each for each in ("fastspeech2", "hifigan")} | {
        name: with_settings(name, tmp_path, **settings)
    }
    with pytest.raises(InputError, match=cause):
        import_voice(*pair.values(), tmp_path / "new.voice")


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("melgan.1.weight_v", "MB-MelGAN.*hifigan_csmsc_ckpt_0.1.1"),
        ("noise_upsample.0.bias", "Style MelGAN.*hifigan_csmsc_ckpt_0.1.1"),
        ("rnn1.weight_ih_l0", "WaveRNN.*hifigan_csmsc_ckpt_0.1.1"),
        ("encoder.res_blocks.0.blocks.0.0.weight", "SpeedySpeech.*fastspeech2_nosil_baker_ckpt_0.4"),
        ("generator.posterior_encoder.proj.bias", "VITS.*fastspeech2_nosil_baker_ckpt_0.4"),
        ("unheard_of.weight", "does not have.*hifigan_csmsc_ckpt_0.1.1"),
    ],
)
def test_an_architecture_that_we_lack_is_named_with_a_release_that_works(tmp_path, parameter, cause):
    (tmp_path / "snapshot_iter_1.pdz").write_bytes(pickle.dumps({"generator_params": {parameter: np.ones(2)}}, 4))
    with pytest.raises(InputError, match=cause):
        import_voice(ROOT / "fastspeech2", tmp_path, tmp_path / "new.voice")


@pytest.mark.parametrize("name", ["../outside", "/absolute", "a/../../outside", "C:\\drive", "a\\..\\..\\outside"])
def test_an_archive_with_a_path_outside_itself_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="a path outside itself"):
        import_voice(ROOT / "fastspeech2", zipped(ROOT / "hifigan", tmp_path / "a.zip", {name: b""}), tmp_path / "v")


def test_an_archive_of_absurd_size_is_refused(tmp_path):
    archive = zipped(ROOT / "duration_predictor", tmp_path / "a.zip", {"zeros": bytes(70 << 20)})
    with pytest.raises(InputError, match="would unpack to 70 MB"):
        import_voice(ROOT / "fastspeech2", archive, tmp_path / "v")


def test_no_source_is_overwritten(tmp_path):
    archive = zipped(ROOT / "hifigan", tmp_path / "a.zip")
    with pytest.raises(OutputError, match="an input of this command"):
        import_voice(ROOT / "fastspeech2", archive, archive)
    with pytest.raises(InputError, match="exists and is not a voice"):
        import_voice(ROOT / "fastspeech2", ROOT / "hifigan", archive)
    with pytest.raises(OutputError, match="cannot write"):
        import_voice(ROOT / "fastspeech2", archive, tmp_path / "absent" / "new.voice")


def test_fuzzed_archives_are_read_or_refused(tmp_path):
    data, generator, refused = zipped(ROOT / "parallel_wavegan", tmp_path / "a.zip").read_bytes(), random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(data)
        damaged[generator.randrange(-450, 60)] = generator.randrange(256)  # in the headers
        (tmp_path / "a.zip").write_bytes(damaged)
        try:
            with open_archive(tmp_path / "a.zip") as archive:
                load_vocoder(archive)
        except InputError:
            refused += 1
    assert refused > 20


def test_either_half_may_come_from_a_voice(voices, tmp_path):
    mixed = voices["transformer_tts"].file.path, shutil.copy(voices["tacotron2_reduction"].file.path, tmp_path / "bare")
    import_voice(*mixed, tmp_path / "mixed.voice")
    said = parrotlet.load(tmp_path / "mixed.voice", threads=1).say(ENGLISH, seed=1).samples
    np.testing.assert_allclose(said, voices["transformer_tts"].say(ENGLISH, seed=1).samples, atol=1e-5)

    several = voices["fastspeech2_speakers"]
    assert import_voice(several.file.path, ROOT / "hifigan", tmp_path / "gan.voice").speakers == several.speakers
    with pytest.raises(InputError, match="logarithm ln against fast"):
        import_voice(mixed[0], "wren", tmp_path / "new.voice")
    with pytest.raises(OutputError, match="an input of this command"):
        import_voice(*mixed, mixed[0])


def test_a_fast_voice_speaks_through_the_vocoder_of_another(wren, tmp_path):
    import_voice("wren", "finch", tmp_path / "lent.voice")
    lent, own = (voice.say(ENGLISH, seed=0) for voice in (parrotlet.load(tmp_path / "lent.voice", threads=1), wren))
    assert len(lent.samples) == len(own.samples)
    assert [word.end for word in lent.words] == pytest.approx([word.end for word in own.words], abs=0.05)
    assert np.corrcoef(*(mel_of(speech.samples).clip(-1).ravel() for speech in (lent, own)))[0, 1] > 0.9


def test_a_voice_of_format_1_says_what_it_said_when_it_was_written():
    frozen = Path(__file__).parents[1] / "data" / "imported" / "format1"
    speech = parrotlet.load(frozen.with_suffix(".voice"), threads=1).say("It costs four, I think.", seed=1, pitch=2)
    np.testing.assert_allclose(speech.samples, np.load(frozen.with_suffix(".npy")), atol=1e-4)
