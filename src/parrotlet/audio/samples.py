"""Mono audio as an array."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
"""Full scale is -1 to 1."""
