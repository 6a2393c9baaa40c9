"""A bundled voice's own reading of a transcript, which a recording is warped onto."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.synthesis.clauses import clauses_of
from parrotlet.synthesis.fast.acoustic import Acoustic
from parrotlet.synthesis.fast.engine import graphs_of, settings_of
from parrotlet.synthesis.fast.render import Floats
from parrotlet.text.tokens import Tokens, tokens_of
from parrotlet.text.words import Style, Word
from parrotlet.voices.file import VoiceFile


class Reading(NamedTuple):
    words: list[Word]
    tokens: Tokens
    mel: Floats
    pitch_hz: Floats
    edges: NDArray[np.int64]
    """The frame at which each token starts, and at which the last ends."""
    onset_frames: int
    """How long before that it is heard."""


class Reader:
    def __init__(self, file: VoiceFile) -> None:
        self.name, self.settings = file.manifest.name, settings_of(file)
        self._acoustic = Acoustic(graphs_of(file), self.settings._replace(onset_frames=0))

    def read(self, words: list[Word]) -> Reading:
        """Of any length."""
        clauses = list(clauses_of(words, self.settings.max_tokens))
        words = list(itertools.chain(*clauses))
        whole = tokens_of(words)
        edges, parts, word, frame = np.zeros(len(whole.phones) + 1, np.int64), [], 0, 0
        for clause in clauses:
            parts.append(part := self._acoustic.frames(tokens_of(clause), [Style()] * len(clause)))
            first = whole.words[word][0]
            edges[first : first + len(part.edges) - 1] = frame + part.edges[1:]
            word, frame = word + len(clause), frame + len(part.mel)
        mel, pitch_hz = np.concatenate([part.mel for part in parts]), np.concatenate([part.pitch_hz for part in parts])
        return Reading(words, whole, mel, pitch_hz, edges, round(self.settings.onset_frames))
