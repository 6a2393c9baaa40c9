"""Bare 16-bit little-endian samples."""

from collections.abc import Mapping

from parrotlet.audio.samples import Samples, pcm16


class Codec:
    rates = ()

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        self._rate, self._tags = rate, tags

    def encode(self, samples: Samples) -> bytes:
        return pcm16(samples)

    def flush(self) -> bytes:
        return b""

    def header(self, sample_count: int | None) -> bytes:
        return b""
