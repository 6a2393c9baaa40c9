"""How many steps the model gives each token."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parrotlet.synthesis.fast.settings import Settings
from parrotlet.text.tokens import END, MARKS, SPACE, START, Tokens
from parrotlet.text.words import Phone

_VOICELESS = frozenset("ptkfθsʃʧ")
_CONSONANTS = _VOICELESS | frozenset("bdɡvðzʒʤhmnlɹwjT")
_START_STEPS = 2  # a longer `^` fills with a stray vowel
_SLOWEST = 0.6
# The model makes this power of a higher speed. More sounds smoother, but swallows the phones that fall to one step.
_SHARE_OF_HASTE = 0.45
_PAUSE_CLAIM = 0.3


def natural_steps(
    predicted: NDArray[np.float32], tokens: Tokens, settings: Settings, *, led_in: bool
) -> NDArray[np.float64]:
    """The predictor's durations with the voice's remedies, before rounding."""
    phones, last = tokens.phones, tokens.words[-1][1] - 1
    steps = np.maximum(predicted, 1, dtype=np.float64)
    steps[0] = min(steps[0], _START_STEPS)
    if settings.first_consonant_max_steps and not led_in and _is_consonant(phones[1]):
        steps[1] = min(steps[1], settings.first_consonant_max_steps)
    if settings.last_voiceless_max_steps and phones[last].symbol in _VOICELESS:
        steps[last] = min(steps[last], settings.last_voiceless_max_steps)
    if SPACE not in phones:
        steps[2:last] *= max(settings.lone_word_stretch, 1)
    for mark in tokens.inner_marks:
        steps[mark] += settings.pause_steps
    return steps


def _is_consonant(phone: Phone) -> bool:
    return phone.symbol in _CONSONANTS or (phone.symbol.startswith("zh:") and not phone.tone)


def rounded(steps: NDArray[np.float64]) -> NDArray[np.int64]:
    return (steps + 0.5).astype(np.int64)


def steps_at(speed: float, natural: NDArray[np.float64], phones: Sequence[Phone]) -> NDArray[np.int64]:
    """The part of a change of speed that the model makes well. The rest is made in its mel."""
    steps = rounded(natural)
    if speed < 1:
        slowed = rounded(natural / max(speed, _SLOWEST))
        if phones[0] == START:
            slowed[:2] = steps[:2]  # or they would fill with a stray vowel
        return slowed
    if speed == 1:
        return steps
    # Steps are dealt out by priority, like seats in an election: each token keeps one, and pauses give way first.
    claims = natural * [_PAUSE_CLAIM if phone.symbol in MARKS or phone in (START, END) else 1 for phone in phones]
    owners = np.repeat(np.arange(len(steps)), steps)
    rank = np.arange(len(owners)) - np.repeat(steps.cumsum() - steps, steps)
    priority = np.where(rank == 0, np.inf, claims[owners] / (rank + 0.5))
    count = max(round(len(owners) / speed**_SHARE_OF_HASTE), len(steps))
    return np.bincount(owners[np.argsort(-priority, kind="stable")[:count]])
