"""Discriminators: of complex spectrograms (Jang et al., 2021), and of audio folded by period (Kong et al., 2020)."""

import itertools
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.models.fast_voice.features import power, stft
from parrotlet.models.storage import Model

_FFT_SAMPLES, _PERIODS = (256, 768, 2048), (2, 3, 5, 7)
Pairs = Sequence[tuple[int, int]]


class Discriminator(nn.Module):
    def __init__(self, channels: Sequence[int], kernels: Pairs, strides: Pairs) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            nn.Conv2d(*widths, kernel, stride, (kernel[0] // 2, kernel[1] // 2))
            for widths, kernel, stride in zip(itertools.pairwise(channels), kernels, strides, strict=True)
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        """Each hidden layer's output, and last the score: 1 for real audio, 0 for generated."""
        outputs = [image.contiguous(memory_format=torch.channels_last)]
        for conv in self.convs[:-1]:
            outputs.append(F.leaky_relu(conv(outputs[-1]), 0.1))
        # The last layer has eight channels only because tensor cores want that many.
        return [*outputs[1:], self.convs[-1](outputs[-1])[:, :1].float()]


class Discriminators(Model):
    """All the discriminators together."""

    @classmethod
    def stored_name(cls) -> str:
        return "Critic"

    def __init__(self) -> None:
        super().__init__()
        self.spectral = nn.ModuleList(
            Discriminator(
                (3, 32, 64, 64, 128, 8),
                [(3, 7), (3, 5), (3, 5), (3, 3), (3, 3)],
                [(1, 2), (1, 2), (2, 2), (1, 2), (1, 1)],
            )
            for _ in _FFT_SAMPLES
        )
        self.periodic = nn.ModuleList(
            Discriminator((1, 32, 64, 128, 256, 128, 8), [(5, 1)] * 5 + [(3, 1)], [(3, 1)] * 4 + [(1, 1)] * 2)
            for _ in _PERIODS
        )

    @staticmethod
    def views(audio: Tensor) -> list[Tensor]:
        """(batch, samples) to the image that each discriminator looks at."""
        images = []
        for size in _FFT_SAMPLES:
            spectrum = stft(audio, size)[..., :-1]
            level = (power(spectrum)[..., None] + 1e-8).log()
            compressed = 3 * torch.view_as_real(spectrum) * (-0.35 * level).exp()
            images.append(torch.cat([compressed, level / 8 + 1.5], -1).permute(0, 3, 1, 2))
        return images + [5 * audio.unfold(1, period, period)[:, None] for period in _PERIODS]

    def forward(self, views: Sequence[Tensor]) -> list[list[Tensor]]:
        return [each(view) for each, view in zip([*self.spectral, *self.periodic], views, strict=True)]
