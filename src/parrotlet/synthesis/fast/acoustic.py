"""Tokens to a mel and its pitch, at the speed and pitch that each word asks for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.audio.samples import Floats
from parrotlet.errors import InputError
from parrotlet.synthesis.fast.remedies import lead_in_for, lead_in_steps, natural_steps, silences
from parrotlet.synthesis.fast.retiming import Frames, places_for, rounded, steps_at
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.graphs import Network
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Phone, Style

_LEAD_IN_CONTEXT_STEPS = 26  # as far back as the pitch and the mel can see
_LEAD_IN_HEARD_STEPS = 2  # the end of its pause, in which the first sound may begin


class _Encoded(NamedTuple):
    predicted: Floats
    """Steps for each token of the sentence."""
    for_pitch: Floats
    """It and `for_mel` are only handed on, so they may stay on a GPU."""
    for_mel: Floats
    unheard_steps: NDArray[np.int64]
    """For each token of a lead-in that the features begin with."""
    unused_tokens: int = 0
    """Those of a lead-in that only the encoder sees. Their features follow the first token's."""


class FastAcousticModel:
    def __init__(self, graph: Callable[[str], Network], settings: Settings) -> None:
        self._encoder, self._pitch, self._mel = map(graph, ("encoder", "pitch", "mel"))
        self._settings = settings
        self._ids = {symbol: index for index, symbol in enumerate(settings.symbols)}

    def frames(self, tokens: Tokens, styles: Sequence[Style]) -> Frames:
        """`styles` has one for each word."""
        encoded, runs = self._encode(tokens.phones), tokens.runs([style.speed for style in styles])
        natural = self._natural_steps(encoded, tokens)
        steps = np.concatenate([steps_at(speed, natural[run], tokens.phones[run]) for run, speed in runs])
        mel, pitch_hz, edges = self._decode(encoded, steps, tokens.runs([style.pitch for style in styles]))
        frames = Frames(mel, pitch_hz, np.maximum(edges - self._settings.onset_frames, 0.0))
        if any(speed != 1 for _, speed in runs):
            places = []
            for run, speed in runs:
                own = mel[edges[run.start] : edges[run.stop]]
                places.append(edges[run.start] + places_for(_frames_of(run, speed, natural, encoded), own))
            frames = frames.sampled(np.concatenate(places))
        for following, radius, count in silences(tokens, runs, self._settings):
            frames = frames.with_silence(frames.edges[following] - 0.5, radius, count)
        return frames

    def frame_count(self, tokens: Tokens, styles: Sequence[Style]) -> int:
        """How many `frames` gives, which the encoder alone decides."""
        encoded, runs = self._encode(tokens.phones), tokens.runs([style.speed for style in styles])
        natural = self._natural_steps(encoded, tokens)
        spoken = sum(_frames_of(run, speed, natural, encoded) for run, speed in runs)
        return spoken + sum(count for _, _, count in silences(tokens, runs, self._settings))

    def _natural_steps(self, encoded: _Encoded, tokens: Tokens) -> NDArray[np.float64]:
        return natural_steps(encoded.predicted, tokens, self._settings, led_in=len(encoded.unheard_steps) > 0)

    def _encode(self, phones: list[Phone]) -> _Encoded:
        lead_in = lead_in_for(phones, self._settings)
        read = [phones[0], *lead_in, *phones[1:]]
        try:
            ids = np.array([[self._ids[phone.symbol] for phone in read], [phone.tone for phone in read]], np.int64)
        except KeyError as error:
            raise InputError(f"the voice is damaged: it has no symbol {error}") from error
        log_steps, for_pitch, for_mel = self._encoder(ids[:1], ids[1:])
        predicted = np.expm1(log_steps[0])
        unheard = lead_in_steps(predicted[: len(lead_in)], self._settings)
        if len(unheard):  # the space after it takes the place of `^`
            return _Encoded(predicted[len(lead_in) :], for_pitch, for_mel, unheard)
        kept = [0, *range(len(lead_in) + 1, len(read))] if lead_in else slice(None)
        return _Encoded(predicted[kept], for_pitch, for_mel, unheard, len(lead_in))

    def _decode(
        self, encoded: _Encoded, steps: NDArray[np.int64], semitones: Sequence[tuple[slice, float]]
    ) -> tuple[Floats, Floats, NDArray[np.int64]]:
        """The mel and the pitch that will be heard, and the frame at which each token starts or the last ends."""
        unheard = int(encoded.unheard_steps.sum())
        first = max(unheard - _LEAD_IN_CONTEXT_STEPS, 0)
        durations = np.concatenate([encoded.unheard_steps, steps])
        ends = durations.cumsum()
        token = np.arange(len(durations)).repeat(durations)[None, first:]
        done = np.arange(first, ends[-1]) - (ends - durations)[token]
        length = durations[token].astype(np.float32)
        if encoded.unused_tokens:
            token[token > 0] += encoded.unused_tokens
        pitch_hz, place = self._pitch(encoded.for_pitch, token, done.astype(np.float32), length)
        edges = np.concatenate([[0], ends[-len(steps) :] - first]) * FRAMES_PER_STEP
        for run, shift in semitones:  # before the mel is made, so that its harmonics move too
            pitch_hz[0, edges[run.start] : edges[run.stop]] *= 2 ** (shift / 12)
        (mel,) = self._mel(encoded.for_mel, token, place, pitch_hz)
        cut = max(unheard - first - _LEAD_IN_HEARD_STEPS, 0) * FRAMES_PER_STEP
        return mel[0, cut:], pitch_hz[0, cut:], np.maximum(edges - cut, 0)


def _frames_of(run: slice, speed: float, natural: NDArray[np.float64], encoded: _Encoded) -> int:
    lead_in = min(encoded.unheard_steps.sum(), _LEAD_IN_HEARD_STEPS) if run.start == 0 else 0
    return max(round((lead_in + rounded(natural[run]).sum()) * FRAMES_PER_STEP / speed), 1)
