"""Which clips training leaves alone, so that a voice can be judged on them."""

import collections
import zlib
from collections.abc import Iterable, Sequence

from parrotlet.corpus.segmentation import Clip

MOST_HELD_OUT = 32

_SHARE, _AT_MOST_ONE_IN = 0.05, 3
_MOST_CLIPS_OF_A_TEXT = 2


def held_out_texts(texts: Iterable[str]) -> list[str]:
    """By text, since another take of a held-out sentence would give it away. Of a few, none can be spared."""
    takes = collections.Counter(texts)
    most_takes = takes.total() // _AT_MOST_ONE_IN
    ranked = sorted((text for text, count in takes.items() if count <= most_takes), key=rank_of)
    return ranked[: min(max(round(len(takes) * _SHARE), 2), MOST_HELD_OUT, len(takes) // _AT_MOST_ONE_IN)]


def rank_of(text: str) -> tuple[int, str]:
    """The lowest are held out, so the first few are safe even if training takes only part of the corpus."""
    return zlib.crc32(text.encode()), text


def texts_of(clips: Sequence[Clip]) -> list[str]:
    """What the clips of one recording are held out by: its transcript, or in a long one their own words."""
    if len(clips) <= _MOST_CLIPS_OF_A_TEXT:
        return [clip.entry.text for clip in clips]
    return [" ".join(word.written for word in clip.words) for clip in clips]
