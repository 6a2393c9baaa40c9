"""Which clips training leaves alone, so that a voice can be judged on them."""

import zlib
from collections.abc import Iterable, Sequence

from parrotlet.corpus.clip import Clip

MOST_HELD_OUT = 32

_SHARE = 0.05
_MOST_CLIPS_OF_A_TEXT = 2


def held_out_texts(texts: Iterable[str]) -> list[str]:
    """By text, since another take of a held-out sentence would give it away. Of one text, none can be spared."""
    ranked = sorted(set(texts), key=rank_of)
    return ranked[: min(max(round(len(ranked) * _SHARE), 2), MOST_HELD_OUT, len(ranked) - 1)]


def rank_of(text: str) -> tuple[int, str]:
    """The lowest are held out, so the first few are safe even if training takes only part of the corpus."""
    return zlib.crc32(text.encode()), text


def texts_of(clips: Sequence[Clip]) -> list[str]:
    """What the clips of one recording are held out by: its transcript, or in a long one their own words."""
    if len(clips) <= _MOST_CLIPS_OF_A_TEXT:
        return [clip.entry.text for clip in clips]
    return [" ".join(word.written for word in clip.words) for clip in clips]
