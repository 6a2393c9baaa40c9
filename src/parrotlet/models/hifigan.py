"""The generator of HiFi-GAN (Kong et al., 2020, section 2.2), under PaddleSpeech's argument names."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.errors import InputError
from parrotlet.models.paddle import CheckpointSource, Config, ConfigSource, loaders
from parrotlet.models.paddle.unsupported import refuse_variants
from parrotlet.models.pretrained import Context
from parrotlet.models.storage import Factors, Rate, Size
from parrotlet.models.weight_norm import Generator, as_image, row_conv


class ResidualBlock(nn.Module):
    """Residual layers of one kernel size: a dilated convolution each, then usually a plain one."""

    def __init__(
        self, channels: int, kernel_size: int, dilations: Sequence[int], slope: float, *, additional: bool, bias: bool
    ) -> None:
        super().__init__()
        self.slope = slope
        self.convs1 = nn.ModuleList(row_conv(channels, channels, kernel_size, gap, bias=bias) for gap in dilations)
        self.convs2 = nn.ModuleList(
            row_conv(channels, channels, kernel_size, bias=bias) for _ in dilations if additional
        )
        self.reach = kernel_size // 2 * (sum(dilations) + len(self.convs2))

    def forward(self, x: Tensor) -> Tensor:
        for layer, conv in enumerate(self.convs1):
            y = conv(F.leaky_relu(x, self.slope))
            if self.convs2:
                y = self.convs2[layer](F.leaky_relu(y, self.slope, inplace=True))
            x = y.add_(x)
        return x


class HiFiGANGenerator(Generator):
    """A log-mel spectrogram to audio. PaddleSpeech's vocoders take it normalised by their own statistics.

    Each stage upsamples, halves the channels, and takes the mean of blocks with different receptive fields.

    Args:
        in_channels: The bands of the mel.
        out_channels: The channels of the audio.
        channels: The width before the first stage.
        global_channels: Only a generator with no global condition, -1, is supported.
        kernel_size: That of the first and the last convolution. It must be odd.
        upsample_scales: The factor of each stage. Their product is the hop, in samples.
        upsample_kernel_sizes: That of each stage's transposed convolution: twice its factor.
        resblock_kernel_sizes: The kernel size of each of a stage's blocks. They must be odd.
        resblock_dilations: The dilations of each of those blocks.
        use_additional_convs: Whether a plain convolution follows each dilated one, as in V1 and V2 but not V3.
        bias: Whether the blocks' convolutions have biases.
        nonlinear_activation: Only "leakyrelu" is supported.
        nonlinear_activation_params: Its `negative_slope`.
        use_weight_norm: Whether the convolutions have weight normalisation.
        **variant: PaddleSpeech's other arguments. They are accepted if they ask for this architecture.
    """

    def __init__(
        self,
        in_channels: Size = 80,
        out_channels: Size = 1,
        channels: Size = 512,
        global_channels: int = -1,
        kernel_size: Size = 7,
        upsample_scales: Factors = (5, 5, 4, 3),
        upsample_kernel_sizes: Sequence[Size] = (10, 10, 8, 6),
        resblock_kernel_sizes: Factors = (3, 7, 11),
        resblock_dilations: Sequence[Factors] = ((1, 3, 5),) * 3,
        use_additional_convs: bool = True,
        bias: bool = True,
        nonlinear_activation: str = "leakyrelu",
        nonlinear_activation_params: Mapping[str, Rate] = {"negative_slope": 0.1},
        use_weight_norm: bool = True,
        **variant: Any,
    ) -> None:
        super().__init__()
        variant |= {"global_channels": max(global_channels, 0), "nonlinear_activation": nonlinear_activation.lower()}
        released = {"global_channels": None, "nonlinear_activation": "leakyrelu", "use_istft": False}
        refuse_variants("HiFi-GAN", variant, released, ("init_type", "istft_layer_id", "n_fft", "win_length"))
        if list(upsample_kernel_sizes) != [2 * scale for scale in upsample_scales]:
            raise InputError("each of upsample_kernel_sizes must be twice its upsample_scale")
        if min(upsample_scales, default=0) < 2:
            raise InputError("upsample_scales must list factors of 2 or more")
        if channels >> len(upsample_scales) == 0:
            raise InputError(f"{channels} channels cannot be halved {len(upsample_scales)} times")
        if not resblock_kernel_sizes or len(resblock_kernel_sizes) != len(resblock_dilations):
            raise InputError("resblock_kernel_sizes and resblock_dilations must be equally long, and not empty")
        if not all(size % 2 for size in (kernel_size, *resblock_kernel_sizes)):
            raise InputError("kernel_size and resblock_kernel_sizes must be odd")

        self.slope = nonlinear_activation_params.get("negative_slope", 0.01)
        self.input_conv = row_conv(in_channels, channels, kernel_size)
        self.upsamples, self.blocks = nn.ModuleList(), nn.ModuleList()
        self.hop_samples, reach = 1, float(kernel_size // 2)
        for scale in upsample_scales:
            padding, extra = (0, (scale + 1) // 2), (0, scale % 2)
            self.upsamples.append(
                nn.ConvTranspose2d(channels, channels // 2, (1, 2 * scale), (1, scale), padding, extra)
            )
            channels //= 2
            blocks = [
                ResidualBlock(channels, size, dilations, self.slope, additional=use_additional_convs, bias=bias)
                for size, dilations in zip(resblock_kernel_sizes, resblock_dilations, strict=True)
            ]
            self.blocks.extend(blocks)
            self.hop_samples *= scale
            reach += (2 * scale + max(block.reach for block in blocks)) / self.hop_samples
        self.output_conv = row_conv(channels, out_channels, kernel_size)
        self.context_frames = math.ceil(reach + kernel_size // 2 / self.hop_samples)
        """How many frames on each side can change a frame's samples."""
        if use_weight_norm:
            self.apply_weight_norm()

    def forward(self, c: Tensor) -> Tensor:
        """(batch, in_channels, frames) to (batch, out_channels, frames * hop_samples)."""
        x = self.input_conv(as_image(c))
        blocks = list(self.blocks)
        for stage, upsample in enumerate(self.upsamples):
            x = upsample(F.leaky_relu(x, self.slope))
            count = len(blocks) // len(self.upsamples)
            first, *others = (block(x) for block in blocks[stage * count : (stage + 1) * count])
            x = sum(others, first) / count
        # The original forgets to pass its slope here, and every trained vocoder has learned to live with the default.
        return self.output_conv(F.leaky_relu(x, 0.01)).tanh().squeeze(2)

    def inference(self, c: Tensor) -> Tensor:
        """(frames, in_channels) to (samples, out_channels)."""
        return self(c.T[None])[0].T

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load the generator of a checkpoint of PaddleSpeech or of HiFi-GAN's authors, in evaluation mode.

        One in the authors' layout takes a plain natural log-mel, whose settings are then in `audio`.

        Args:
            config: The path of PaddleSpeech's `default.yaml` or of the authors' `config.json`, or a mapping.
            checkpoint_path: A `.pdz` file, or a PyTorch file such as `generator_v1` or `g_02500000`. No code in it
                is run.
        """
        config = Config.of(config)
        if "upsample_rates" not in config.settings:
            return loaders.hifigan(cls, config, checkpoint_path)
        model, audio = loaders.original_hifigan(cls, config, checkpoint_path)
        return model.with_context(Context(audio))
