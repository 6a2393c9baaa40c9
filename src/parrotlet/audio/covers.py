"""Putting a cover, a JPEG or a PNG, into audio as it is encoded. libsndfile cannot."""

import base64
import struct
import zlib
from collections.abc import Iterator, Mapping

from parrotlet.audio.encoding import Encoder
from parrotlet.audio.id3 import FRONT_COVER, id3, media_type

_LARGEST_FLAC_BLOCK = (1 << 24) - 1
_OGG_HEADER_BYTES = 27
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class EncoderWithCover(Encoder):
    """A format that has no place for a cover gets none."""

    def __init__(self, kind: str, rate: int, tags: Mapping[str, str], cover: bytes) -> None:
        super().__init__(kind, rate, {} if kind == "mp3" else tags)
        self._kind, self._tags, self._cover = kind, tags, cover
        self._pages = 0

    def header(self) -> bytes:
        header = super().header()
        if self._kind == "mp3":
            return id3(self._tags, self._cover) + header
        if self._kind == "flac" and len(block := _flac_picture(self._cover)) <= _LARGEST_FLAC_BLOCK:
            return header + b"\6" + len(block).to_bytes(3) + block  # between STREAMINFO and the tags
        if self._kind == "wav":
            tag = id3(self._tags, self._cover)
            chunk = b"id3 " + struct.pack("<I", len(tag)) + tag + b"\0" * (len(tag) % 2)
            size = min(int.from_bytes(header[4:8], "little") + len(chunk), 0xFFFFFFFF)
            return b"RIFF" + struct.pack("<I", size) + header[8:-8] + chunk + header[-8:]
        return header

    def take(self) -> bytes:
        made = super().take()
        return b"".join(self._opus_pages(made)) if self._kind == "opus" else made

    def _opus_pages(self, made: bytes) -> Iterator[bytes]:
        """The cover is a comment. That takes more pages, so all the later ones need new numbers."""
        while made:
            body = _OGG_HEADER_BYTES + made[_OGG_HEADER_BYTES - 1]
            end = body + sum(made[_OGG_HEADER_BYTES:body])
            page, made = made[:end], made[end:]
            for each in _with_comment(page, body, self._cover) if self._pages == 1 else [page]:
                numbered = each[:18] + struct.pack("<I4x", self._pages) + each[26:]
                # Ogg's checksum is zlib's with the bits in the other order.
                crc = zlib.crc32(numbered.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
                yield numbered[:22] + crc.to_bytes(4).translate(_REVERSED_BITS) + numbered[26:]
                self._pages += 1


def _with_comment(page: bytes, body: int, cover: bytes) -> Iterator[bytes]:
    """The page of tags (RFC 7845, section 5.2), as several."""
    comment = b"METADATA_BLOCK_PICTURE=" + base64.b64encode(_flac_picture(cover))
    at = body + 12 + int.from_bytes(page[body + 8 : body + 12], "little")
    count = int.from_bytes(page[at : at + 4], "little")
    packet = page[body:at] + struct.pack("<II", count + 1, len(comment)) + comment + page[at + 4 :]
    lacing = b"\xff" * (len(packet) // 255) + bytes([len(packet) % 255])
    for first in range(0, len(lacing), 255):
        sizes = lacing[first : first + 255]
        position = struct.pack("<?q", first > 0, -1 if sizes[-1] == 255 else 0)
        yield page[:5] + position + page[14:26] + bytes([len(sizes)]) + sizes + packet[255 * first :][: sum(sizes)]


def _flac_picture(cover: bytes) -> bytes:
    """With no description, and zeros for its size and colours (RFC 9639, section 8.8)."""
    kind = media_type(cover)
    return struct.pack(f">II{len(kind)}s20xI", FRONT_COVER, len(kind), kind, len(cover)) + cover
