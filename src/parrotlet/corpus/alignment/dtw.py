"""Dynamic time warping of frames onto a row of states, among which are pauses that may last any time or none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.samples import Floats

_PAUSE_PENALTY = 2.0  # for entering one
_MOVES = 5  # from staying to passing three states and a pause

# A long recording is warped window by window, keeping the part that later frames would not change.
_WINDOW_FRAMES, _KEPT_FRAMES = 2400, 1600


class Path(NamedTuple):
    states: NDArray[np.intp]
    """For each frame. It ends before the last state if the frames are too few to reach that."""
    costs: Floats
    """Of each frame, with its penalty."""


def warp(
    costs: Callable[[slice, slice], Floats], frames: int, is_pause: NDArray[np.bool_], pace_penalties: Sequence[float]
) -> Path:
    """`costs` gives the matrix for a range of frames and of states. The first and the last state are pauses.

    `pace_penalties` are for moving on by 0, 1, 2 and at most 3 states in one frame.
    """
    penalties, parts, frame, state = _penalties(is_pause, pace_penalties), [], 0, 0
    while frame < frames:
        last = frames - frame <= _WINDOW_FRAMES
        states = slice(state, state + (_MOVES - 1 if last else 2) * _WINDOW_FRAMES)
        path = _cheapest(
            costs(slice(frame, frame + _WINDOW_FRAMES), states),
            penalties[:, states],
            to_end=last and states.stop >= len(is_pause),
        )
        kept = slice(None if last else _KEPT_FRAMES)
        parts.append((state + path.states[kept], path.costs[kept]))
        frame, state = frame + len(path.states[kept]), state + int(path.states[kept][-1])
    return Path(*map(np.concatenate, zip(*parts, strict=True)))


def distances(frames: Floats, states: Floats) -> Floats:
    """Euclidean, from each frame to each state. As a matrix product it is many times faster than SciPy's `cdist`."""
    squares = frames @ (-2 * states.T)
    squares += np.square(frames).sum(1, keepdims=True)
    squares += np.square(states).sum(1)
    return np.sqrt(np.abs(squares, squares), squares)  # rounding can take one below zero


def _penalties(is_pause: NDArray[np.bool_], pace_penalties: Sequence[float]) -> Floats:
    """(moves, states): for arriving at a state, from the farthest before it to staying in it."""
    sounds = np.r_[np.zeros(_MOVES - 1, int), np.cumsum(~is_pause)]
    pace = sounds[_MOVES - 1 :] - np.lib.stride_tricks.sliding_window_view(sounds, len(is_pause))
    penalties = np.array([*pace_penalties, np.inf], np.float32)[np.minimum(pace + is_pause, len(pace_penalties))]
    penalties[:-1, is_pause] += _PAUSE_PENALTY
    return penalties


def _cheapest(costs: Floats, penalties: Floats, *, to_end: bool) -> Path:
    frames, states = costs.shape
    totals = np.full((frames + 1, _MOVES - 1 + states), np.inf, np.float32)
    totals[0, _MOVES - 1] = 0
    origins = np.lib.stride_tricks.sliding_window_view(totals, states, axis=1)
    options, least = np.empty_like(penalties), np.minimum.reduce
    for origin, cost, total in zip(origins, costs, totals[1:, _MOVES - 1 :], strict=False):
        least(np.add(origin, penalties, options), 0, None, total)
        total += cost
    final = totals[-1, _MOVES - 1 :]
    state = states - 2 + int(final[-2:].argmin()) if to_end and final[-2:].min() < np.inf else int(final.argmin())
    path = np.empty(frames, np.intp)
    for frame in reversed(range(frames)):
        path[frame] = state
        state += int((origins[frame, :, state] + penalties[:, state]).argmin()) - (_MOVES - 1)
    return Path(path, np.diff(totals[np.arange(1, frames + 1), path + _MOVES - 1], prepend=np.float32(0)))
