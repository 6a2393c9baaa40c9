"""What the formats that libsndfile encodes have in common."""

import os
from collections.abc import Mapping
from typing import Any

import soundfile

from parrotlet.audio.samples import Samples, pcm16


class SndfileCodec:
    def __init__(self, rate: int, tags: Mapping[str, str], header_bytes: int, **settings: Any) -> None:
        """`header_bytes` is as much as the encoder goes back to."""
        self._file = _Ends(header_bytes)
        self._sound = soundfile.SoundFile(self._file, "w", rate, 1, **settings)
        for name, text in tags.items():
            setattr(self._sound, name, text)

    def encode(self, samples: Samples) -> bytes:
        self._sound.buffer_write(pcm16(samples), "int16")
        return self._file.take()

    def flush(self) -> bytes:
        self._sound.close()
        return self._file.take()


class _Ends:
    """A file of which only the header and the newest bytes are kept."""

    def __init__(self, header_bytes: int) -> None:
        self.kept, self._header_bytes = bytearray(), header_bytes
        self._taken = self._position = 0

    def write(self, data: bytes) -> int:
        start = self._position - self._taken * (self._position >= self._header_bytes)
        self.kept[start : start + len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._taken + len(self.kept))[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def take(self) -> bytes:
        newest = bytes(self.kept[self._header_bytes :])
        del self.kept[self._header_bytes :]
        self._taken += len(newest)
        return newest
