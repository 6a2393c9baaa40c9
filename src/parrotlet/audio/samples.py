"""Mono audio as an array."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Samples = NDArray[np.float32]
"""Full scale is -1 to 1."""


def pcm16(samples: Samples) -> bytes:
    return np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
