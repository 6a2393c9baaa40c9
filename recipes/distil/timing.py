"""Moving the teacher's token ends to where the sounds are.

Kokoro says each sound before its token, and counts a pause as part of the phone before it. A student that learned
this could neither time its words nor lengthen a pause.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.samples import Floats
from parrotlet.text.tokens import SPACE, is_sound
from parrotlet.text.words import Phone

AUDIBLE, SOUNDING = 0.38, 0.5
"""Levels, where 0 is the teacher's silence and 1 its loud speech."""

_EARLY_STEPS = 2  # in fast speech too
_FIRST_SOUND_REACH = 4  # the first sound may be this much earlier still
_STEPS_BEFORE, _STEPS_AFTER = 2, 3  # of the silence around a sentence


def token_edges(phones: Sequence[Phone], ends: NDArray[np.int64], level: Floats) -> NDArray[np.int64]:
    """The step at which each token starts, and at which the last one ends. What lies outside is to be cut off.

    `ends` are the teacher's, for each of our tokens. `level` is for each step.
    """
    ends = ends - _EARLY_STEPS
    sounds = [index for index, phone in enumerate(phones) if is_sound(phone)]
    for index in sounds:
        if not is_sound(phones[index + 1]) and phones[index + 1] != SPACE:  # a pause belongs to its mark
            ends[index] = max(_after_last(level[: ends[index]] > SOUNDING), ends[index - 1] + 1)
    earliest = max(ends[0] - _FIRST_SOUND_REACH, _STEPS_BEFORE)
    ends[0] = min(earliest + (level[earliest:] > AUDIBLE).argmax(), ends[1] - 1)
    stop = min(max(ends[sounds[-1]], _after_last(level > AUDIBLE) - 1) + _STEPS_AFTER, len(level))
    ends = np.minimum(ends, stop - np.arange(len(ends))[::-1])  # each keeps a step
    return np.concatenate([[ends[0] - _STEPS_BEFORE], ends[:-1], [stop]])


def _after_last(flags: NDArray[np.bool_]) -> int:
    return int(np.flatnonzero(flags).max(initial=-1)) + 1
