"""WaveFlow (Ping et al., 2020): a flow between audio and noise that is autoregressive over only a few rows.

The signal is folded into `n_group` rows, so that neighbouring samples share a column. Each flow scales and shifts a row
by amounts that it predicts from the rows above. Training does all rows at once, and synthesis one after another.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Self, cast

import msgspec
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import weight_norm

from parrotlet.decoding.waveflow import fold, invert, permutation, unfold
from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.layers import channels_last, gated
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.pretrained import Pretrained, voice_at
from parrotlet.models.storage import Depth, Model, Positive, Size

# Cycles of dilation down the rows, for each n_group. They let eight layers see every row above (the paper's table 1).
_ROW_DILATIONS = {8: [1], 16: [1], 32: [1, 2, 4], 64: [1, 2, 4, 8, 16], 128: [1, 2, 4, 8, 16, 32, 64]}
_MAX_LAYERS = 16  # the dilation along time doubles with each


class UpsampleNet(nn.ModuleList):
    """Stretches a mel, (batch, n_mels, frames), to one column for each sample, as an image of one channel."""

    def __init__(self, upsample_factors: Sequence[int]) -> None:
        super().__init__(
            weight_norm(nn.ConvTranspose2d(1, 1, (3, 2 * factor), stride=(1, factor), padding=(1, factor // 2)))
            for factor in upsample_factors
        )
        self.upsample_factors = list(upsample_factors)

    def forward(self, x: Tensor, trim_conv_artifact: bool = False) -> Tensor:
        """Synthesis trims the last columns of each layer, which only half of the kernel has reached."""
        x = x[:, None]
        for conv, factor in zip(self, self.upsample_factors, strict=True):
            x = F.leaky_relu(conv(x)[..., : -factor if trim_conv_artifact else None], 0.4)
        return x[:, 0]

    def trimmed_length(self, frames: int) -> int:
        for factor in self.upsample_factors:
            frames = max((frames - 1) * factor + factor % 2, 0)
        return frames


class ResidualBlock(nn.Module):
    """A WaveNet layer in two dimensions: causal down the rows, and centred along time."""

    def __init__(self, channels: int, n_mels: int, kernel_size: tuple[int, int], dilation: tuple[int, int]) -> None:
        super().__init__()
        self.rows_above, reach = ((size - 1) * gap for size, gap in zip(kernel_size, dilation, strict=True))
        self.conv = weight_norm(
            nn.Conv2d(channels, 2 * channels, kernel_size, padding=(0, (reach + 1) // 2), dilation=dilation)
        )
        self.condition_proj = weight_norm(nn.Conv2d(n_mels, 2 * channels, 1))
        self.out_proj = weight_norm(nn.Conv2d(channels, 2 * channels, 1))
        self.one_too_many = reach % 2 == 1

    def forward(self, x: Tensor, condition: Tensor, above: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """The output, the skip, and the rows of input that the next call needs as `above`."""
        seen = F.pad(x, (0, 0, self.rows_above, 0)) if above is None else torch.cat([above, x], dim=2)
        y = self.conv(seen)[..., :-1] if self.one_too_many else self.conv(seen)
        residual, skip = self.out_proj(gated(y + self.condition_proj(condition))).chunk(2, dim=1)
        return x + residual, skip, seen[:, :, x.shape[2] :]


class Flow(nn.Module):
    """One affine autoregressive transform of a folded signal, (batch, 1, rows, columns)."""

    def __init__(self, n_layers: int, channels: int, n_mels: int, kernel_size: tuple[int, int], n_group: int) -> None:
        super().__init__()
        cycle = _ROW_DILATIONS[n_group]
        self.input_proj = weight_norm(nn.Conv2d(1, channels, 1))
        self.resnet = nn.ModuleList(
            ResidualBlock(channels, n_mels, kernel_size, (cycle[layer % len(cycle)], 2**layer))
            for layer in range(n_layers)
        )
        self.output_proj = nn.Conv2d(channels, 2, 1)
        for parameter in self.output_proj.parameters():
            nn.init.zeros_(parameter)  # a new flow is the identity

    def predict(
        self, x: Tensor, condition: Tensor, history: Sequence[Tensor] | None = None
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The log scale and the shift for the row below each row of `x`, and the history for the rows after these."""
        signal_type = x.dtype  # mixed precision is for the network alone
        x = channels_last(self.input_proj(x))
        skips, kept = None, []
        for layer, block in enumerate(self.resnet):
            x, skip, rows = block(x, condition, None if history is None else history[layer])
            skips = skip if skips is None else skips + skip
            kept.append(rows)
        log_scale, shift = self.output_proj(skips).to(signal_type).chunk(2, dim=1)
        return log_scale, shift, kept

    def forward(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """The transformed signal and the log scales. The first row passes unchanged."""
        log_scale, shift, _ = self.predict(x[:, :, :-1], channels_last(condition[:, :, 1:]))
        return torch.cat([x[:, :, :1], x[:, :, 1:] * log_scale.exp() + shift], dim=2), log_scale


class WaveFlow(Model):
    """Flows in a row, with the rows permuted after each.

    Signals and conditions are cut to a multiple of `n_group` samples.

    Args:
        n_flows: The number of flows.
        n_layers: The residual layers of each flow, from 1 to 16. The dilation along time doubles with each.
        n_group: The rows that the signal is folded into: 8, 16, 32, 64 or 128. Synthesis takes a step for each.
        channels: The width of the residual layers.
        mel_bands: The channels of the condition.
        kernel_size: That of the residual layers: (rows, time), or one number for both.
    """

    def __init__(
        self,
        n_flows: Depth,
        n_layers: Depth,
        n_group: Size,
        channels: Size,
        mel_bands: Size,
        kernel_size: Depth | Sequence[Depth],
    ) -> None:
        super().__init__()
        kernel = [kernel_size] * 2 if isinstance(kernel_size, int) else kernel_size
        if len(kernel) != 2:
            raise InputError(f"kernel_size must be one number, or one for rows and one for time, not {len(kernel)}")
        if n_group not in _ROW_DILATIONS:
            raise InputError(f"n_group must be one of {list(_ROW_DILATIONS)}, not {n_group}")
        if not 1 <= n_layers <= _MAX_LAYERS:
            raise InputError(f"n_layers must be from 1 to {_MAX_LAYERS}, not {n_layers}")
        self.n_group = n_group
        for index in range(n_flows):
            self.add_module(str(index), Flow(n_layers, channels, mel_bands, (kernel[0], kernel[1]), n_group))

    @property
    def flows(self) -> list[Flow]:
        return cast(list[Flow], list(self.children()))

    def _fold(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        if x.ndim != 2 or not self.n_group <= x.shape[1] <= condition.shape[-1]:
            raise InputError(
                f"the signal must be (batch, samples), with from {self.n_group} samples (n_group) to "
                f"{condition.shape[-1]} (the condition's), not {tuple(x.shape)}"
            )
        return fold(x[:, None], self.n_group, x.shape[1]), fold(condition, self.n_group, x.shape[1])

    def forward(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """Audio to noise.

        Args:
            x: Audio, (batch, samples).
            condition: (batch, mel_bands, at least as many samples).

        Returns:
            The noise, (batch, samples), and the log determinant of the Jacobian, (1,), summed over the whole batch.
        """
        x, condition = self._fold(x, condition)
        log_det_jacobian = x.new_zeros(1, dtype=torch.float32)
        for index, flow in enumerate(self.flows):
            x, log_scale = flow(x, condition)
            log_det_jacobian = log_det_jacobian + log_scale.sum(dtype=torch.float32)
            order = permutation(index, len(self.flows), self.n_group)
            x, condition = x[:, :, order], condition[:, :, order]
        return unfold(x), log_det_jacobian

    def inverse(self, z: Tensor, condition: Tensor) -> Tensor:
        """Noise to audio. Each layer keeps the rows above, so that a row is worked on once.

        Args:
            z: Noise, (batch, samples) or (batch, 1, samples).
            condition: (batch, mel_bands, at least as many samples).

        Returns:
            Audio, (batch, samples).
        """
        z, condition = self._fold(z.squeeze(1) if z.ndim == 3 else z, condition)
        rows = [channels_last(row) for row in condition.split(1, dim=2)]
        with parametrize.cached():
            return invert([flow.predict for flow in self.flows], z, rows, torch)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The model that `save` wrote, or the flows of a voice's vocoder, without its upsampler."""
        voice = voice_at(path)
        return cast(Self, ConditionalWaveFlow.from_voice(voice).decoder) if voice else super().load(path)

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load a Parakeet WaveFlow, or the flows of a ConditionalWaveFlow, whose method has the same arguments."""
        return loaders.waveflow(cls, RELEASED, config, checkpoint_path, flows_only=True)


class ConditionalWaveFlow(Pretrained):
    """The vocoder: a WaveFlow conditioned on an upsampled log-mel spectrogram.

    `RELEASED` holds the sizes of Parakeet's released model: `ConditionalWaveFlow(n_mels=80, **RELEASED)`.

    Args:
        upsample_factors: The stride of each upsampling layer. Their product is the hop, in samples.
        n_flows: The number of flows.
        n_layers: The residual layers of each flow, from 1 to 16.
        n_group: The rows that the signal is folded into: 8, 16, 32, 64 or 128.
        channels: The width of the residual layers.
        n_mels: The bands of the mel.
        kernel_size: That of the residual layers: (rows, time), or one number for both.
        sigma: The standard deviation of the noise that synthesis starts from.
    """

    def __init__(
        self,
        upsample_factors: Annotated[Sequence[Size], msgspec.Meta(max_length=8)],
        n_flows: Depth,
        n_layers: Depth,
        n_group: Size,
        channels: Size,
        n_mels: Size,
        kernel_size: Depth | Sequence[Depth],
        *,
        sigma: Positive = 1.0,
    ) -> None:
        super().__init__()
        self.sigma, self.hop_samples = sigma, math.prod(upsample_factors)
        self.encoder = UpsampleNet(upsample_factors)
        self.decoder = WaveFlow(n_flows, n_layers, n_group, channels, n_mels, kernel_size)

    def forward(self, audio: Tensor, mel: Tensor) -> tuple[Tensor, Tensor]:
        """Audio to noise, for `WaveFlowLoss`.

        Args:
            audio: (batch, samples), with at most a hop for each frame.
            mel: Its log-mel, (batch, n_mels, frames).

        Returns:
            The noise and the log determinant, as from `WaveFlow.forward`.
        """
        return self.decoder(audio, self.encoder(mel))

    @torch.no_grad()
    def infer(self, mel: Tensor, z: Tensor | None = None) -> Tensor:
        """A log-mel to audio.

        Args:
            mel: (batch, n_mels, frames).
            z: The noise to start from, (batch, samples). By default it is drawn with the deviation `sigma`.

        Returns:
            Audio, (batch, samples). It is about a frame shorter than the mel.
        """
        samples = self.encoder.trimmed_length(mel.shape[-1])
        if samples < self.decoder.n_group:
            raise InputError(f"a mel of {mel.shape[-1]} frames is too short: it gives under n_group samples")
        if z is None:
            z = self.sigma * torch.randn(len(mel), samples, dtype=mel.dtype, device=mel.device)
        return self.decoder.inverse(z, self.encoder(mel, trim_conv_artifact=True))

    def predict(self, mel: ArrayLike) -> NDArray[np.float32]:
        """`infer` for one NumPy mel, (n_mels, frames). It gives NumPy audio, (samples,)."""
        batch = torch.tensor(np.asarray(mel))[None].to(next(self.parameters()))
        return self.infer(batch)[0].float().cpu().numpy()

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load a Parakeet 0.3 checkpoint, in evaluation mode.

        Args:
            config: The path of `config.yaml`, a mapping, or None for the released sizes.
            checkpoint_path: A `.pdparams` file. The suffix may be left out.
        """
        return loaders.waveflow(cls, RELEASED, config, checkpoint_path, flows_only=False)


RELEASED = {
    "upsample_factors": [16, 16],
    "n_flows": 8,
    "n_layers": 8,
    "n_group": 16,
    "channels": 128,
    "kernel_size": [3, 3],
}
"""The sizes of Parakeet's released model."""


class WaveFlowLoss(nn.Module):
    """The negative log likelihood of the audio, in nats a sample.

    Args:
        sigma: The standard deviation of the Gaussian that the noise should follow.
    """

    def __init__(self, sigma: float = 1.0) -> None:
        super().__init__()
        self.sigma = sigma

    def forward(self, z: Tensor, log_det_jacobian: Tensor) -> Tensor:
        """The loss, (1,), from the noise, (batch, samples), and the log determinant, (1,), that a flow gave."""
        energy = z.square().sum() / (2 * self.sigma**2)
        return (energy - log_det_jacobian) / z.numel() + math.log(self.sigma * math.sqrt(2 * math.pi))
