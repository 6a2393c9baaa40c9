"""A post-filter on the mel's modulation spectrum (Takamichi et al., 2014).

A model that learned from few recordings hedges: its formants are blunt and its changes slow. This restores how much
each cepstral coefficient varies, at each of three speeds.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.audio.framing import MEL_BANDS
from parrotlet.models.fast_voice.blocks import DepthwiseConv

_SLOW_FRAMES, _MIDDLE_FRAMES = 17, 5
_MOST_GAIN = 3.0
_EXCESS = 1.2  # as a power of the gain, since the vocoder blurs a little too


class Sharpener(nn.Module):
    cosines: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.mix = DepthwiseConv(MEL_BANDS, _SLOW_FRAMES)
        bands = torch.arange(MEL_BANDS, device="cpu")
        cosines = F.normalize(torch.cos(math.pi * (bands[:, None] + 0.5) * bands / MEL_BANDS), dim=0)
        self.register_buffer("cosines", cosines, persistent=False)

    def forward(self, mel: Tensor) -> Tensor:
        """(batch, frames, bands), without padding."""
        reach, cepstra = self.mix.reach, mel @ self.cosines
        held = torch.cat([cepstra[:, :1].expand(-1, reach, -1), cepstra, cepstra[:, -1:].expand(-1, reach, -1)], 1)
        return self.mix(held)[:, reach:-reach] @ self.cosines.T

    @torch.no_grad()
    def fit(self, made: Tensor, true: Tensor) -> None:
        """Both are (frames, bands), of sentences that the model has not learned."""
        slow, middle, sharp = (_smoothing(frames) for frames in (_SLOW_FRAMES, _MIDDLE_FRAMES, 1))
        speeds = torch.stack([slow, middle - slow, sharp - middle])
        ours, theirs = (F.conv1d((mel @ self.cosines).T[:, None], speeds[:, None]).std(-1) for mel in (made, true))
        gains = ((theirs / ours.clamp(min=1e-6)) ** _EXCESS).clamp(1, _MOST_GAIN)
        self.mix.weight.copy_((gains @ speeds)[:, None])
        self.mix.get_parameter("bias").copy_((1 - gains[:, 0]) * (made.mean(0) @ self.cosines))


def _smoothing(frames: int) -> Tensor:
    window = torch.hann_window(frames + 2, periodic=False)[1:-1]
    return F.pad(window / window.sum(), [(_SLOW_FRAMES - frames) // 2] * 2)
