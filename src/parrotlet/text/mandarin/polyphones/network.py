"""g2pM's polyphone network (Park and Lee, 2020): a two-way LSTM over characters, then two dense layers.

Both directions advance as one state of twice the width, because at this size the cost is in calls, not arithmetic.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parrotlet.text.network import Array, Lstm, read_weights

PATH = Path(__file__).parent.parent / "data" / "polyphones.npz"
_UNKNOWN, _START, _END = range(3)


class _Network(NamedTuple):
    characters: str
    """Those that have a row of `embeddings`, after the three special ones."""
    polyphones: str
    """The character that each row of `output_weights` is for."""
    readings: list[str]
    lstm: Lstm
    embeddings: Array
    hidden_weights: Array
    """With the bias as the last row."""
    output_weights: Array
    """With the bias as the last column."""


@functools.cache
def _network() -> _Network:
    arrays = read_weights(PATH)
    characters, polyphones, readings = (str(arrays[name]) for name in _Network._fields[:3])
    lstm = Lstm(*(arrays[name][None] for name in ("input_weights", "state_weights", "gate_biases")))
    return _Network(characters, polyphones, readings.split(), lstm, *(arrays[name] for name in _Network._fields[4:]))


@functools.lru_cache(maxsize=1 << 13)
def _row(character: str) -> int:
    place = _network().characters.find(character)
    return _UNKNOWN if place < 0 else _END + 1 + place


@functools.cache
def _outputs(character: str) -> slice:
    polyphones = _network().polyphones
    return slice(max(polyphones.find(character), 0), polyphones.rfind(character) + 1)


def choices(character: str) -> list[str]:
    """The readings that the network tells apart, or none if it was not trained on this character."""
    return _network().readings[_outputs(character)]


def scores(text: str, positions: Sequence[int]) -> list[dict[str, float]]:
    """For the character at each position, the logit of each of its `choices`."""
    network = _network()
    embedded = network.embeddings.take([_START, *map(_row, text), _END], axis=0).astype(np.float32)
    forward = [position + 1 for position in positions]
    backward = [len(text) - position for position in positions]
    steps = max(forward + backward) + 1
    states = network.lstm.run(np.concatenate([embedded[:steps], embedded[::-1][:steps]], axis=1)[:, None])[:, 0]
    half = states.shape[1] // 2
    context = np.concatenate([states[forward, :half], states[backward, half:]], axis=1)
    hidden = np.maximum(np.vecmat(context, network.hidden_weights[:-1]) + network.hidden_weights[-1], 0)
    results = []
    for position, features in zip(positions, hidden, strict=True):
        outputs = _outputs(text[position])
        logits = network.output_weights[outputs, :-1] @ features + network.output_weights[outputs, -1]
        results.append(dict(zip(network.readings[outputs], logits.tolist(), strict=True)))
    return results
