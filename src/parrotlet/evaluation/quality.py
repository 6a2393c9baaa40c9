"""Distill-MOS, which predicts the opinion score that people would give. Its weights come in its package."""

import contextlib
import functools
import io
import sys
import types
from collections.abc import Callable

import torch
from torch import Tensor, nn

from parrotlet.audio.samples import Samples

_HOP_SAMPLES, _REACH_FRAMES = 320, 6  # its convolutions see under 4 frames to either side


@functools.cache
def distill_mos() -> Callable[[Samples], float]:
    # Only its own command line uses torchaudio, which PyPI builds for CUDA: beside a CPU PyTorch it fails to import.
    stand_in = sys.modules.setdefault("torchaudio", absent := types.ModuleType("torchaudio")) is absent
    try:
        import distillmos
    finally:
        if stand_in:
            del sys.modules["torchaudio"]
    with contextlib.redirect_stdout(io.StringIO()):
        model = distillmos.ConvTransformerSQAModel()
    model.cnn = SkippingPadding(model.cnn)
    model.eval()
    return torch.inference_mode()(lambda clip: float(model(torch.from_numpy(clip)[None])))


class SkippingPadding(nn.Module):
    """Distill-MOS pads each clip to 7.7 s with zeros, in which every frame of its costly convolutions is the same."""

    def __init__(self, convolutions: nn.Module) -> None:
        super().__init__()
        self.convolutions = convolutions

    def forward(self, segments: Tensor) -> Tensor:
        """(segments, samples) to (segments, channels, frames)."""
        frames = segments.shape[1] // _HOP_SAMPLES
        last_sound = int((segments.any(0) * torch.arange(segments.shape[1])).max())
        kept = min(last_sound // _HOP_SAMPLES + 1 + 2 * _REACH_FRAMES, frames)
        repeats = torch.ones(kept, dtype=torch.long)
        repeats[-_REACH_FRAMES] += frames - kept
        return self.convolutions(segments[:, : kept * _HOP_SAMPLES]).repeat_interleave(repeats, -1)
