import io
import itertools
import warnings

import numpy as np
import pytest
import soundfile

from parrotlet import InputError, Speech
from parrotlet.audio.resample import resampled, resampled_count

TEXT = "The birch canoe slid on the smooth planks. It costs six dollars."
EVERY_SAMPLE = Speech((np.arange(-32767, 32768) / 32767).astype(np.float32), 8000)


def converted(pieces, rate, new_rate):
    return np.concatenate(list(resampled(pieces, rate, new_rate)))


def tone(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)


@pytest.mark.parametrize("rate", [1000, 8000, 11_025, 12_345, 48_000, 384_000])
def test_resampling_does_not_depend_on_the_cuts_and_has_a_known_length(rate):
    chance = np.random.default_rng(0)
    for count in (0, 1, 3, 300, 12_012):
        noise = chance.uniform(-1, 1, count).astype(np.float32)
        whole = converted([noise], 24_000, rate)
        assert len(whole) == resampled_count(count, 24_000, rate)
        pieces = np.split(noise, np.sort(chance.integers(0, count + 1, 9)))
        np.testing.assert_array_equal(converted(pieces, 24_000, rate), whole)


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050])
def test_a_tone_above_the_new_nyquist_is_gone_and_one_below_is_unmoved(rate):
    inner = slice(500, -500)
    assert np.abs(converted([tone(rate / 2 + 20, 24_000)], 24_000, rate)[inner]).max() < 1e-4
    assert np.abs(converted([tone(0.425 * rate, 24_000)], 24_000, rate) - tone(0.425 * rate, rate))[inner].max() < 2e-3


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_a_stream_at_another_rate_equals_the_whole_and_keeps_its_times(wren, rate):
    own, whole = wren.say(TEXT, seed=0), wren.say(TEXT, seed=0, sample_rate=rate)
    chunks = list(wren.stream(iter(TEXT), seed=0, sample_rate=rate))
    assert {chunk.rate for chunk in chunks} == {whole.rate} == {rate}
    assert b"".join(chunk.encode("ulaw") for chunk in chunks) == whole.encode("ulaw")
    np.testing.assert_allclose([word.start for word in whole.words], [word.start for word in own.words], atol=1e-4)
    assert whole.seconds == pytest.approx(own.seconds, abs=1e-4)


def test_sentences_that_are_resampled_apart_have_no_seam(wren):
    at_once = converted([wren.say(TEXT, seed=0).samples], 24_000, 8000)
    np.testing.assert_allclose(wren.say(TEXT, seed=0, sample_rate=8000).samples, at_once, atol=1e-3)


@pytest.mark.parametrize("rate", [0, 999, 384_001, 8000.5, "8000", float("nan"), True])
def test_a_bad_rate_is_refused_at_once(wren, rate):
    with pytest.raises(InputError, match="sample rate must be a whole number"):
        wren.stream(TEXT, sample_rate=rate)


@pytest.mark.parametrize("kind", ["ulaw", "alaw"])
def test_g711_equals_the_standard_librarys(kind):
    with warnings.catch_warnings(action="ignore"):
        audioop = pytest.importorskip("audioop")  # until Python 3.12
    assert EVERY_SAMPLE.encode(kind) == getattr(audioop, f"lin2{kind}")(EVERY_SAMPLE.encode("pcm"), 2)


@pytest.mark.parametrize("kind", ["ulaw", "alaw"])
def test_libsndfile_reads_g711_to_within_half_a_step(kind):
    data = io.BytesIO(EVERY_SAMPLE.encode(kind))
    samples, _ = soundfile.read(data, samplerate=8000, channels=1, format="RAW", subtype=kind)
    assert (np.abs(samples - EVERY_SAMPLE.samples) <= np.abs(samples) / 32 + 12 / 32768).all()


def test_encoded_files_have_the_speechs_length_and_rate():
    for kind, rate in itertools.product(("wav", "flac", "mp3", "opus"), (8000, 44_100)):
        info = soundfile.info(io.BytesIO(Speech(tone(440, rate) / 2, rate).encode(kind)))
        assert (info.duration, info.samplerate) == (1, 48_000 if (kind, rate) == ("opus", 44_100) else rate)


def test_speech_at_a_rate_that_mp3_lacks_is_saved_at_the_next_higher(tmp_path):
    Speech(tone(440, 20_000) / 2, 20_000).save(tmp_path / "a.mp3")
    info = soundfile.info(tmp_path / "a.mp3")
    assert (info.duration, info.samplerate) == (1, 22_050)


@pytest.mark.parametrize(("kind", "rate", "message"), [("flac", 96_001, "multiple"), ("aiff", 8000, "ulaw")])
def test_what_cannot_be_encoded_is_named(kind, rate, message):
    with pytest.raises(InputError, match=message):
        Speech(np.zeros(100, np.float32), rate).encode(kind)
