"""A file of words and what is known of each, which is searched where it lies, with nothing to parse.

It holds the number of buckets, the offset of each, and the buckets: lines of `word<TAB>value`, a byte a character.
A word's bucket is given by its CRC-32. Numbers are 32-bit little-endian.
"""

import codecs
import mmap
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

DATA = Path(__file__).with_name("data")

# Phonetic letters take the places of Latin-1's control characters.
_PHONETIC = "ˈˌɐɑɔəɛɜɪʊʌᵊᵻŋɡɹʃʒʤʧθ"
_CHARACTERS = "".join(_PHONETIC[code - 128] if 0 <= code - 128 < len(_PHONETIC) else chr(code) for code in range(256))
_WORDS_PER_BUCKET = 16
_BOUNDS = struct.Struct("<2I")


class Table:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._buckets, self._first = _BOUNDS.unpack_from(self._bytes)

    def get(self, word: str) -> str | None:
        key = word.encode("utf-8", "replace")
        start, end = _BOUNDS.unpack_from(self._bytes, 4 + 4 * (zlib.crc32(key) % self._buckets))
        value = self._bytes[start:end].partition(b"\n%b\t" % key)[2]
        return _decode(value.partition(b"\n")[0]) if value else None

    def words(self) -> frozenset[str]:
        """Quicker than `get` for a small table of ASCII words that is asked about every word."""
        return frozenset(self._bytes[self._first :].replace(b"\t", b"\n").decode("latin-1").split("\n")[1::2])

    def items(self) -> Iterator[tuple[str, str]]:
        for line in self._bytes[self._first + 1 : -1].split(b"\n"):
            word, _, value = line.partition(b"\t")
            yield word.decode(), _decode(value)


def _decode(value: bytes) -> str:
    return codecs.charmap_decode(value, "strict", _CHARACTERS)[0]


def pack(entries: Mapping[str, str]) -> bytes:
    """The content of a table's file."""
    buckets = [bytearray() for _ in range(len(entries) // _WORDS_PER_BUCKET + 1)]
    for word, value in sorted(entries.items()):
        key = word.encode()
        buckets[zlib.crc32(key) % len(buckets)] += b"\n%b\t%b" % (key, bytes(map(_CHARACTERS.index, value)))
    offsets = [4 * (len(buckets) + 2)]
    for bucket in buckets:
        offsets.append(offsets[-1] + len(bucket))
    return struct.pack(f"<{len(offsets) + 1}I", len(buckets), *offsets) + b"".join(buckets) + b"\n"
