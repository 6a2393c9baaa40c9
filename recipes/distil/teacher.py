"""From a line of text to what the student learns from: Kokoro's durations and pitch, and perhaps its speech."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES
from parrotlet.audio.samples import Floats, Samples
from parrotlet.corpus.features import Pitch
from parrotlet.corpus.prompts import prompts
from parrotlet.documents import read_sentences
from parrotlet.models.fast_voice.features import MIDDLE_PITCH_HZ
from parrotlet.text.tokens import MARKS, SPACE, tokens_of
from parrotlet.text.words import Phone
from parrotlet.training.dataset import Arrays
from parrotlet.training.fast_voice.features import ids_of, sound_of

from .augmentation import expressive, roughened
from .kokoro import MOST_CHARACTERS, Contours, Encoded, Kokoro
from .plan import Plan
from .sentences import Line
from .spelling import spelled
from .timing import AUDIBLE, token_edges

Kind = Literal["heard", "fast", "unheard", "expressive", "rehearsed"]

_RISING = 0.6  # of the expressive sentences
_LEVEL = 0.065  # the root mean square of the bundled voices' training data, with the teacher's silences
_MEASURED_SENTENCES = 4
_FAST_SPEEDS = 1.1, 1.45  # beyond that Kokoro swallows sounds
_LONGEST_STEPS, _LEAST_OPENING_STEPS = 60, 8
_LEAD_IN_PAUSE_STEPS = 28  # Kokoro draws out the last sound through most of it
_STEP_SAMPLES = FRAMES_PER_STEP * HOP_SAMPLES


class _Reading(NamedTuple):
    encoded: Encoded
    steps: NDArray[np.int64]
    """For each of Kokoro's characters."""
    contours: Contours
    ends: NDArray[np.int64]
    """For each of our tokens. A lead-in is part of `^`."""


