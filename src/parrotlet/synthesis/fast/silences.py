"""Leaving silence out of the vocoder's work, and putting it back as zeros. It is an eighth of the frames of prose."""

from collections.abc import Iterable, Iterator

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES
from parrotlet.audio.samples import Samples
from parrotlet.synthesis.fast.render import Floats

_KEPT_FRAMES = 2  # beside each sound, in which it dies away or builds up
_NEIGHBOURS = np.ones(2 * _KEPT_FRAMES + 1, bool)


class Silences:
    def __init__(self, power: Floats, silence_db: float) -> None:
        sounds = power >= min(10 ** (silence_db / 10), power.max())
        self.sounding = np.correlate(sounds, _NEIGHBOURS, "full")[_KEPT_FRAMES:-_KEPT_FRAMES].nonzero()[0]
        """The frames to vocode."""
        self._frames = len(power)

    def restored(self, pieces: Iterable[Samples]) -> Iterator[Samples]:
        """`pieces` are the audio of the sounding frames, each in whole hops."""
        taken = given = 0
        for piece in pieces:
            hops = piece.reshape(-1, HOP_SAMPLES)
            places = self.sounding[taken : taken + len(hops)]
            taken += len(hops)
            end = self.sounding[taken] if taken < len(self.sounding) else self._frames
            restored = np.zeros((end - given, HOP_SAMPLES), np.float32)
            restored[places - given] = hops
            given = end
            yield restored.ravel()
