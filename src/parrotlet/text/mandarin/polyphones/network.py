"""g2pM's polyphone network (Park and Lee, 2020): a two-way LSTM over characters, then two dense layers.

Both directions advance as one state of twice the width, because at this size the cost is in calls, not arithmetic.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PATH = Path(__file__).parent.parent / "data" / "polyphones.npz"
_UNKNOWN, _START, _END = range(3)

Floats = NDArray[np.float32]


class _Network(NamedTuple):
    rows: dict[str, int]
    """Each character's row of `embeddings`."""
    polyphones: str
    """The character that each row of `output_weights` is for."""
    readings: list[str]
    embeddings: NDArray[np.float16]
    input_weights: Floats
    state_weights: Floats
    gate_biases: Floats
    hidden_weights: Floats
    """With the bias as the last row."""
    output_weights: Floats
    """With the bias as the last column."""


@functools.cache
def _network() -> _Network:
    with np.load(PATH) as file:
        rows = {character: row for row, character in enumerate(str(file["characters"]), _END + 1)}
        weights = (file[name] for name in _Network._fields[3:])
        return _Network(rows, str(file["polyphones"]), str(file["readings"]).split(), *weights)


def _outputs(character: str) -> slice:
    polyphones = _network().polyphones
    return slice(max(polyphones.find(character), 0), polyphones.rfind(character) + 1)


def choices(character: str) -> list[str]:
    """The readings that the network tells apart, or none if it was not trained on this character."""
    return _network().readings[_outputs(character)]


def scores(text: str, positions: Sequence[int]) -> list[dict[str, float]]:
    """For the character at each position, the logit of each of its `choices`."""
    network = _network()
    embedded = network.embeddings[[_START, *(network.rows.get(c, _UNKNOWN) for c in text), _END]].astype(np.float32)
    forward = [position + 1 for position in positions]
    backward = [len(text) - position for position in positions]
    steps = max(forward + backward) + 1
    both_ways = np.hstack([embedded[:steps], embedded[::-1][:steps]])
    states = _lstm(np.vecmat(both_ways, network.input_weights) + network.gate_biases)  # `@` would wake BLAS's threads
    half = states.shape[1] // 2
    context = np.hstack([states[forward, :half], states[backward, half:]])
    hidden = np.maximum(np.vecmat(context, network.hidden_weights[:-1]) + network.hidden_weights[-1], 0)
    results = []
    for position, features in zip(positions, hidden, strict=True):
        outputs = _outputs(text[position])
        logits = network.output_weights[outputs, :-1] @ features + network.output_weights[outputs, -1]
        results.append(dict(zip(network.readings[outputs], logits.tolist(), strict=True)))
    return results


def _lstm(inputs: Floats) -> Floats:
    """States (steps, width) from the inputs' share of the gates (steps, 4 * width)."""
    weights = _network().state_weights
    width = len(weights)
    states = np.zeros((len(inputs) + 1, width), np.float32)
    gates, cell = np.empty(4 * width, np.float32), np.zeros(width, np.float32)
    entry, keep, show, candidate = gates.reshape(4, width)
    sigmoids, halves = gates[: 3 * width], np.full(3 * width, 0.5, np.float32)
    for step, before, after in zip(inputs, states[:-1], states[1:], strict=True):
        np.dot(before, weights, out=gates)
        gates += step
        np.tanh(gates, out=gates)
        sigmoids *= halves  # their weights are halved, and sigmoid(x) = (1 + tanh(x / 2)) / 2
        sigmoids += halves
        cell *= keep
        cell += entry * candidate
        np.multiply(show, np.tanh(cell), out=after)
    return states[1:]
