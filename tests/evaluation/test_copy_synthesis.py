import tracemalloc

import numpy as np
import pytest
import soundfile

from parrotlet.cli import main
from parrotlet.convert.two_stage.audio_settings import AudioSettings
from parrotlet.corpus.features import FAST_AUDIO, features_of
from parrotlet.corpus.recording import at_rate
from parrotlet.errors import InputError
from parrotlet.evaluation.copy_synthesis import CopySynthesizer
from parrotlet.models.features import AudioProcessor, LogMelFBank


@pytest.fixture(scope="module")
def said(wren):
    return wren.say("The tide came in over the flats, and the birds rose. " * 4, seed=0).samples


def vocode(file, samples, rate, threads=1):
    return np.concatenate(list(CopySynthesizer(file, threads)([samples], rate)))


def mel_error(made, original):
    first, second = (features_of(x, 24_000, FAST_AUDIO, with_pitch=False).mel.clip(-1) for x in (made, original))
    return np.abs(first - second).mean()


def test_features_are_those_that_each_family_was_trained_on(said):
    samples = said[: 256 * 300]
    heard = features_of(samples, 22_050, AudioSettings()._asdict())
    audio, mel = AudioProcessor(22_050, 1024, 1024, 256, 80, 0, 8000).waveflow_example(samples)
    np.testing.assert_allclose(heard.samples, audio, atol=1e-6)
    np.testing.assert_allclose(heard.mel, mel.T, atol=1e-3)

    heard = features_of(
        samples, 24_000, AudioSettings(24_000, 2048, 2048, 300, 80, 80, 7600, "hann", "log10")._asdict()
    )
    np.testing.assert_allclose(heard.mel, LogMelFBank().get_log_mel_fbank(heard.samples)[:-1], atol=1e-3)


@pytest.mark.parametrize(("rate", "gain"), [(24_000, 1), (44_100, 0.01)])
def test_a_recording_keeps_its_sound_level_and_length_across_stretches(wren, said, rate, gain):
    assert len(said) > 11 * 24_000
    made = vocode(wren.file, gain * at_rate(said, 24_000, rate), rate)
    assert len(made) == pytest.approx(len(said), abs=1)
    assert made.std() == pytest.approx(gain * said.std(), rel=0.02)
    assert mel_error(made[: len(said)], said) < 0.1 < mel_error(np.roll(said, 1200), said)


def test_the_result_depends_on_the_seed_and_not_on_the_pieces(wren, said):
    rebuild = CopySynthesizer(wren.file)
    whole, pieces, other = (
        np.concatenate(list(rebuild(np.array_split(said, count), 24_000, seed)))
        for count, seed in [(1, 1), (37, 1), (1, 2)]
    )
    assert np.array_equal(whole, pieces)
    assert not np.array_equal(whole, other)


@pytest.mark.parametrize("length", [0, 1, 299, 5000])
def test_silence_and_scraps_keep_their_length(wren, said, length):
    assert len(vocode(wren.file, said[9000 : 9000 + length], 24_000)) == length
    assert np.array_equal(vocode(wren.file, np.zeros(length, np.float32), 24_000), np.zeros(length))


def test_memory_does_not_grow_with_the_recording(wren):
    rebuild, second = CopySynthesizer(wren.file), np.zeros(24_000, np.float32)
    tracemalloc.start()
    samples = sum(len(piece) for piece in rebuild((second for _ in range(600)), 24_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert samples == 600 * 24_000
    assert peak < samples * 4 / 4


def test_threads_change_no_sample(wren, said):
    assert len(said) > 11 * 24_000
    assert np.array_equal(vocode(wren.file, said, 24_000, threads=3), vocode(wren.file, said, 24_000))


def test_samples_that_are_not_numbers_are_refused(wren):
    with pytest.raises(InputError, match="not numbers"):
        vocode(wren.file, np.full(1000, np.nan, np.float32), 24_000)


def test_the_command_takes_channels_that_cancel(said, tmp_path):
    soundfile.write(tmp_path / "in.flac", np.stack([said, -said], 1)[:48_000], 24_000)
    assert main(["vocode", str(tmp_path / "in.flac"), "--voice", "wren", "-o", str(tmp_path / "out.wav")]) == 0
    assert mel_error(soundfile.read(tmp_path / "out.wav", dtype="float32")[0], said[:48_000]) < 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.wav -o in.wav", "an input of this command"),
        ("in.wav -o link.wav", "an input of this command"),
        ("in.wav -o out.txt", "audio format"),
        ("in.wav -o old.wav --voice wern", "did you mean 'wren'"),
        ("missing.wav -o old.wav", "missing.wav cannot be read"),
        ("text.wav -o old.wav", "text.wav cannot be decoded"),
        ("empty.wav -o old.wav", "empty.wav holds no audio"),
    ],
)
def test_the_command_refuses_in_one_line_and_harms_no_file(said, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, length in [("in.wav", 9000), ("old.wav", 100), ("empty.wav", 0)]:
        soundfile.write(name, said[:length], 24_000)
    (tmp_path / "link.wav").hardlink_to("in.wav")
    (tmp_path / "text.wav").write_text("not audio")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["vocode", *arguments.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
