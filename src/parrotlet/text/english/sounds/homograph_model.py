"""Scores the senses of a homograph by its context. `recipes/english_sounds/homographs.py` trains it.

One LSTM reads up to the word from the left and another from the right, and from them comes a belief about its part
of speech. Each sense weighs that belief, the network's hidden layer, and the words nearby.
"""

import functools
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parrotlet.text.english.sounds.network import Array, Lstm, read_weights
from parrotlet.text.english.sounds.table import DATA

WEIGHTS = DATA / "homographs.npz"
EDGE, GAP = "<edge>", "<gap>"
REACH = 10
"""How many pieces the LSTMs read on each side."""
SHAPES = 3


def shape_of(piece: str) -> int:
    """0 for lower case, 1 for a capital, 2 for all capitals."""
    return piece[0].isupper() + (len(piece) > 1 and piece.isupper())


def stand_ins(piece: str) -> tuple[str, str, str]:
    """What may represent a piece, the best first: itself, its ending, or anything."""
    lower = piece.lower()
    return lower, "-" + lower[-3:], GAP


def window(pieces: Sequence[str], at: int) -> list[str]:
    """The pieces within reach, with the homograph in the middle and edges where the sentence runs out."""
    left, right = pieces[max(0, at - REACH) : at], pieces[at + 1 : at + 1 + REACH]
    return [*[EDGE] * (REACH - len(left)), *left, pieces[at], *right, *[EDGE] * (REACH - len(right))]


def clues(pieces: Sequence[str], at: int) -> list[str]:
    """The facts about its context for which a sense may have a weight."""
    around = window(pieces, at)[REACH - 2 : REACH + 3]
    far_left, left, _, right, far_right = (piece.lower() for piece in around)
    shapes = [shape_of(piece) for piece in around[1:4]] if at else ["start"] * 3
    return [
        *(f"{left} _", f"_ {right}", f"{far_left} {left} _", f"_ {right} {far_right}", f"{far_left} * _"),
        *(f"<{shapes[1]}>", f"<{shapes[0]}{shapes[1]}{shapes[2]}>"),
        *sorted({piece.lower() for near, piece in enumerate(pieces) if near != at}),
    ]


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.uint32)


def _find(keys: NDArray[np.uint32], texts: Iterable[str]) -> NDArray[np.intp]:
    """Where each text's fingerprint is among the sorted keys, or -1."""
    wanted = fingerprints(texts)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


class HomographModel:
    def __init__(self, path: Path) -> None:
        self._weights = read_weights(path)
        self._readers = Lstm.of(self._weights, "from_left.{}_l0", "from_right.{}_l0")
        self._row = functools.lru_cache(8192)(self._find_row)
        self._gap = self._row(GAP)

    def _find_row(self, piece: str) -> int:
        return next(row for row in _find(self._weights["word_keys"], stand_ins(piece)).tolist() if row >= 0)

    def scores(self, senses: range, pieces: Sequence[str], at: int) -> Array:
        """How well each of these senses fits the piece at `at`."""
        weights = self._weights
        around = window(pieces, at)
        shapes = weights["shapes.weight"][[shape_of(piece) for piece in around]]
        vectors = weights["words"][[*map(self._row, around), self._gap]] * weights["word_scale"]
        inputs, gap = vectors[:-1] + shapes, vectors[-1] + shapes[REACH]
        read = self._readers.run(np.stack([inputs[:REACH], inputs[:REACH:-1]]))[:, -1]
        context = np.concatenate([read.ravel(), inputs[REACH - 1], inputs[REACH + 1]])

        # Twice: knowing the word, and from the context alone, which is free of the word's usual habits.
        hidden = np.stack([inputs[REACH], gap]) @ weights["word.weight"].T
        hidden = np.maximum(hidden + weights["context.weight"] @ context + weights["context.bias"], 0)
        hidden = np.maximum(hidden @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
        odds = np.exp(hidden @ weights["tags.weight"].T + weights["tags.bias"])
        rows = slice(senses.start, senses.stop)
        grammar = np.log(weights["sense_tags"][rows] @ odds.T) @ weights["trust"]

        facts = clues(pieces, at)
        found = _find(weights["clue_keys"], [f"{sense} {fact}" for sense in senses for fact in facts])
        words = (weights["clues"][found] * (found >= 0)).reshape(len(senses), -1).sum(1) * weights["clue_scale"]
        return grammar + weights["sense_hidden"][rows] @ hidden[0] + weights["sense_bias"][rows] + words


@functools.cache
def homograph_model() -> HomographModel:
    return HomographModel(WEIGHTS)
