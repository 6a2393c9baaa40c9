"""Saying part of a sentence as it would sound in the whole.

Alone, a clause falls in pitch as a sentence does, and the rest starts high as a new one does. So the acoustic model
reads a part among other words, and only the part's own frames are vocoded.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.synthesis.fast.retiming import Frames
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.routing import PAUSE_SECONDS
from parrotlet.text.tokens import tokens_of
from parrotlet.text.words import Gap, Word

_CONTEXT_TOKENS = 24  # to either side. More brings the pitch no nearer to the whole sentence's, and delays the audio.
_LEAST_PAUSE_FRAMES = 3


def context_of(words: Sequence[Word], settings: Settings) -> tuple[list[Word], list[Word]]:
    """What to read before the words and after them. For words that have yet to come, their own stand in."""
    first, last = words[0], words[-1]
    if not (first.follows or last.goes_on):
        return [], []
    room = min((settings.max_tokens - len(tokens_of(words).phones)) // 2, _CONTEXT_TOKENS)
    known = itertools.takewhile(lambda word: word.language in settings.languages, reversed(first.follows))
    before = [dataclasses.replace(word, style=first.style) for word in reversed(_fitting(known, room))]
    stand_ins = _fitting(itertools.cycle(words), room) if last.goes_on and last.punctuation else []
    marks = [*[""] * (len(stand_ins) - 1), "."]
    after = [
        dataclasses.replace(w, punctuation=mark, style=last.style) for w, mark in zip(stand_ins, marks, strict=False)
    ]
    return before, after


def without_context(
    frames: Frames, edges: Sequence[tuple[float, ...]], words: Sequence[Word], before: int
) -> tuple[Frames, list[tuple[float, ...]]]:
    """The frames and each word's edges, for the `words` that come after `before` others."""
    start, end, after = 0, len(frames.mel), before + len(words)
    if before:
        start = max(round(edges[before][0] - _share_of_pause(edges, before, words[0])), 0)
    if after < len(edges):
        end = min(max(round(edges[after - 1][-1] + _share_of_pause(edges, after, words[-1])), start + 1), end)
    own = frames.cut(start, end)
    return own, [tuple(np.clip(np.subtract(each, start), 0, end - start).tolist()) for each in edges[before:after]]


def _share_of_pause(edges: Sequence[tuple[float, ...]], following: int, word: Word) -> float:
    """Each part keeps half of the pause before the word `following`, less what the router puts between them."""
    added = PAUSE_SECONDS[Gap.CLAUSE] / word.style.speed * RATE / HOP_SAMPLES
    return max((edges[following][0] - edges[following - 1][-1] - added) / 2, _LEAST_PAUSE_FRAMES)


def _fitting(words: Iterable[Word], room: int) -> list[Word]:
    """The first of them, until they about fill the room."""
    kept = []
    for word in words:
        if room <= 0:
            break
        kept.append(word)
        room -= sum(map(len, word.phones)) + len(word.phones) + 1
    return kept
