"""Changing the sample rate of audio that arrives in pieces."""

import numbers
from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError

_LOWEST_RATE, _HIGHEST_RATE = 1000, 384_000
_FLUSH_SAMPLES = 1024  # more than the filter holds back


def checked_rate(rate: object) -> int:
    """A sample rate that a user gave."""
    if not isinstance(rate, numbers.Real) or not _LOWEST_RATE <= float(rate) <= _HIGHEST_RATE or float(rate) % 1:
        raise InputError(f"the sample rate must be a whole number from {_LOWEST_RATE} to {_HIGHEST_RATE}, not {rate!r}")
    return int(float(rate))


def resampled_count(count: int, rate: int, new_rate: int) -> int:
    """How many samples `resampled` makes of so many."""
    return (2 * count * new_rate + rate) // (2 * rate)


def resampled(pieces: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    """The same audio for the same time, however it was cut into pieces."""
    return iter(pieces) if rate == new_rate else _at_rate(pieces, rate, new_rate)


def _at_rate(pieces: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    import soxr  # for a steady ratio it is 30 times as fast as libsamplerate, which takes as long as speaking

    converter, taken, given = soxr.ResampleStream(rate, new_rate, 1), 0, 0
    for piece in pieces:
        converted = converter.resample_chunk(np.ascontiguousarray(piece, np.float32))
        taken, given = taken + len(piece), given + len(converted)
        yield converted
    # With some silence after it, so that the length is rounded here.
    rest = converter.resample_chunk(np.zeros(rate // new_rate + 1, np.float32), last=True)
    yield rest[: resampled_count(taken, rate, new_rate) - given]


def at_ratios(pieces: Iterable[tuple[Samples, float]]) -> Iterator[Samples]:
    """Each piece with its length multiplied by its own ratio, and no click between them."""
    import samplerate

    converter, ratio, due, given = samplerate.Resampler("sinc_medium"), 1.0, 0.0, 0
    for piece, ratio in pieces:
        converter.set_ratio(ratio)  # or it would glide there over the whole piece
        converted = converter.process(piece, ratio)
        due, given = due + len(piece) * ratio, given + len(converted)
        yield converted
    # Rounded twice, so that errors in the sum cannot tip a half either way.
    yield converter.process(np.zeros(_FLUSH_SAMPLES, np.float32), ratio)[: max(round(round(due, 3)) - given, 0)]
