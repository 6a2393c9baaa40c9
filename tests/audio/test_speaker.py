import miniaudio
import numpy as np

from parrotlet.audio.samples import pcm16
from parrotlet.audio.speaker import play


def test_the_device_is_given_every_sample_in_order(monkeypatch):
    given = []

    class Listening(miniaudio.PlaybackDevice):
        """miniaudio's own device on its null backend, which keeps real time."""

        def __init__(self, **options):
            super().__init__(**options | {"backends": [miniaudio.Backend.NULL]})

        def start(self, periods):
            def copied():
                period = b""
                while True:
                    period = periods.send((yield period))
                    given.append(period)

            generator = copied()
            next(generator)
            super().start(generator)

    monkeypatch.setattr(miniaudio, "PlaybackDevice", Listening)
    samples = np.linspace(0.1, 0.9, 9000, dtype=np.float32)
    play(np.array_split(samples, 9), 24_000)
    heard = np.frombuffer(b"".join(given), "<i2")
    assert heard[heard != 0].tobytes() == pcm16(samples)
