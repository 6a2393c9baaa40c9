import numpy as np
import pytest
import soundfile

from parrotlet.corpus import features
from parrotlet.corpus.features import pitch_of
from parrotlet.corpus.recording import at_rate, read_recording
from parrotlet.errors import InputError


@pytest.fixture(scope="module")
def samples(wren):
    return wren.say("A late train rolled over the old iron bridge.", seed=0).samples


@pytest.fixture
def saved(tmp_path):
    def save(audio, rate=24_000, name="clip.wav", **options):
        soundfile.write(tmp_path / name, audio, rate, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "channels", "gain"),
    [
        ("a.wav", 44_100, "PCM_24", 2, 1),
        ("a.wav", 48_000, "PCM_32", 1, 0.05),
        ("a.wav", 24_000, "FLOAT", 6, 20),
        ("a.flac", 32_000, "PCM_16", 1, 1),
        ("a.aiff", 96_000, "PCM_16", 2, 1),
    ],
)
def test_format_rate_channels_and_level_change_nothing(samples, saved, name, rate, subtype, channels, gain):
    expected = read_recording(saved(samples, subtype="FLOAT")).samples
    audio = gain * at_rate(samples, 24_000, rate)[:, None].repeat(channels, 1)
    read = read_recording(saved(audio, rate, name, subtype=subtype))
    assert (read.source_rate, read.clipped_share, read.channels_cancel) == (rate, 0, False)
    assert np.std(read.samples[: len(expected)] - expected) < 0.03 * expected.std()


@pytest.mark.parametrize(("other", "cancel"), [(-1, True), (0, False), (0.7, False)])
def test_channels_that_cancel_are_not_mixed(samples, saved, other, cancel):
    read = read_recording(saved(np.stack([samples, other * samples], 1)))
    assert read.channels_cancel == cancel
    assert abs(np.corrcoef(read.samples, read_recording(saved(samples)).samples)[0, 1]) > 0.99


def test_clipping_is_found_even_if_turned_down(samples, saved):
    assert read_recording(saved(0.3 * (8 * samples).clip(-1, 1))).clipped_share > 0.01


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.wav", lambda data: b"", "empty"),
        ("a.wav", lambda data: b"not audio at all" * 9, "cannot be decoded"),
        ("a.wav", lambda data: data[: len(data) // 2], "cut short"),
        ("a.wav", lambda data: data[:44], "holds"),
        ("a.flac", lambda data: data[: len(data) // 2], "cut short|cannot be decoded"),
        ("a.wav", lambda data: data[:44] + bytes(len(data) - 44), "silent"),
    ],
)
def test_damage_is_named(samples, saved, name, spoil, cause):
    path = saved(samples, name=name)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        read_recording(path)


def test_a_wav_that_was_streamed_is_whole(samples, saved):
    path = saved(samples)
    path.write_bytes(path.read_bytes()[:40] + b"\xff" * 4 + path.read_bytes()[44:])
    assert read_recording(path).seconds == len(samples) / 24_000


def test_the_mel_is_the_same_in_blocks(samples, monkeypatch):
    whole = features.mel_of(samples)
    monkeypatch.setattr(features, "_BLOCK_FRAMES", 7)
    np.testing.assert_allclose(features.mel_of(samples), whole, atol=1e-4)


def test_pitch_is_drawn_through_silence():
    seconds = np.arange(12_000) / 24_000
    low, high = (0.03 * sum(np.sin(2 * np.pi * hz * k * seconds) / k for k in range(1, 12)) for hz in (110, 220))
    pitch = pitch_of(np.r_[low, np.zeros(12_000), high].astype(np.float32))
    assert pitch.voiced[[20, 60, 100]].tolist() == [True, False, True]
    np.testing.assert_allclose(pitch.hz[[20, 60, 100]], [110, 156, 220], rtol=0.06)
