"""Changing the sample rate of audio that arrives in pieces."""

from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.samples import Samples

_FLUSH_SAMPLES = 1024  # more than the filter holds back


def resampled(pieces: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    """The same audio for the same time, however it was cut into pieces."""
    if rate == new_rate:
        yield from pieces
        return
    import samplerate

    converter, taken, given = samplerate.Resampler("sinc_medium"), 0, 0
    for piece in pieces:
        converted = converter.process(piece, new_rate / rate)
        taken, given = taken + len(piece), given + len(converted)
        yield converted
    rest = converter.process(np.zeros(_FLUSH_SAMPLES, np.float32), new_rate / rate)
    yield rest[: round(taken * new_rate / rate) - given]
