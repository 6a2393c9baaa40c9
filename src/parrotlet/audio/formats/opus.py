"""Opus in Ogg (RFC 7845), through libopus. libsndfile has it too, but only at full effort: nine times as long."""

import itertools
import math
import os
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence

import opuslib_next

from parrotlet.audio.samples import Samples, pcm16

_CLOCK_HZ = 48_000  # of positions in the stream, whatever its rate
_FRAME_TICKS = 960  # 20 ms
_CALL_FRAMES = 6  # the most that libopus takes at once. Each call gives up Python's lock, and must wait to get it back.
_PAGE_FRAMES = 40  # a page has room for 255 segments, and a frame takes up to 6
_BIT_RATE = 64_000
_COMPLEXITY = 1  # the least that looks out for transients
_FIRST_PAGE, _LAST_PAGE = 2, 4
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Codec:
    rates = (8000, 12000, 16000, 24000, 48000)

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        self._rate, self._tags = rate, tags
        # Only the transform coder: the one made for speech is slower, and gains only at lower bit rates.
        self._opus = opus = opuslib_next.Encoder(rate, 1, "restricted_lowdelay")
        opus.bitrate, opus.complexity, opus.vbr_constraint = _BIT_RATE, _COMPLEXITY, 0
        self._sample_ticks = _CLOCK_HZ // rate
        self._delay_ticks = self._end_ticks = opus.lookahead * self._sample_ticks
        self._call_samples = _CALL_FRAMES * _FRAME_TICKS // self._sample_ticks
        self._unencoded = b""
        self._paged_ticks, self._page_numbers = 0, itertools.count(2)
        self._serial = os.urandom(4)

    def encode(self, samples: Samples) -> bytes:
        self._end_ticks += len(samples) * self._sample_ticks
        packets = self._packets(pcm16(samples))
        starts = range(0, len(packets), _PAGE_FRAMES)
        return b"".join(self._audio_page(packets[start : start + _PAGE_FRAMES]) for start in starts)

    def flush(self) -> bytes:
        wanted = math.ceil((self._end_ticks - self._paged_ticks) / _FRAME_TICKS)
        calls = math.ceil(wanted / _CALL_FRAMES)
        return self._audio_page(self._packets(bytes(2 * calls * self._call_samples))[:wanted], _LAST_PAGE)

    def header(self, sample_count: int | None) -> bytes:
        head = struct.pack("<8sBBHIhB", b"OpusHead", 1, 1, self._delay_ticks, self._rate, 0, 0)
        comments = (_sized(f"{name.upper()}={text}") for name, text in self._tags.items())
        tags = b"OpusTags" + _sized("parrotlet") + struct.pack("<I", len(self._tags)) + b"".join(comments)
        return self._page([head], 0, 0, _FIRST_PAGE) + self._page([tags], 1, 0, 0)

    def _packets(self, pcm: bytes) -> list[bytes]:
        pcm, step = self._unencoded + pcm, 2 * self._call_samples
        ready = len(pcm) // step * step
        self._unencoded = pcm[ready:]
        bundles = (self._opus.encode(pcm[at : at + step], self._call_samples) for at in range(0, ready, step))
        return [packet for bundle in bundles for packet in _unbundled(bundle)]

    def _audio_page(self, packets: Sequence[bytes], flags: int = 0) -> bytes:
        self._paged_ticks += len(packets) * _FRAME_TICKS
        return self._page(packets, next(self._page_numbers), min(self._paged_ticks, self._end_ticks), flags)

    def _page(self, packets: Sequence[bytes], number: int, ticks: int, flags: int) -> bytes:
        segments = b"".join([b"\xff" * (len(packet) // 255) + bytes([len(packet) % 255]) for packet in packets])
        head = struct.pack("<4sxBq4sI", b"OggS", flags, ticks, self._serial, number)
        body = b"".join([bytes([len(segments)]), segments, *packets])
        # Ogg's checksum is zlib's, with the bits in the other order and not inverted.
        crc = zlib.crc32((head + bytes(4) + body).translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        return head + crc.to_bytes(4).translate(_MIRRORED) + body


def _unbundled(bundle: bytes) -> Iterator[bytes]:
    """A packet for each frame (RFC 6716, 3.2.5), since programs that pass Opus on to a voice chat count on 20 ms."""
    at, sizes = 2, [(len(bundle) - 2) // _CALL_FRAMES] * (_CALL_FRAMES - 1)
    if bundle[1] & 0x80:  # they differ
        for index in range(len(sizes)):
            is_long = bundle[at] >= 252
            sizes[index] = bundle[at] + 4 * bundle[at + 1] * is_long
            at += 1 + is_long
    mode = bytes([bundle[0] & 0xFC])
    for start, end in itertools.pairwise([*itertools.accumulate(sizes, initial=at), len(bundle)]):
        yield mode + bundle[start:end]


def _sized(text: str) -> bytes:
    return struct.pack("<I", len(data := text.encode())) + data
