"""A stretch of a recording that is fit to learn from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.samples import Samples
from parrotlet.corpus.entries import Entry
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Word


class Clip(NamedTuple):
    """Mono at 24 kHz, at the common level, with short and even margins, and aligned to its text."""

    entry: Entry
    samples: Samples
    """A whole number of steps, each of 600 samples."""
    words: list[Word]
    """With a comma wherever the speaker paused and the text has no mark, and with a mark at the end."""
    tokens: Tokens
    steps: NDArray[np.int64]
    """How long each token lasts, as the fast voice counts it. Each is at least 1, and they fill the clip."""
    heard_seconds: NDArray[np.float64]
    """When each token starts to be heard, from the clip's first sample, and when the last ends."""
