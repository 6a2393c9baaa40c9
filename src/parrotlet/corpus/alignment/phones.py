"""Where each phone of a recording begins.

The warping inherits the bundled voices' own idea of that, which is up to 50 ms off for some consonants. So a hidden
Markov model, with three states for each phone, is trained from it on the speaker, and settles where the sound changes.
"""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parrotlet.audio.samples import Floats
from parrotlet.corpus.alignment.aligner import Aligned, whitening_of
from parrotlet.corpus.alignment.dtw import distances, warp
from parrotlet.corpus.alignment.reference import Indices, least_from_here
from parrotlet.text.tokens import is_sound

_STATES, _ROUNDS, _PRIOR_FRAMES = 3, 5, 4
_PACE_PENALTIES = (0.0, 0.0, 2.0)  # a state may be skipped, since a phone may be briefer than three frames
_SLACK_FRAMES = 8  # how far from the warping a phone may move

Key = tuple[str, int]
"""A symbol and one of its states. A pause's symbol is empty."""


class _Row(NamedTuple):
    """A recording's states."""

    keys: list[Key]
    firsts: Indices
    """The first state of each token and of the end."""
    frames: Indices
    """Where the warping has each state start, and the last end."""


class PhoneModel(NamedTuple):
    means: dict[Key, Floats]
    whitening: Floats

    def refined(self, aligned: Aligned) -> Aligned:
        row = _row_of(aligned)
        heard_starts = np.searchsorted(self.path(aligned, row), row.firsts)
        return aligned._replace(alignment=aligned.alignment._replace(heard_starts=heard_starts))

    def path(self, aligned: Aligned, row: _Row) -> Indices:
        heard = aligned.utterance.pair.heard
        # A phone that the model has not met is expected as the warping found it.
        found = heard[((row.frames[:-1] + row.frames[1:]) // 2).clip(0, len(heard) - 1)]
        expected = np.stack([self.means.get(key, frame) for key, frame in zip(row.keys, found, strict=True)])
        heard, expected = heard @ self.whitening, expected @ self.whitening

        def costs(frames: slice, states: slice) -> Floats:
            at = np.arange(len(heard))[frames, None]
            astray = np.maximum(row.frames[:-1][states] - at, at - row.frames[1:][states]) - _SLACK_FRAMES
            return distances(heard[frames], expected[states]) + astray.clip(0).astype(np.float32)

        return warp(costs, len(heard), np.array([not symbol for symbol, _ in row.keys]), _PACE_PENALTIES).states


def fitted_phone_model(recordings: Sequence[Aligned]) -> PhoneModel:
    rows = [_row_of(aligned) for aligned in recordings]
    heard = np.concatenate([aligned.utterance.pair.heard for aligned in recordings])
    paths = [np.arange(len(row.keys)).repeat(np.diff(row.frames)) for row in rows]
    for _ in range(_ROUNDS):
        model = _estimated(heard, [row.keys[state] for row, path in zip(rows, paths, strict=True) for state in path])
        paths = [model.path(aligned, row) for aligned, row in zip(recordings, rows, strict=True)]
    return model


def _estimated(heard: Floats, keys: Sequence[Key]) -> PhoneModel:
    """A state's mean leans on that of its whole phone."""
    of_state, of_phone = collections.defaultdict(list), collections.defaultdict(list)
    for frame, key in enumerate(keys):
        of_state[key].append(frame)
        of_phone[key[0]].append(frame)
    means = {
        key: (heard[frames].sum(0) + _PRIOR_FRAMES * heard[of_phone[key[0]]].mean(0)) / (len(frames) + _PRIOR_FRAMES)
        for key, frames in of_state.items()
    }
    return PhoneModel(means, whitening_of(heard - np.stack([means[key] for key in keys])))


def _row_of(aligned: Aligned) -> _Row:
    phones, starts = aligned.utterance.tokens.phones, aligned.alignment.heard_starts
    keys: list[Key] = []
    firsts, frames = [], []
    for index, phone in enumerate(phones):
        firsts.append(len(keys))
        if is_sound(phone):
            keys += [(phone.symbol, state) for state in range(_STATES)]
            frames += np.linspace(starts[index], starts[index + 1], _STATES, endpoint=False).round().tolist()
        elif not index or is_sound(phones[index - 1]):
            keys.append(("", 0))
            frames.append(starts[index])
    return _Row(keys, np.array([*firsts, len(keys)]), least_from_here(np.array([*frames, starts[-1]], np.int64)))
