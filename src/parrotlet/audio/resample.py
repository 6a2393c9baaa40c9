"""Changing the sample rate of audio that arrives in pieces."""

from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.samples import Samples

_FLUSH_SAMPLES = 1024  # more than the filter holds back


def resampled(pieces: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    """The same audio for the same time, however it was cut into pieces."""
    return iter(pieces) if rate == new_rate else at_ratios((piece, new_rate / rate) for piece in pieces)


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
