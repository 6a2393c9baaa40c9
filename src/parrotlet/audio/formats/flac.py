"""16-bit FLAC."""

from collections.abc import Mapping

from parrotlet.audio.formats.sndfile import SndfileCodec

_HEADER_BYTES = 42  # the marker and STREAMINFO
_COUNT = slice(21, 26)  # its last 36 bits count the samples, or are 0 for "unknown"


class Codec(SndfileCodec):
    rates = ()

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        # Speech comes out only 1% larger at this level, whose blocks hold back a quarter as much audio.
        super().__init__(rate, tags, _HEADER_BYTES, format="FLAC", subtype="PCM_16", compression_level=0)

    def header(self, sample_count: int | None) -> bytes:
        header = self._file.kept[:_HEADER_BYTES]
        header[_COUNT] = (int.from_bytes(header[_COUNT]) >> 36 << 36 | (sample_count or 0)).to_bytes(5)
        return bytes(header)
