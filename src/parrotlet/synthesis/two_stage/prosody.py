"""Speed and pitch for models that take neither.

Speed is a stretch of the mel in time. To raise the pitch by some ratio, the mel is stretched by that ratio too, and the
vocoder's audio is played faster by it. That alone would raise the formants as well, so they are first lowered in the
mel. The vocoder thus hears only harmonics that the acoustic model made, and the new pitch is exact.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.resample import at_ratios
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.fast import between

Mel = NDArray[np.float32]
"""Log magnitudes, (frames, bands)."""
Numbers = NDArray[np.float64]

# The envelope is the spectrum smoothed over about a harmonic's spacing. Higher up, the bands are that wide themselves.
_SMOOTHING_HZ = 110


def stretched(mel: Mel, ends: Numbers, new_ends: Numbers) -> Mel:
    """The mel with each of its stretches, which end at `ends` frames, made to end at `new_ends`."""
    middles = np.arange(max(round(new_ends[-1]), 1)) + 0.5
    return between(mel, np.clip(np.interp(middles, np.r_[0, new_ends], np.r_[0, ends]) - 0.5, 0, len(mel) - 1))


def formants_lowered(mel: Mel, ratios: Numbers, band_hz: Numbers) -> Mel:
    """Each frame with its envelope moved down by its ratio, and its harmonics left where they are."""
    smoothing = np.exp(-0.5 * ((band_hz[:, None] - band_hz) / _SMOOTHING_HZ) ** 2)
    # Not a matrix product, which would wake BLAS's threads.
    envelope = np.einsum("fb,bc->fc", mel, (smoothing / smoothing.sum(0)).astype(np.float32))
    lowered = mel - envelope
    for ratio in np.unique(ratios):
        places = np.interp(band_hz * ratio, band_hz, np.arange(len(band_hz)))
        lowered[ratios == ratio] += between(envelope[ratios == ratio].T, places).T
    return lowered


def played_faster(pieces: Iterable[Samples], ratios: Numbers, hop_samples: int) -> Iterator[Samples]:
    """Each frame's samples at its own ratio. Pieces hold whole frames."""

    def runs() -> Iterator[tuple[Samples, float]]:
        frame = 0
        for piece in pieces:
            own = ratios[frame : frame + len(piece) // hop_samples]
            starts = np.flatnonzero(np.diff(own, prepend=0))
            yield from zip(np.split(piece, starts[1:] * hop_samples), 1 / own[starts], strict=True)
            frame += len(own)

    return at_ratios(runs())
