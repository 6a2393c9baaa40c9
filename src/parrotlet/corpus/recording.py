"""An audio file as the fast voice hears it: mono, at 24 kHz and at one level."""

import functools
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, RATE
from parrotlet.audio.samples import Samples
from parrotlet.corpus.streaming import streamed
from parrotlet.errors import InputError
from parrotlet.synthesis.fast.loudness import TARGET_DB
from parrotlet.synthesis.fast.render import Floats

STEP_SAMPLES = FRAMES_PER_STEP * HOP_SAMPLES
MAX_MINUTES = 90

_SHORTEST_SECONDS = 0.1
_RUMBLE_HZ = 40
_FLAT_RUN = 3  # samples at the peak in a row, which a rounded wave hardly has


class Recording(NamedTuple):
    samples: Samples
    """A whole number of steps."""
    seconds: float
    source_rate: int
    clipped_share: float
    """Of its samples."""
    channels_cancel: bool
    """If so, only the louder channel was taken."""


def read_recording(path: Path, seconds: float = math.inf) -> Recording:
    """No more than about `seconds` of it. Errors begin with the file's name."""
    pieces, count = [], 0
    with streamed(path) as stream:
        for piece in stream.pieces:
            pieces.append(piece)
            if (count := count + len(piece)) >= seconds * stream.rate:
                break
            if count > 60 * MAX_MINUTES * stream.rate:  # counted, since a damaged header may claim any length
                raise InputError(f"{path.name} is longer than {MAX_MINUTES} minutes: cut it, and its text, into parts")
    if count < stream.rate * _SHORTEST_SECONDS:
        raise InputError(f"{path.name} holds only {count / stream.rate:.2f} s of audio")
    mono = np.concatenate(pieces)
    pieces.clear()
    samples = _without_rumble(at_rate(mono, stream.rate, RATE))
    samples = np.pad(samples, (0, -len(samples) % STEP_SAMPLES))
    if step_power(samples).max() < 1e-9:
        raise InputError(f"{path.name} is silent")
    return Recording(levelled(samples), count / stream.rate, stream.rate, _clipped_share(mono), stream.channels_cancel)


def seconds_of_largest(paths: Iterable[Path]) -> float:
    """By its header alone. A file that cannot be read counts for nothing."""
    try:
        with streamed(max(filter(os.path.isfile, paths), key=os.path.getsize)) as stream:
            return stream.seconds
    except (OSError, ValueError):
        return 0


def at_rate(samples: Samples, rate: int, new_rate: int) -> Samples:
    """For a whole recording, ten times faster than the streaming resampler."""
    if rate == new_rate:
        return samples
    from scipy.signal import resample_poly  # which takes most of a second to import

    return resample_poly(samples, new_rate, rate, window=("kaiser", 8.0))


def step_power(samples: Samples) -> Floats:
    steps = samples.reshape(-1, STEP_SAMPLES)
    return np.einsum("ij,ij->i", steps, steps) / STEP_SAMPLES


def levelled(samples: Samples) -> Samples:
    """At the level at which the bundled voices speak."""
    power = step_power(samples)
    loud = np.quantile(power[power >= power.max() / 1000], 0.95)  # not the peak, which may be a bump
    return samples * math.sqrt(10 ** (TARGET_DB / 10) / max(power[power >= loud / 100].mean(), 1e-12))


def _without_rumble(samples: Samples) -> Samples:
    from scipy.signal import sosfilt

    return sosfilt(_rumble_filter(), samples - samples.mean())


@functools.cache
def _rumble_filter() -> Floats:
    from scipy.signal import butter

    return butter(2, _RUMBLE_HZ, "high", fs=RATE, output="sos").astype(np.float32)


def _clipped_share(samples: Samples) -> float:
    """By flat tops, so that it is found in a recording that was turned down afterwards."""
    level = np.abs(samples)
    at_peak = np.flatnonzero(level >= 0.999 * level.max())
    in_runs = np.count_nonzero(at_peak[_FLAT_RUN - 1 :] - at_peak[: 1 - _FLAT_RUN] == _FLAT_RUN - 1)
    return len(at_peak) / len(samples) if in_runs >= 10 else 0.0
