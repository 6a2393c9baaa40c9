"""The log-mel of the fast voices and of the any-speaker vocoder."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS, MEL_FLOOR, MEL_MEAN, MEL_SCALE, RATE
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.fast.render import Floats

FFT_SAMPLES, WINDOW_SAMPLES = 1024, 3 * HOP_SAMPLES

_BLOCK_FRAMES = 128  # few enough to stay in the cache


def mel_of(samples: Samples) -> Floats:
    """Normalised, (frames, bands). A frame is centred on its own hop."""
    from scipy.fft import rfft

    frames = sliding_window_view(np.pad(samples, HOP_SAMPLES), WINDOW_SAMPLES)[::HOP_SAMPLES]
    blocks = np.split(frames, range(_BLOCK_FRAMES, len(frames), _BLOCK_FRAMES))
    bands = np.concatenate([np.abs(rfft(block * _window(), FFT_SAMPLES)) @ _bank() for block in blocks])
    return (np.log(np.maximum(bands, MEL_FLOOR)) - MEL_MEAN) / MEL_SCALE


def edges_hz() -> NDArray[np.float64]:
    """The centre of each band, after the lower edge of the first and before the upper edge of the last."""
    return 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), MEL_BANDS + 2))


@functools.cache
def _bank() -> Floats:
    """Triangles, (bins, bands), that each average magnitudes."""
    bins = np.fft.rfftfreq(FFT_SAMPLES, 1 / RATE)
    bank = np.stack([np.interp(bins, corners, (0, 1, 0)) for corners in sliding_window_view(edges_hz(), 3)], 1)
    return (bank / bank.sum(0)).astype(np.float32)


@functools.cache
def _window() -> Floats:
    """Scaled so that white noise keeps its level."""
    window = np.hanning(WINDOW_SAMPLES + 1)[:-1]
    return (window / np.linalg.norm(window)).astype(np.float32)