class Teacher:
    """Threads may share it."""

    def __init__(self, kokoro: Kokoro, voices: Sequence[Floats], plan: Plan, symbols: Sequence[str]) -> None:
        self._kokoro, self._voices, self._plan, self._symbols = kokoro, np.stack(voices), plan, symbols
        self._lead_in = "".join(spelled([*_phones_of(plan.lead_in)[1:-1], SPACE])) if plan.lead_in.strip() else ""
        self._levels = functools.cache(self._measured_levels)

    def example(self, line: Line, kind: Kind, chance: np.random.Generator) -> Arrays | None:
        """None if the line is too long for Kokoro, or if what it made is not speech."""
        phones, rough = list(line.phones), self._plan.any_speaker
        rising = kind == "expressive" and phones[-2].symbol in MARKS and chance.random() < _RISING
        if rising:
            phones[-2] = Phone("?")
        spellings, blend = spelled(phones), np.array(line.blend or self._any_blend(chance), np.float32)
        if len(self._lead_in) + sum(map(len, spellings)) > MOST_CHARACTERS:
            return None
        present = np.flatnonzero(blend)
        styles = np.einsum("s,slw->lw", blend[present], self._voices[present])
        quiet, loud, gain = blend[present] @ np.array([self._levels(index) for index in present])
        speed = chance.uniform(*_FAST_SPEEDS) if kind == "fast" else 1.0
        for lead_in in dict.fromkeys([self._lead_in, ""]):  # a voice that does not pause after it must do without
            reading = self._read(spellings, styles, speed, lead_in)
            energy = reading.contours.energy.reshape(-1, FRAMES_PER_STEP).max(1)
            level = (energy - quiet) / (loud - quiet)
            edges = token_edges(phones, reading.ends, level)
            if level[edges[0] : edges[1]].max() <= AUDIBLE:
                break
        frames = slice(edges[0] * FRAMES_PER_STEP, edges[-1] * FRAMES_PER_STEP)
        pitch = drawn_through(reading.contours.pitch_hz[frames])
        ids, tones = ids_of(phones, self._symbols).numpy()
        example = {"phones": ids, "tones": tones, "steps": np.diff(edges), "blend": blend, "voiced": pitch.voiced}
        if kind == "fast":
            example["duration_weight"] = np.zeros(len(ids), np.float32)
        if kind == "expressive":
            changed = pitch._replace(hz=expressive(pitch, chance, rising=rising))
            reading.contours.pitch_hz[frames] *= changed.hz / pitch.hz
            pitch, example["pitch_weight"] = changed, np.zeros(len(pitch.hz), np.float32)
        example["pitch_hz"] = pitch.hz
        if kind == "unheard":
            return example
        samples = self._sound(reading)
        if not 0 < np.abs(samples).max() < 2:
            return None
        samples = _LEVEL * roughened(samples, chance) if rough else float(gain) * samples
        samples = samples[edges[0] * _STEP_SAMPLES : edges[-1] * _STEP_SAMPLES].clip(-1, 1)
        if lead_in:  # its last breath may reach into `^`
            opening = (edges[1] - edges[0]) * _STEP_SAMPLES
            samples[:opening] *= np.linspace(0, 1, opening) ** 2
        return {**example, **sound_of(samples, pitch.hz)}

    def _measured_levels(self, voice: int) -> tuple[float, float, float]:
        """The energy of its silence and of its loud speech, and the gain that brings it to the usual level."""
        texts = prompts(self._plan.language)[:_MEASURED_SENTENCES]
        readings = [self._read(spelled(_phones_of(text)), self._voices[voice], 1.0, "") for text in texts]
        quiet, loud = np.quantile(np.concatenate([each.contours.energy for each in readings]), [0.05, 0.9])
        return quiet, loud, _LEVEL / np.concatenate([self._sound(each) for each in readings]).std()

    def _any_blend(self, chance: np.random.Generator) -> list[float]:
        """One voice, with up to half of another."""
        one, other = np.eye(len(self._voices))[chance.integers(len(self._voices), size=2)]
        return (one + 0.5 * chance.random() ** 2 * (other - one)).tolist()

    def _read(self, spellings: Sequence[str], styles: Floats, speed: float, lead_in: str) -> _Reading:
        start, *rest = spellings
        encoded = self._kokoro.encode("".join([start, lead_in, *rest]), styles)
        steps = (encoded.steps / speed).round().clip(1, _LONGEST_STEPS).astype(np.int64)
        steps[0] = max(steps[0], _LEAST_OPENING_STEPS)
        if lead_in:  # its mark, before the space
            steps[len(lead_in) - 1] = _LEAD_IN_PAUSE_STEPS
        last_characters = len(lead_in) + np.cumsum([len(spelling) for spelling in spellings]) - 1
        return _Reading(encoded, steps, self._kokoro.contours(encoded, steps), steps.cumsum()[last_characters])

    def _sound(self, reading: _Reading) -> Samples:
        return self._kokoro.sound(
            reading.encoded.content.repeat(reading.steps, -1), reading.contours, reading.encoded.style
        )


def drawn_through(pitch_hz: Floats) -> Pitch:
    """Kokoro's pitch slides to zero in an unvoiced sound. This bridges those frames and the slopes beside them."""
    sounding = pitch_hz[pitch_hz > 60]
    if len(sounding):
        voiced = sliding_window_view(np.pad(pitch_hz, 1, "edge"), 3).min(1) > 0.55 * np.median(sounding)
        if voiced.any():
            log_hz = np.interp(np.arange(len(voiced)), np.flatnonzero(voiced), np.log(pitch_hz[voiced]))
            return Pitch(np.exp(log_hz, dtype=np.float32), voiced)
    return Pitch(np.full_like(pitch_hz, MIDDLE_PITCH_HZ), np.zeros(len(pitch_hz), bool))


def _phones_of(text: str) -> list[Phone]:
    return tokens_of([word for sentence in read_sentences(text) for word in sentence.words]).phones
