"""16-bit PCM, bare or as WAV. libsndfile cannot write a WAV to a pipe."""

import struct
from collections.abc import Mapping

from parrotlet.audio.samples import Samples, pcm16

LARGEST_SIZE = 0xFFFFFFFF  # which readers take to mean "until the stream ends"
_INFO_IDS = {"title": b"INAM", "album": b"IPRD", "artist": b"IART", "tracknumber": b"ITRK"}


class Pcm:
    """Bare 16-bit little-endian samples."""

    rates = ()

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        self._rate, self._tags = rate, tags

    def encode(self, samples: Samples) -> bytes:
        return pcm16(samples)

    def flush(self) -> bytes:
        return b""

    def header(self, sample_count: int | None) -> bytes:
        return b""


class Wav(Pcm):
    def header(self, sample_count: int | None) -> bytes:
        body = b"WAVE" + _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, self._rate, 2 * self._rate, 2, 16))
        if self._tags:
            entries = (_chunk(_INFO_IDS[name], text.encode() + b"\0") for name, text in self._tags.items())
            body += _chunk(b"LIST", b"INFO" + b"".join(entries))
        size = LARGEST_SIZE if sample_count is None else 2 * sample_count
        whole = min(len(body) + 8 + size, LARGEST_SIZE)
        return b"RIFF" + struct.pack("<I", whole) + body + b"data" + struct.pack("<I", size)


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
