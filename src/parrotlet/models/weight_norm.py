"""What the vocoders share: weight normalisation (Salimans and Kingma, 2016) and the layout of their signals.

They keep a signal as an image, (batch, channels, rows, time), with one row unless it is folded. Only for images has
PyTorch a channels-last layout, and ONNX Runtime its blocked one, which are what make their convolutions fast.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import weight_norm

from parrotlet.models.layers import channels_last
from parrotlet.models.pretrained import Pretrained


def as_image(x: Tensor) -> Tensor:
    """(batch, channels, time) to (batch, channels, 1, time)."""
    return channels_last(x.unsqueeze(2))


def row_conv(d_input: int, d_output: int, kernel_size: int = 1, dilation: int = 1, *, bias: bool = True) -> nn.Conv2d:
    """A convolution along time, of odd size, that keeps the length."""
    padding = dilation * (kernel_size - 1) // 2
    return nn.Conv2d(d_input, d_output, (1, kernel_size), padding=(0, padding), dilation=(1, dilation), bias=bias)


def fold_weight_norm(model: nn.Module) -> None:
    """Multiply each direction by its magnitude once and for all."""
    for module in list(model.modules()):
        if parametrize.is_parametrized(module):
            # A deep copy shares the class that the parametrisation made, and removing it edits that class.
            shared = type(module)
            module.__class__ = type(shared.__name__, shared.__bases__, dict(vars(shared)))
            with torch.enable_grad():  # or the weight would become a buffer
                parametrize.remove_parametrizations(module, "weight")


class Generator(Pretrained):
    """A vocoder in which every convolution has weight normalisation, or none."""

    def apply_weight_norm(self) -> None:
        """Give every convolution weight normalisation, for training."""
        for module in list(self.modules()):
            if isinstance(module, nn.Conv2d | nn.ConvTranspose2d) and not parametrize.is_parametrized(module):
                weight_norm(module)
        self.config["use_weight_norm"] = True

    def remove_weight_norm(self) -> None:
        """Multiply it out. The audio is the same, and comes sooner."""
        fold_weight_norm(self)
        self.config["use_weight_norm"] = False
