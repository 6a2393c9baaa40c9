import io

import lameenc
import numpy as np
import pytest
import soundfile

from parrotlet.audio import streaming


@pytest.mark.parametrize(("kind", "extra"), [("wav", None), ("opus", None), ("mp3", None), ("mp3", lameenc)])
def test_bytes_keep_up_with_the_audio_and_decode_whole(monkeypatch, wren, kind, extra):
    monkeypatch.setattr(streaming, "_lameenc", lambda: extra)
    original = wren.say("The birch canoe slid on the smooth planks.", seed=0).samples
    encoder, taken = streaming.StreamEncoder(kind, 24_000), []
    for piece in np.split(original, range(5000, len(original), 5000)):
        encoder.add(piece)
        taken.append(encoder.take())
    encoder.close()
    assert min(map(len, taken[:-1])) > 500
    assert len(soundfile.read(io.BytesIO(taken[0]), frames=1200)[0]) == 1200

    samples, rate = soundfile.read(io.BytesIO(b"".join(taken) + encoder.take()))
    spare = len(samples) - len(original)
    assert rate == 24_000
    assert 0 <= spare <= (3000 if kind == "mp3" else 0)
    delay = np.correlate(samples, original).argmax()
    assert np.std(samples[delay : delay + len(original)] - original) < 0.15 * np.std(original)
