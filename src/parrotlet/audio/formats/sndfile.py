"""16-bit FLAC and Opus, through libsndfile."""

import os
from collections.abc import Mapping
from typing import Any

import soundfile

from parrotlet.audio.samples import Samples, pcm16

_FLAC_HEADER_BYTES = 42  # the marker and STREAMINFO
_FLAC_COUNT = slice(21, 26)  # its last 36 bits count the samples, or are 0 for "unknown"
_OPUS_COMPRESSION = 0.8  # about 56 kbit/s. Under 50, the encoder turns to a mode less than half as fast.
_SET_OGG_PAGE_LATENCY_MS = 0x1302  # from sndfile.h
_PAGE_MS = 80.0  # by default, nothing comes out until a whole second has gone in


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


class Flac(SndfileCodec):
    rates = ()

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        # Speech comes out only 1% larger at this level, whose blocks hold back a quarter as much audio.
        super().__init__(rate, tags, _FLAC_HEADER_BYTES, format="FLAC", subtype="PCM_16", compression_level=0)

    def header(self, sample_count: int | None) -> bytes:
        header = self._file.kept[:_FLAC_HEADER_BYTES]
        header[_FLAC_COUNT] = (int.from_bytes(header[_FLAC_COUNT]) >> 36 << 36 | (sample_count or 0)).to_bytes(5)
        return bytes(header)


class Opus(SndfileCodec):
    """In Ogg. libsndfile runs libopus only at full effort, which takes eight times as long as speech needs."""

    rates = (8000, 12000, 16000, 24000, 48000)

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        super().__init__(rate, tags, 0, format="OGG", subtype="OPUS", compression_level=_OPUS_COMPRESSION)
        # soundfile has no public way to send this command, so pyproject.toml bounds its version.
        latency = soundfile._ffi.new("double*", _PAGE_MS)
        soundfile._snd.sf_command(self._sound._file, _SET_OGG_PAGE_LATENCY_MS, latency, 8)

    def header(self, sample_count: int | None) -> bytes:
        return b""  # its pages begin with one, which gives no length
