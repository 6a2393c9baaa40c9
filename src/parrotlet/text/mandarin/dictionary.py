"""The dictionary of characters and words.

It is a sorted text file that is searched in place, so opening it costs nothing. Its columns are those of `Headword`,
with empty ones at the end left off. A word's syllable is left empty there if it is just that of its character."""

import bisect
import functools
import math
import mmap
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

PATH = Path(__file__).parent / "data" / "dictionary.tsv"
CORPUS_WORDS = 60_000_000
"""What the counts in the file add up to."""
_BLOCK_BYTES = 1024
_LONGEST_KEY_BYTES = 9  # a line end and two characters
COMMON_WORD_COST = 11.5  # ten in a million words
OPEN = "-"
"""In place of a syllable that depends on the context."""


class Headword(NamedTuple):
    word: str
    cost: float
    """The negative logarithm of its frequency. The file has the count."""
    tag: str
    """The first letter of jieba's part of speech, or `nr` for a person and `ns` for a place."""
    syllables: tuple[str, ...]
    """One for each character, before sandhi."""
    usual: str = ""
    """The commonest reading of a character that is `OPEN`."""
    simplified: str = ""
    """For a traditional character."""


@functools.cache
def _file() -> mmap.mmap:
    with PATH.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@functools.cache
def _first_line(block: int) -> bytes:
    """The start of the first line that begins in a block, with the line end before it. Searches share most probes."""
    start = _file().find(b"\n", block * _BLOCK_BYTES)
    return _file()[start : start + _LONGEST_KEY_BYTES]


def _syllable_of(written: str) -> str:
    entry = character(written)
    assert entry
    return entry.syllables[0]


def _parsed(line: str) -> Headword:
    word, count, tag, pinyin, usual, simplified = (line.split("\t") + [""] * 5)[:6]
    syllables = [own or _syllable_of(written) for written, own in zip_longest(word, pinyin.split(" "))]
    return Headword(word, math.log(CORPUS_WORDS / int(count or 1)), tag, tuple(syllables), usual, simplified)


def _lines(beginning: str) -> list[str]:
    data, wanted = _file(), f"\n{beginning}".encode(errors="surrogatepass")
    offset = bisect.bisect_left(range(1, len(data) // _BLOCK_BYTES), wanted, key=_first_line) * _BLOCK_BYTES
    start = end = data[offset : offset + 3 * _BLOCK_BYTES].find(wanted) + offset
    if start < offset:
        return []
    while data[end : end + len(wanted)] == wanted:
        end = data.find(b"\n", end + 1)
    return data[start + 1 : end].decode().splitlines()


@functools.lru_cache(maxsize=1 << 14)
def character(written: str) -> Headword | None:
    """The entry of one Chinese character, or None for any other."""
    lines = [] if written.isascii() else _lines(written + "\t")
    return _parsed(lines[0]) if lines else None


@functools.lru_cache(maxsize=1 << 16)
def words_starting(pair: str) -> Mapping[str, str]:
    """The words that begin with these two characters, each with its line."""
    return {line[: line.index("\t")]: line for line in _lines(pair)}


@functools.lru_cache(maxsize=1 << 16)
def lookup(word: str) -> Headword | None:
    if len(word) == 1:
        return character(word)
    line = words_starting(word[:2]).get(word)
    return _parsed(line) if line else None


def segment(text: str) -> list[Headword]:
    """The words of a text whose characters are all in the dictionary."""
    costs = [0.0] * (len(text) + 1)  # of the best cut from each position to the end
    first: dict[int, Headword] = {}
    for start in reversed(range(len(text))):
        best = character(text[start])
        assert best
        least = best.cost + costs[start + 1]
        for word in words_starting(text[start : start + 2]) if start + 1 < len(text) else ():
            if text.startswith(word, start) and (entry := lookup(word)):
                cost = entry.cost + costs[start + len(word)]
                if cost < least:
                    least, best = cost, entry
        costs[start], first[start] = least, best
    entries, start = [], 0
    while start < len(text):
        entries.append(first[start])
        start += len(first[start].word)
    return entries
