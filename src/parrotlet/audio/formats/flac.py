"""16-bit FLAC, through libsndfile."""

import os
from collections.abc import Mapping

import soundfile

from parrotlet.audio.samples import Samples, pcm16

_HEADER_BYTES = 42  # the marker and STREAMINFO, which is all that the encoder goes back to
_COUNT = slice(21, 26)  # its last 36 bits count the samples, or are 0 for "unknown"


class Codec:
    rates = ()

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        self._file = _Ends()
        # Speech comes out only 1% larger at this level, whose blocks hold back a quarter as much audio.
        self._sound = soundfile.SoundFile(self._file, "w", rate, 1, "PCM_16", format="FLAC", compression_level=0)
        for name, text in tags.items():
            setattr(self._sound, name, text)

    def encode(self, samples: Samples) -> bytes:
        self._sound.buffer_write(pcm16(samples), "int16")
        return self._file.take()

    def flush(self) -> bytes:
        self._sound.close()
        return self._file.take()

    def header(self, sample_count: int | None) -> bytes:
        header = self._file.kept[:_HEADER_BYTES]
        header[_COUNT] = (int.from_bytes(header[_COUNT]) >> 36 << 36 | (sample_count or 0)).to_bytes(5)
        return bytes(header)


class _Ends:
    """A file of which only the header and the newest bytes are kept."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self._taken = self._position = 0

    def write(self, data: bytes) -> int:
        start = self._position - self._taken * (self._position >= _HEADER_BYTES)
        self.kept[start : start + len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._taken + len(self.kept))[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def take(self) -> bytes:
        newest = bytes(self.kept[_HEADER_BYTES:])
        del self.kept[_HEADER_BYTES:]
        self._taken += len(newest)
        return newest
