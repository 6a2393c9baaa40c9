"""Opus in Ogg.

libsndfile runs libopus only at full effort, which takes eight times as long as the least that speech needs. The one
small wheel that offers a choice is too young for every install to depend on.
"""

from collections.abc import Mapping

import soundfile

from parrotlet.audio.formats.sndfile import SndfileCodec

_COMPRESSION = 0.8  # about 56 kbit/s. Under 50, the encoder turns to a mode that is less than half as fast.
_SET_OGG_PAGE_LATENCY_MS = 0x1302  # from sndfile.h
_PAGE_MS = 80.0  # by default, nothing comes out until a whole second has gone in


class Codec(SndfileCodec):
    rates = (8000, 12000, 16000, 24000, 48000)

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        super().__init__(rate, tags, 0, format="OGG", subtype="OPUS", compression_level=_COMPRESSION)
        # soundfile has no public way to send this command, so pyproject.toml bounds its version.
        latency = soundfile._ffi.new("double*", _PAGE_MS)
        soundfile._snd.sf_command(self._sound._file, _SET_OGG_PAGE_LATENCY_MS, latency, 8)

    def header(self, sample_count: int | None) -> bytes:
        return b""  # its pages begin with one, which gives no length
