"""WaveFlow's order of rows, and the loop that recovers them one by one. It runs on tensors and NumPy arrays alike."""

from collections.abc import Callable, Sequence
from typing import Any

from parrotlet.decoding.autoregressive import Array

RowStep = Callable[[Array, Array, Any], tuple[Array, Array, Any]]
"""From the row above, this row's condition and a history (None at first): the log scale, the shift, a new history."""


def permutation(flow: int, n_flows: int, n_group: int) -> list[int]:
    """How rows are shuffled after a flow: reversed in the first half of the flows, then each half in its place."""
    rows, half = list(range(n_group)), n_group // 2
    return rows[::-1] if flow < n_flows // 2 else rows[:half][::-1] + rows[half:][::-1]


def fold(x: Array, n_group: int, samples: int) -> Array:
    """(batch, channels, time) to (batch, channels, n_group, columns). Neighbouring samples share a column."""
    columns = samples // n_group
    return x[..., : columns * n_group].reshape(*x.shape[:2], columns, n_group).swapaxes(2, 3)


def unfold(x: Array) -> Array:
    """(batch, 1, n_group, columns) to (batch, time)."""
    return x.swapaxes(2, 3).reshape(len(x), -1)


def invert(flows: Sequence[RowStep], z: Array, conditions: Sequence[Array], xp: Any) -> Array:
    """The signal for the folded noise `z`, given the condition for each row. `xp` is `numpy` or `torch`."""
    n_group = len(conditions)
    orders = [permutation(flow, len(flows), n_group) for flow in range(len(flows))]
    # Start from where the forward pass ends. Parakeet skips this, which is right only if the permutations cancel.
    for order in orders:
        conditions = [conditions[row] for row in order]
    rows = [z[:, :, row : row + 1] for row in range(n_group)]
    for predict, order in zip(flows[::-1], orders[::-1], strict=True):
        rows, conditions = [rows[row] for row in order], [conditions[row] for row in order]  # each is its own inverse
        history = None
        for row in range(1, n_group):
            log_scale, shift, history = predict(rows[row - 1], conditions[row], history)
            rows[row] = (rows[row] - shift) * xp.exp(-log_scale)
    return unfold(xp.concatenate(rows, axis=2))
