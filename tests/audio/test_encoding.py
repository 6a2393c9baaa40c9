import io
import itertools

import numpy as np
import pytest
import soundfile

from parrotlet.audio.encoding import Encoder, codec_of

KINDS = ("wav", "flac", "mp3", "opus")
MP3_DELAY = 1105


@pytest.fixture(scope="module")
def speech(wren):
    return wren.say("The birch canoe slid on the smooth planks.", seed=0).samples


def encoded(kind, pieces, rate=24_000):
    encoder = Encoder(kind, rate)
    for piece in pieces:
        encoder.add(piece)
    encoder.close()
    return encoder.take()


def decoded(data):
    return soundfile.read(io.BytesIO(data), dtype="float32")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_bytes_keep_up_with_the_audio_and_decode_whole(speech, kind):
    encoder, taken = Encoder(kind, 24_000), []
    encoder.sample_count = len(speech) if kind == "flac" else None
    for piece in np.split(speech, range(5000, len(speech), 5000)):
        encoder.add(piece)
        taken.append(encoder.take())
    encoder.close()
    assert min(map(len, taken[:-1])) > 500

    samples = decoded(b"".join(taken) + encoder.take())
    delay, spare = (MP3_DELAY, 2000) if kind == "mp3" else (0, 0)
    assert 0 <= len(samples) - len(speech) <= spare
    assert np.std(samples[delay : delay + len(speech)] - speech) < 0.12 * np.std(speech)


@pytest.mark.parametrize("kind", KINDS)
def test_the_audio_does_not_depend_on_how_it_was_cut(speech, kind):
    cuts = np.sort(np.random.default_rng(0).integers(0, len(speech), 30)).repeat(2)
    np.testing.assert_array_equal(decoded(encoded(kind, np.split(speech, cuts))), decoded(encoded(kind, [speech])))


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_keeps_its_exact_length_at_every_rate(kind):
    # Noise and silence make the largest frames and the smallest.
    sounds = np.random.default_rng(0).uniform(-1, 1, 30_000).astype(np.float32), np.zeros(30_000, np.float32)
    counts = (1, 575, 2820, 2821, 2880, 30_000)
    for rate, sound, count in itertools.product(codec_of(kind).rates or [22_050], sounds, counts):
        samples, read_rate = soundfile.read(io.BytesIO(encoded(kind, [sound[:count]], rate)))
        assert (len(samples), read_rate) == (count, rate)


def test_opus_packets_hold_20_ms_each(speech):
    data, packets = encoded("opus", [speech]), [b""]
    while data:
        sizes, data = data[27 : 27 + data[26]], data[27 + data[26] :]
        for size in sizes:
            packets[-1] += data[:size]
            packets += [b""] * (size < 255)
            data = data[size:]
    assert {packet[0] & 0b10011111 for packet in packets[2:-1]} == {0b10011000}  # CELT, 20 ms, mono, one frame
