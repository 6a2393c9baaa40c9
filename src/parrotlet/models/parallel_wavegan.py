"""The generator of Parallel WaveGAN (Yamamoto et al., 2020), as in PaddleSpeech's released vocoders.

It is a WaveNet that is not causal and not autoregressive: noise goes in, and all the samples come out at once.
"""

import math
from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.errors import InputError
from parrotlet.models.layers import gated
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.paddle.unsupported import refuse_variants
from parrotlet.models.storage import Count, Depth, Factors, Rate, Size
from parrotlet.models.weight_norm import Generator, as_image, row_conv

_MAX_LAYERS_IN_STACK = 16  # the dilation doubles with each


class UpsampleNet(nn.Module):
    """Gives each frame its neighbours, then repeats and smooths the frames until there is one for each sample."""

    def __init__(self, n_mels: int, context_frames: int, scales: Sequence[int]) -> None:
        super().__init__()
        self.scales = list(scales)
        self.conv_in = nn.Conv2d(n_mels, n_mels, (1, 2 * context_frames + 1), bias=False)
        self.smoothers = nn.ModuleList(row_conv(1, 1, 2 * scale + 1, bias=False) for scale in scales)

    def forward(self, mel: Tensor) -> Tensor:
        x = self.conv_in(as_image(mel)).transpose(1, 2)  # the bands become rows, and so share a filter
        for scale, smooth in zip(self.scales, self.smoothers, strict=True):
            x = smooth(F.interpolate(x, scale_factor=(1, scale)))
        return as_image(x.squeeze(1))


class ResidualBlock(nn.Module):
    def __init__(self, conv: nn.Conv2d, n_mels: int, skip_channels: int, dropout: float) -> None:
        super().__init__()
        gated_channels, bias = conv.out_channels // 2, conv.bias is not None
        self.dropout = nn.Dropout(dropout)
        self.conv = conv
        self.conv1x1_aux = row_conv(n_mels, conv.out_channels, bias=False)
        self.conv1x1_out = row_conv(gated_channels, conv.in_channels, bias=bias)
        self.conv1x1_skip = row_conv(gated_channels, skip_channels, bias=bias)

    def forward(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        y = gated(self.conv(self.dropout(x)) + self.conv1x1_aux(condition))
        return (x + self.conv1x1_out(y)) * math.sqrt(0.5), self.conv1x1_skip(y)


class PWGGenerator(Generator):
    """Noise and a mel spectrogram, normalised by the vocoder's own statistics, to audio. Samples may pass 1.

    Args:
        in_channels: The channels of the noise.
        out_channels: The channels of the audio.
        kernel_size: That of the dilated convolutions. It must be odd.
        layers: The number of residual layers.
        stacks: How many times the dilation starts again from 1. It must divide `layers`.
        residual_channels: The width of the residual path.
        gate_channels: The width before the gate, which halves it.
        skip_channels: The width of the skip connections.
        aux_channels: The bands of the mel.
        aux_context_window: How many frames on each side the mel's first convolution sees.
        dropout: The dropout before each dilated convolution.
        bias: Whether the residual layers have biases.
        use_weight_norm: Whether the convolutions have weight normalisation.
        use_causal_conv: Only False is supported.
        upsample_scales: The factor of each upsampling stage. Their product is the hop, in samples.
        **variant: PaddleSpeech's other arguments. They are accepted if they ask for this architecture.
    """

    def __init__(
        self,
        in_channels: Size = 1,
        out_channels: Size = 1,
        kernel_size: Size = 3,
        layers: Depth = 30,
        stacks: Depth = 3,
        residual_channels: Size = 64,
        gate_channels: Size = 128,
        skip_channels: Size = 64,
        aux_channels: Size = 80,
        aux_context_window: Count = 2,
        dropout: Rate = 0.0,
        bias: bool = True,
        use_weight_norm: bool = True,
        use_causal_conv: bool = False,
        upsample_scales: Factors = (4, 4, 4, 4),
        **variant: Any,
    ) -> None:
        super().__init__()
        variant["use_causal_conv"] = use_causal_conv
        refuse_variants("Parallel WaveGAN", variant, _RELEASED_VARIANT, _WITHOUT_EFFECT)
        if layers % stacks or layers // stacks > _MAX_LAYERS_IN_STACK:
            raise InputError(f"{layers} layers do not make {stacks} equal stacks of at most {_MAX_LAYERS_IN_STACK}")
        if kernel_size % 2 == 0 or gate_channels % 2:
            raise InputError("kernel_size must be odd, and gate_channels even")

        dilations = [2 ** (layer % (layers // stacks)) for layer in range(layers)]
        self.in_channels, self.aux_context_window = in_channels, aux_context_window
        self.hop_samples = math.prod(upsample_scales)
        reach = kernel_size // 2 * sum(dilations) / self.hop_samples
        self.context_frames = aux_context_window + len(upsample_scales) + math.ceil(reach)
        """How many frames on each side can change a frame's samples."""

        self.upsample_net = UpsampleNet(aux_channels, aux_context_window, upsample_scales)
        self.first_conv = row_conv(in_channels, residual_channels)
        convs = (row_conv(residual_channels, gate_channels, kernel_size, gap, bias=bias) for gap in dilations)
        self.conv_layers = nn.ModuleList(ResidualBlock(conv, aux_channels, skip_channels, dropout) for conv in convs)
        self.last_conv_layers = nn.Sequential(
            nn.ReLU(), row_conv(skip_channels, skip_channels), nn.ReLU(), row_conv(skip_channels, out_channels)
        )
        if use_weight_norm:
            self.apply_weight_norm()

    def forward(self, x: Tensor, c: Tensor) -> Tensor:
        """Noise, (batch, in_channels, samples), to audio, (batch, out_channels, samples).

        The mel `c` is (batch, aux_channels, frames), with `aux_context_window` more frames on each side.
        """
        condition = self.upsample_net(c)
        x, skips = as_image(self.first_conv(x.unsqueeze(2)).squeeze(2)), None
        for layer in self.conv_layers:
            x, skip = layer(x, condition)
            skips = skip if skips is None else skips + skip
        assert skips is not None
        return self.last_conv_layers(skips / math.sqrt(len(self.conv_layers))).squeeze(2)

    def inference(self, c: Tensor, noise: Tensor | None = None) -> Tensor:
        """(frames, aux_channels) to (samples, out_channels), from the given noise, (1, 1, samples), or from new."""
        if noise is None:
            noise = torch.randn(1, self.in_channels, len(c) * self.hop_samples, dtype=c.dtype, device=c.device)
        return self(noise, F.pad(c.T[None], (self.aux_context_window,) * 2, mode="replicate"))[0].T

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load the generator of a PaddleSpeech checkpoint, in evaluation mode.

        Args:
            config: The path of `default.yaml`, or a mapping.
            checkpoint_path: A `.pdz` file. The suffix may be left out.
        """
        return loaders.parallel_wavegan(cls, config, checkpoint_path)


_RELEASED_VARIANT = {
    "use_causal_conv": False,
    "nonlinear_activation": None,
    "interpolate_mode": "nearest",
    "freq_axis_kernel_size": 1,
}
_WITHOUT_EFFECT = ("nonlinear_activation_params", "init_type")
