"""Encoding audio for a reader who takes the bytes as they are made, and so cannot be sent a mended header later."""

import functools
import importlib.util
import os
from types import ModuleType
from typing import Any

import soundfile

from parrotlet.audio.compressed import CODECS
from parrotlet.audio.samples import Samples
from parrotlet.audio.wav import pcm16, wav_header

STREAM_FORMATS = ("mp3", "opus", "flac", "wav", "pcm")

# Without a header, decoders reckon an MP3's length from its first frame, so its bit rate must be constant.
# This is 96 kbit/s. Lower rates take longer to encode, since the encoder searches more to fit them.
_CONSTANT_MP3: dict[str, Any] = {"bitrate_mode": "CONSTANT", "compression_level": 0.42}
_SET_OGG_PAGE_LATENCY_MS = 0x1302  # from sndfile.h
_OGG_PAGE_MS = 80.0  # by default, nothing comes out until a whole second has gone in


class StreamEncoder:
    """If nothing is taken before `close`, a header gives the true length. Otherwise it says that it is unknown."""

    def __init__(self, kind: str, rate: int) -> None:
        self._kind, self._rate = kind, rate
        self._tail = _Tail()
        self._sound: soundfile.SoundFile | None = None
        self._lame = _lame_encoder(rate) if kind == "mp3" else None
        if kind == "wav":
            self._tail.write(wav_header(rate, None, {}))
        elif kind != "pcm" and self._lame is None:
            arguments = CODECS[kind][0] | (_CONSTANT_MP3 if kind == "mp3" else {})
            self._sound = soundfile.SoundFile(self._tail, "w", rate, 1, **arguments)
            if kind == "opus":  # soundfile has no public way to send this command
                latency = soundfile._ffi.new("double*", _OGG_PAGE_MS)
                soundfile._snd.sf_command(self._sound._file, _SET_OGG_PAGE_LATENCY_MS, latency, 8)

    def add(self, samples: Samples) -> None:
        if self._sound is not None:
            self._sound.write(samples.clip(-1, 1))
        elif self._lame is not None:
            self._tail.write(self._lame.encode(pcm16(samples)))
        else:
            self._tail.write(pcm16(samples))

    def close(self) -> None:
        if self._sound is not None:
            self._sound.close()
        elif self._lame is not None:
            self._tail.write(self._lame.flush())
        elif self._kind == "wav":
            data_bytes = self._tail.tell() - len(wav_header(self._rate, None, {}))
            self._tail.seek(0)
            self._tail.write(wav_header(self._rate, data_bytes, {}))

    def take(self) -> bytes:
        """What has been made since the last call."""
        return self._tail.take()


def _lame_encoder(rate: int) -> Any:
    """From the extra `fast-mp3`. libsndfile has the same encoder, but cannot ask it for less effort."""
    lameenc = _lameenc()
    if lameenc is None:
        return None
    encoder = lameenc.Encoder()
    encoder.set_channels(1)
    encoder.set_in_sample_rate(rate)
    encoder.set_bit_rate(96)
    encoder.set_quality(7)  # five times as fast as the default, and at this bit rate as close to the original
    return encoder


@functools.cache
def _lameenc() -> ModuleType | None:
    return importlib.import_module("lameenc") if importlib.util.find_spec("lameenc") else None


class _Tail:
    """A file of which only the end is still here. What is written over the rest is lost."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._taken = self._position = 0

    def write(self, data: bytes) -> int:
        if (start := self._position - self._taken) >= 0:
            self._kept[start : start + len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._taken + len(self._kept))[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def take(self) -> bytes:
        data, self._kept = bytes(self._kept), bytearray()
        self._taken += len(data)
        return data
