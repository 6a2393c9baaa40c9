"""Bringing speech to the loudness of audiobooks."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.limiter import CEILING, limited
from parrotlet.audio.samples import Floats, Samples

TARGET_LUFS = -19.0
_PEAK = 10 ** (-4.5 / 20)  # lossy coding and the peaks between samples add to it, and the sum must stay under -3 dB
_MEASURED_SECONDS = 60
_MOST_GAIN = 16
_MOST_MADE_UP = 1.25  # for the loudness that the limiter takes
# The two filters of ITU-R BS.1770's K-weighting at 48 kHz, as numerator and denominator.
_K_WEIGHTING = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)


def mastered(pieces: Iterable[Samples], rate: int, volume: float = 1.0) -> Iterator[Samples]:
    """One gain for all, set by the first minute, since a voice keeps its level. `volume` scales the target."""
    opening: list[Samples] = []
    pieces, count = iter(pieces), 0
    for piece in pieces:
        if not opening and not piece.any():
            yield piece
            continue
        opening.append(piece)
        if (count := count + len(piece)) >= _MEASURED_SECONDS * rate:
            break
    target, gain = volume**2 * 10 ** ((TARGET_LUFS + 0.691) / 10), 1.0
    if power := _gated_power(opening, rate):
        gain = min((target / power) ** 0.5, _MOST_GAIN)
        lost = gain**2 * power / (_gated_power(_amplified(opening, gain), rate) or math.inf)
        gain *= min(max(lost, 1) ** 0.6, _MOST_MADE_UP)  # more than it lost, since the limiter takes some of this too
    pieces, opening = itertools.chain(iter(opening), pieces), []
    yield from _amplified(pieces, gain)


def _amplified(pieces: Iterable[Samples], gain: float) -> Iterator[Samples]:
    for piece in limited(piece * np.float32(gain * CEILING / _PEAK) for piece in pieces):
        yield piece * np.float32(_PEAK / CEILING)


def _gated_power(pieces: Iterable[Samples], rate: int) -> float:
    """As BS.1770 has it: of blocks of 0.4 s that overlap by three quarters, without the quiet ones."""
    step = rate // 10
    powers: list[float] = []
    held = np.zeros(0, np.float32)
    for piece in pieces:
        held = np.concatenate([held, piece])
        steps, held = np.split(held, [len(held) // step * step])
        powers.extend(np.einsum("sf,f->s", np.abs(np.fft.rfft(steps.reshape(-1, step))) ** 2, _weights(rate, step)))
    blocks = np.convolve(powers or [0.0], np.full(4, 0.25), "valid")
    blocks = blocks[blocks > 1e-7]
    return float(blocks[blocks > blocks.mean() / 10].mean()) if len(blocks) else 0.0


@functools.cache
def _weights(rate: int, step: int) -> Floats:
    z = np.exp(2j * np.pi * np.fft.rfftfreq(step, 1 / rate).clip(max=24_000) / 48_000)
    response = np.prod([np.polyval(above, z) / np.polyval(below, z) for above, below in _K_WEIGHTING], axis=0)
    return (2 * np.abs(response / step) ** 2).astype(np.float32)
