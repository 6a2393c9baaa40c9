"""The duration predictor of FastSpeech (Ren et al., 2019, section 3.3): how many frames each token lasts."""

from typing import Annotated, Self

import msgspec
import torch
from torch import Tensor, nn

from parrotlet.models.layers import SequenceConv, round_half_up
from parrotlet.models.paddle import CheckpointSource, ConfigSource, loaders
from parrotlet.models.storage import Depth, Model, Rate, Size


class VariancePredictor(nn.Module):
    """One number for each token, from layers of convolution, ReLU, layer norm and dropout."""

    def __init__(
        self, idim: int, n_layers: int = 2, n_chans: int = 384, kernel_size: int = 3, dropout_rate: float = 0.5
    ) -> None:
        super().__init__()
        self.convs = nn.ModuleList(SequenceConv(n_chans if i else idim, n_chans, kernel_size) for i in range(n_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(n_chans) for _ in range(n_layers))
        self.dropout = nn.Dropout(dropout_rate)
        self.linear = nn.Linear(n_chans, 1)

    def forward(self, xs: Tensor, x_masks: Tensor | None = None) -> Tensor:
        """(batch, tokens, idim) to (batch, tokens). `x_masks` is true at padding, where the result is 0."""
        padding = None if x_masks is None else x_masks.bool()
        for conv, norm in zip(self.convs, self.norms, strict=True):
            xs = self.dropout(norm(conv(xs, padding).relu()))
        values = self.linear(xs).squeeze(-1)
        return values if padding is None else values.masked_fill(padding, 0)


class DurationPredictor(VariancePredictor, Model):
    """How many frames each token lasts. Calling it gives log(frames + offset), which is what training compares.

    Args:
        idim: The width of the encoded tokens.
        n_layers: The number of convolutions.
        n_chans: Their channels.
        kernel_size: Their kernel size, in tokens.
        dropout_rate: The dropout after each.
        offset: Added to a duration before its logarithm is taken, so that it may be 0.
    """

    def __init__(
        self,
        idim: Size,
        n_layers: Depth = 2,
        n_chans: Size = 384,
        kernel_size: Size = 3,
        dropout_rate: Rate = 0.1,
        offset: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 1.0,
    ) -> None:
        super().__init__(idim, n_layers, n_chans, kernel_size, dropout_rate)
        self.offset = offset

    def inference(self, xs: Tensor, x_masks: Tensor | None = None) -> Tensor:
        """Whole frames for each token.

        Args:
            xs: Encoded tokens, (batch, tokens, idim).
            x_masks: (batch, tokens), true at padding.

        Returns:
            (batch, tokens) of int64, 0 at padding.
        """
        frames = round_half_up((self(xs, x_masks).exp() - self.offset).clamp(min=0))
        return frames if x_masks is None else frames.masked_fill(x_masks.bool(), 0)

    @classmethod
    def from_pretrained(cls, config: ConfigSource, checkpoint_path: CheckpointSource) -> Self:
        """Load a Paddle checkpoint. `config` is a mapping or a YAML file of the constructor's arguments."""
        return loaders.duration_predictor(cls, config, checkpoint_path)


class DurationPredictorLoss(nn.Module):
    """Squared error of log durations, which are nearer to Gaussian than durations. Select the valid tokens first.

    Args:
        offset: The predictor's.
        reduction: "mean", "sum" or "none", as in `torch.nn.MSELoss`.
    """

    def __init__(self, offset: float = 1.0, reduction: str = "mean") -> None:
        super().__init__()
        self.offset = offset
        self.criterion = nn.MSELoss(reduction=reduction)

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """`outputs` are the predictor's log durations, and `targets`, of the same shape, are in frames."""
        return self.criterion(outputs, torch.log(targets.float() + self.offset))
