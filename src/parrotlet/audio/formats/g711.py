"""The telephone's formats (ITU-T G.711), bare: a byte for each sample, with a sign, an exponent and four bits more."""

import numpy as np

from parrotlet.audio.formats.wav import Pcm
from parrotlet.audio.samples import Samples, pcm16

_ULAW_BIAS = 33  # puts the start of each segment at a power of two


class Ulaw(Pcm):
    def encode(self, samples: Samples) -> bytes:
        linear = np.frombuffer(pcm16(samples), "<i2") >> 2
        magnitude = np.minimum(np.abs(linear) + _ULAW_BIAS, 0x1FFF)
        segment = np.frexp(magnitude)[1] - 6
        code = (linear < 0) << 7 | segment << 4 | magnitude >> (segment + 1) & 0xF
        return bytes((code ^ 0xFF).astype(np.uint8))


class Alaw(Pcm):
    def encode(self, samples: Samples) -> bytes:
        linear = np.frombuffer(pcm16(samples), "<i2") >> 3
        magnitude = np.maximum(linear, ~linear)
        segment = np.maximum(np.frexp(magnitude)[1] - 5, 0)
        code = (linear >= 0) << 7 | segment << 4 | magnitude >> np.maximum(segment, 1) & 0xF
        return bytes((code ^ 0x55).astype(np.uint8))
