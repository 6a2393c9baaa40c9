"""16-bit WAV, written as it is made. libsndfile cannot write one to a pipe, and takes 10 ms to import."""

import struct
from collections.abc import Iterable, Mapping
from typing import BinaryIO

import numpy as np

from parrotlet.audio.samples import Samples
from parrotlet.errors import OutputError

_UNKNOWN_SIZE = 0xFFFFFFFF  # readers take the largest size to mean "until the stream ends"
_INFO_IDS = {"title": b"INAM", "album": b"IPRD", "artist": b"IART", "tracknumber": b"ITRK"}


def pcm16(samples: Samples) -> bytes:
    return np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes()


def stream_wav(file: BinaryIO, pieces: Iterable[Samples], rate: int) -> None:
    """Each piece is passed on at once. Nothing is written before the first one exists."""
    header = wav_header(rate, None, {})
    for piece in pieces:
        file.write(header + pcm16(piece))
        file.flush()
        header = b""


def write_wav(file: BinaryIO, pieces: Iterable[Samples], rate: int, tags: Mapping[str, str]) -> None:
    if not file.seekable():
        return stream_wav(file, pieces, rate)
    start, size = file.write(wav_header(rate, 0, tags)), 0
    for piece in pieces:
        size += file.write(pcm16(piece))
        if start + size >= _UNKNOWN_SIZE:
            raise OutputError("a WAV file holds at most 4 GiB: write FLAC, MP3 or Opus instead")
    file.seek(0)
    file.write(wav_header(rate, size, tags))
    return None


def wav_header(rate: int, data_bytes: int | None, tags: Mapping[str, str]) -> bytes:
    """With no `data_bytes`, it is for a stream."""
    body = b"WAVE" + _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16))
    if tags:
        entries = (_chunk(_INFO_IDS[name], text.encode() + b"\0") for name, text in tags.items())
        body += _chunk(b"LIST", b"INFO" + b"".join(entries))
    sizes = (_UNKNOWN_SIZE, _UNKNOWN_SIZE) if data_bytes is None else (len(body) + 8 + data_bytes, data_bytes)
    return b"RIFF" + struct.pack("<I", sizes[0]) + body + b"data" + struct.pack("<I", sizes[1])


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
