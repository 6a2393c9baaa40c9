"""Which clips training leaves alone, so that a voice can be judged on them."""

import zlib
from collections.abc import Iterable

MOST_HELD_OUT = 32

_SHARE = 0.05


def held_out_texts(texts: Iterable[str]) -> set[str]:
    """By text, since another take of a held-out sentence would give it away. Of one text, none can be spared."""
    ranked = sorted(set(texts), key=lambda text: (zlib.crc32(text.encode()), text))
    return set(ranked[: min(max(round(len(ranked) * _SHARE), 2), MOST_HELD_OUT, len(ranked) - 1)])
