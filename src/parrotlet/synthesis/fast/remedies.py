"""The remedies for faults that a fast voice may have. `Settings` says what each is for, and which a voice uses."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.synthesis.fast.retiming import rounded
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.text.tokens import SPACE, Tokens, parse_tokens
from parrotlet.text.words import Phone

_VOICELESS = frozenset("ptkfθsʃʧ")
_CONSONANTS = _VOICELESS | frozenset("bdɡvðzʒʤhmnlɹwjT")
_PAUSE_RADIUS_FRAMES = 8
_REPEAT_RADIUS_FRAMES = 1
_START_STEPS = 2  # a longer `^` fills with a stray vowel
_parsed = functools.cache(parse_tokens)


def lead_in_for(phones: Sequence[Phone], settings: Settings) -> Sequence[Phone]:
    """What is read after the sentence's first token, and never heard."""
    return _parsed(settings.lead_in) if len(phones) <= (settings.lead_in_max_tokens or len(phones)) else []


def lead_in_steps(predicted: NDArray[np.float32], settings: Settings) -> NDArray[np.int64]:
    """For each token of a lead-in that is spoken and cut off. Empty for one that only the encoder sees."""
    if not (len(predicted) and settings.lead_in_pause_steps):
        return np.zeros(0, np.int64)
    steps = rounded(np.maximum(predicted, 1, dtype=np.float64))
    steps[-1] += settings.lead_in_pause_steps
    return steps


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


def silences(tokens: Tokens, runs: Sequence[tuple[slice, float]], settings: Settings) -> Iterator[tuple[int, int, int]]:
    """The token that each goes before, how far from there it may go, and its frames."""
    wanted = []
    if settings.pause_silence_steps:
        wanted += [(mark + 1, _PAUSE_RADIUS_FRAMES, settings.pause_silence_steps) for mark in tokens.inner_marks]
    if settings.repeat_silence_steps:
        wanted += [(vowel, _REPEAT_RADIUS_FRAMES, settings.repeat_silence_steps) for vowel in tokens.repeats]
    for following, radius, steps in wanted:
        speed = next(speed for run, speed in runs if following < run.stop)
        yield following, radius, round(steps * FRAMES_PER_STEP / speed)


def _is_consonant(phone: Phone) -> bool:
    return phone.symbol in _CONSONANTS or (phone.symbol.startswith("zh:") and not phone.tone)
