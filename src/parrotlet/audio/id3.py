"""ID3 tags, of version 2.3, which more players read than 2.4. The libraries that write them are GPL."""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

FRONT_COVER = 3
_TEXT_IDS = {"title": b"TIT2", "album": b"TALB", "artist": b"TPE1", "tracknumber": b"TRCK"}
_NO_BYTE_OFFSETS = b"\xff" * 8


class ChapterMark(NamedTuple):
    title: str
    start: float
    """Seconds."""
    end: float


def id3(tags: Mapping[str, str], cover: bytes | None = None, chapters: Sequence[ChapterMark] = ()) -> bytes:
    """Empty if there is nothing to tell."""
    frames = [_text(_TEXT_IDS[name], text) for name, text in tags.items()]
    if cover:
        frames.append(_frame(b"APIC", b"\0" + media_type(cover) + bytes([0, FRONT_COVER, 0]) + cover))
    for number, (title, start, end) in enumerate(chapters):
        times = struct.pack(">II", round(1000 * start), round(1000 * end))
        frames.append(_frame(b"CHAP", b"%d\0" % number + times + _NO_BYTE_OFFSETS + _text(b"TIT2", title)))
    body = b"".join(frames)
    return body and b"ID3\3\0\0" + bytes(len(body) >> shift & 0x7F for shift in (21, 14, 7, 0)) + body


def media_type(cover: bytes) -> bytes:
    return b"image/png" if cover.startswith(b"\x89PNG") else b"image/jpeg"


def _text(name: bytes, text: str) -> bytes:
    return _frame(name, b"\1" + text.encode("utf-16", "replace"))


def _frame(name: bytes, data: bytes) -> bytes:
    return struct.pack(">4sI2x", name, len(data)) + data
