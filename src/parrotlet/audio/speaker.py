"""Playing audio on the default sound device while it is still being made."""

import contextlib
import os
import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

import miniaudio

from parrotlet.audio.samples import Samples, pcm16
from parrotlet.errors import OutputError

_PERIOD_SECONDS = 0.04
_DEVICE_PERIODS = 3  # miniaudio's default
_PIECES_AHEAD = 4
_PATIENCE_SECONDS = 5
_CURE = "write a file instead, with -o speech.wav or Speech.save"


def play(pieces: Iterable[Samples], rate: int) -> None:
    """Returns when all has been heard. Only a few pieces are made ahead of the listener."""
    feed = _Feed()
    # The null backend always opens, and plays to nobody.
    backends = [backend for backend in miniaudio.get_enabled_backends() if backend != miniaudio.Backend.NULL]
    backends.sort(key=lambda backend: backend.value)  # miniaudio numbers them by preference
    try:
        with _standard_error_closed():
            device = miniaudio.PlaybackDevice(
                nchannels=1, sample_rate=rate, buffersize_msec=round(1000 * _PERIOD_SECONDS), backends=backends
            )
        periods = feed.periods()
        next(periods)
        device.start(periods)
    except miniaudio.MiniaudioError as error:
        raise OutputError(f"found no sound device: {_CURE}") from error
    with device:
        for piece in pieces:
            feed.put(pcm16(piece))
        feed.finish()
        time.sleep(_DEVICE_PERIODS * _PERIOD_SECONDS)


@contextlib.contextmanager
def _standard_error_closed() -> Iterator[None]:
    """ALSA prints dozens of lines there for each device that it tries."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class _Feed:
    """Hands bytes to the device's thread, which must never wait."""

    def __init__(self) -> None:
        self._pieces: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unplayed = bytearray()
        self._bytes_put = self._bytes_played = 0  # each written by one thread only
        self._asked = threading.Event()

    def put(self, data: bytes) -> None:
        self._bytes_put += len(data)
        self._pieces.put(data)
        while self._pieces.qsize() > _PIECES_AHEAD:
            self._await_period()

    def finish(self) -> None:
        while self._bytes_played < self._bytes_put:
            self._await_period()

    def periods(self) -> Generator[bytes, int, None]:
        size = 2 * (yield b"")
        while True:
            while len(self._unplayed) < size and not self._pieces.empty():
                self._unplayed += self._pieces.get()
            period = bytes(self._unplayed[:size]).ljust(size, b"\0")
            self._bytes_played += min(size, len(self._unplayed))
            del self._unplayed[:size]
            self._asked.set()
            size = 2 * (yield period)

    def _await_period(self) -> None:
        self._asked.clear()
        if not self._asked.wait(_PATIENCE_SECONDS):
            raise OutputError(f"the sound device stopped playing: {_CURE}")
