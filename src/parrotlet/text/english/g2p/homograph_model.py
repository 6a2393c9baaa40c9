"""Scores the senses of a homograph by its context. `recipes/english_g2p/homographs.py` trains it.

One LSTM reads up to the word from the left and another from the right, and from them comes a belief about its part
of speech. Each sense weighs that belief, the network's hidden layer, the sentence's topic, and the words nearby.
"""

import functools
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parrotlet.text.english.g2p.table import DATA
from parrotlet.text.english.rule import words
from parrotlet.text.network import Array, Lstm, read_weights

WEIGHTS = DATA / "homographs.npz"
EDGE, GAP = "<edge>", "<gap>"
REACH = 10
"""How many units the LSTMs read on each side."""
SHAPES = 3
TOPIC = 24
"""The last so many numbers of a word's vector tell what it is about."""
_GOVERNORS = {
    **dict.fromkeys(words("have has had having ve"), "have"),
    **dict.fromkeys(words("to will would shall should can could may might must do does did let ll t"), "will"),
    **dict.fromkeys(words("and but or that when who . ; :"), "nothing"),
}


def shape_of(unit: str) -> int:
    """0 for lower case, 1 for a capital, 2 for all capitals."""
    return unit[0].isupper() + (len(unit) > 1 and unit.isupper())


def stand_ins(unit: str) -> tuple[str, str, str]:
    """What may represent a unit, the best first: itself, its ending, or anything."""
    lower = unit.lower()
    return lower, "-" + lower[-3:], GAP


def window(units: Sequence[str], at: int) -> list[str]:
    """The units within reach, with the homograph in the middle and edges where the sentence runs out."""
    left, right = units[max(0, at - REACH) : at], units[at + 1 : at + 1 + REACH]
    return [*[EDGE] * (REACH - len(left)), *left, units[at], *right, *[EDGE] * (REACH - len(right))]


def clues(units: Sequence[str], at: int) -> list[str]:
    """The facts about its context for which a sense may have a weight: patterns, then the other words."""
    around = window(units, at)[REACH - 2 : REACH + 3]
    far_left, left, _, right, far_right = (unit.lower() for unit in around)
    before, own, after = (shape_of(unit) if at else "first" for unit in around[1:4])
    # Several words may part a verb from what settles its form: "had the three of them read".
    lower = (unit.lower().rpartition("'")[2] for unit in reversed(units[max(0, at - 7) : at]))
    governor = next((_GOVERNORS[unit] for unit in lower if unit in _GOVERNORS), "nothing")
    return [
        f"governed by {governor}",
        *(f"{left} _", f"_ {right}", f"{far_left} {left} _", f"_ {right} {far_right}", f"{far_left} * _"),
        *(f"shape {own}", f"shapes {before}{own}{after}", f"spelled {around[2].lower()}"),
        *dict.fromkeys(unit.lower() for near, unit in enumerate(units) if near != at),
    ]


def closeness(units: Sequence[str], at: int) -> list[float]:
    """How much each unit counts towards the topic."""
    scale = (len(units) + 3) ** -0.5
    return [
        scale * (1 + 2 / abs(near - at)) if near != at and len(unit) > 2 else 0.0 for near, unit in enumerate(units)
    ]


def fingerprint(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _find(keys: NDArray[np.uint32], wanted: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.bool]]:
    """Where each fingerprint is among the sorted keys, and whether it is there at all."""
    wanted = np.array(wanted, np.uint32)
    places = keys[:-1].searchsorted(wanted)
    return places, keys[places] == wanted


class HomographModel:
    def __init__(self, path: Path) -> None:
        self._weights = weights = read_weights(path)
        self._readers = Lstm.of(weights, "from_left.{}_l0", "from_right.{}_l0")
        self._row = functools.lru_cache(8192)(self._find_row)

    def _find_row(self, unit: str) -> int:
        rows, is_known = _find(self._weights["word_keys"], [fingerprint(name) for name in stand_ins(unit)])
        return int(rows[is_known.argmax()])

    def scores(self, senses: range, units: Sequence[str], at: int) -> Array:
        """How well each of these senses fits the unit at `at`."""
        weights = self._weights
        around = window(units, at)
        vectors = weights["words"].take([*map(self._row, (*around, GAP, *units))], axis=0) * weights["word_scale"]
        inputs = vectors[: len(around) + 1] + weights["shapes.weight"][[*map(shape_of, around), shape_of(units[at])]]
        read = self._readers.run(np.array([inputs[:REACH], inputs[-2:REACH:-1]]).swapaxes(0, 1))[-1]
        context = np.concatenate([read.ravel(), inputs[REACH - 1], inputs[REACH + 1]])

        # Twice: knowing the word, and from the context alone, which is free of the word's usual habits.
        hidden = inputs[[REACH, -1]] @ weights["word.weight"].T
        hidden = np.maximum(hidden + weights["context.weight"] @ context + weights["context.bias"], 0)
        hidden = np.maximum(hidden @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
        tags = hidden @ weights["tags.weight"].T + weights["tags.bias"]
        odds = np.exp(tags - tags.max(1, keepdims=True))
        topic = np.array(closeness(units, at), np.float32) @ vectors[-len(units) :, -TOPIC:]

        own = slice(senses.start, senses.stop)
        scores = np.log(weights["sense_tags"][own] @ odds.T) @ weights["trust"] + weights["sense_bias"][own]
        scores += weights["sense_features"][own] @ np.concatenate([hidden.ravel(), topic])
        facts = [fact.encode(errors="replace") for fact in clues(units, at)]
        # A clue's key is the fingerprint of "sense fact". A CRC can go on from that of its start.
        starts = [fingerprint(f"{sense} ") for sense in senses]
        places, is_known = _find(
            weights["clue_keys"], [[zlib.crc32(fact, start) for fact in facts] for start in starts]
        )
        scores += (weights["clues"][places] * is_known).sum(1) * weights["clue_scale"]
        return scores


@functools.cache
def homograph_model() -> HomographModel:
    return HomographModel(WEIGHTS)
