"""The layers of the fast voice. Sequences are (batch, time, channels), and `padding` is true beyond an item's end."""

from collections.abc import Iterable

import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.models.layers import zero_padding


class DepthwiseConv(nn.Conv1d):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__(width, width, kernel, groups=width)
        self.reach = kernel // 2

    def forward(self, input: Tensor) -> Tensor:
        return self.on_image(input[:, None]).squeeze(1)

    def on_image(self, image: Tensor) -> Tensor:
        """(batch, 1, time, channels): the only form that PyTorch and ONNX Runtime run fast."""
        kernel = self.weight[:, :, None]
        mixed = F.conv2d(image.permute(0, 3, 1, 2), kernel, self.bias, padding=(0, self.reach), groups=self.groups)
        return mixed.permute(0, 2, 3, 1)


class FeedForward(nn.Module):
    """With ReLU, because GELU would cost a sixth of the time on a CPU."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(self.up(self.norm(x)).relu())


class ConvBlock(nn.Module):
    """The block of ConvNeXt (Liu et al., 2022), over time."""

    def __init__(self, width: int, hidden: int, kernel: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.mix = DepthwiseConv(width, kernel)
        self.feed_forward = FeedForward(width, hidden)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        return x + self.dropout(self.feed_forward(self.mix(zero_padding(x, padding))))


class AttentionBlock(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        query, key, value = self.qkv(self.norm(x)).unflatten(-1, (3 * self.heads, -1)).transpose(1, 2).chunk(3, 1)
        visible = None if padding is None else ~padding[:, None, None]
        attended = F.scaled_dot_product_attention(query, key, value, visible)
        return x + self.dropout(self.out(attended.transpose(1, 2).flatten(2)))


class Stack(nn.Module):
    def __init__(self, width: int, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(width)

    @property
    def reach(self) -> int:
        """How many positions to either side the convolutions see, together."""
        return sum(module.reach for module in self.modules() if isinstance(module, DepthwiseConv))

    def forward(self, x: Tensor, padding: Tensor | None = None) -> Tensor:
        for layer in self.layers:
            x = layer(x, padding)
        return self.norm(x)
