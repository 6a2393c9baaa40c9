"""The pitch of a recording."""

import functools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.audio.samples import Samples
from parrotlet.corpus.recording import at_rate
from parrotlet.synthesis.fast.render import Floats
from parrotlet.synthesis.graphs import quiet_runtime

if TYPE_CHECKING:
    from swift_f0 import SwiftF0

_TRACKER_RATE = 16_000  # at any other it would import a resampler under the LGPL
_LOWEST_HZ, _HIGHEST_HZ = 55, 600
_UNKNOWN_HZ = 170  # between a man's and a woman's


class Pitch(NamedTuple):
    """For each frame of the fast voice."""

    hz: Floats
    """Drawn straight through unvoiced sounds."""
    voiced: NDArray[np.bool_]


def pitch_of(samples: Samples) -> Pitch:
    """`samples` are at 24 kHz, and near the common level."""
    track = _tracker().detect(at_rate(samples, RATE, _TRACKER_RATE), _TRACKER_RATE, _LOWEST_HZ, _HIGHEST_HZ)
    seconds, sure = (np.arange(len(samples) // HOP_SAMPLES) + 0.5) * HOP_SAMPLES / RATE, track.confidence >= 0.5
    if not sure.any():
        return Pitch(np.full(len(seconds), _UNKNOWN_HZ, np.float32), np.zeros(len(seconds), bool))
    log_hz = np.interp(seconds, track.timestamps[sure], np.log(track.pitch_hz[sure]))
    return Pitch(np.exp(log_hz, dtype=np.float32), np.interp(seconds, track.timestamps, track.confidence) >= 0.5)


@functools.cache
def _tracker() -> "SwiftF0":
    quiet_runtime()
    from swift_f0 import SwiftF0

    return SwiftF0(threads=1)
