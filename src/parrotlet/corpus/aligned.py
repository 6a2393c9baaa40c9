"""A whole recording, with the times of its words."""

from typing import NamedTuple

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.corpus.aligner import Alignment
from parrotlet.corpus.entries import Entry
from parrotlet.corpus.pairing import Indices, Pair
from parrotlet.corpus.recording import Recording
from parrotlet.synthesis.fast.render import Floats
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Word

FRAME_SECONDS = HOP_SAMPLES / RATE


class Heard(NamedTuple):
    """An entry that could be decoded and read."""

    entry: Entry
    recording: Recording
    power: Floats
    """Of each frame."""
    words: list[Word]
    tokens: Tokens
    skipped: list[str]
    pair: Pair


class Aligned(NamedTuple):
    heard: Heard
    alignment: Alignment

    def word_frames(self, words: slice = slice(None)) -> Indices:
        """(words, 2): where each starts to be heard, and stops."""
        return self.alignment.heard_starts[np.array(self.heard.tokens.words[words])]
