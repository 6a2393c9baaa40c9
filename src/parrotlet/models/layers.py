"""Blocks that several models share. Sequences are (batch, time, channels), and a padding mask is true at padding."""

import itertools
import math

import torch
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.models.optimized import few_rows


def padding_mask(lengths: Tensor, size: int) -> Tensor:
    """(batch,) lengths to (batch, size)."""
    return torch.arange(size, device=lengths.device) >= lengths[:, None]


def zero_padding(x: Tensor, padding: Tensor | None) -> Tensor:
    return x if padding is None else x.masked_fill(padding[..., None], 0)


def masked_mean(x: Tensor, padding: Tensor | None) -> Tensor:
    """Of (batch, time, channels), without the padding. Indexing by the mask would be slower, and stall a GPU."""
    return x.mean() if padding is None else x.mean(-1).masked_fill(padding, 0).sum() / (~padding).sum()


def round_half_up(x: Tensor) -> Tensor:
    """Paddle's rounding, for x >= 0. PyTorch's sends halves to the even neighbour."""
    return torch.floor(x + 0.5).long()


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """The position code of Vaswani et al. (2017), (time,) to (time, width): sines and cosines in turn."""
    # In float32 the angle of position 1000 would be off by 1e-4.
    channel = torch.arange(width, dtype=torch.float64, device=positions.device)
    is_cosine = channel % 2
    return torch.sin(positions[:, None] * 10000 ** ((is_cosine - channel) / width) + is_cosine * math.pi / 2).float()


def channels_last(image: Tensor) -> Tensor:
    return image.contiguous(memory_format=torch.channels_last)


def gated(x: Tensor) -> Tensor:
    """WaveNet's activation. It halves axis 1, the channels of an image."""
    content, gate = x.chunk(2, dim=1)
    if x.is_cpu:  # which takes the sigmoid of a narrow slice one number at a time
        content, gate = channels_last(content), channels_last(gate)
    return content.tanh() * gate.sigmoid()


def uniform_embedding(size: int, width: int, bound: float, padding_idx: int | None = None) -> nn.Embedding:
    weight = torch.empty(size, width).uniform_(-bound, bound)
    if padding_idx is not None:
        weight[padding_idx].zero_()
    return nn.Embedding.from_pretrained(weight, freeze=False, padding_idx=padding_idx)


def glorot_linear(d_input: int, d_output: int, *, bias: bool = True) -> nn.Linear:
    """A linear layer that starts as Paddle's do, so that the published learning rates carry over."""
    linear = few_rows.Linear(d_input, d_output, bias=bias)
    nn.init.xavier_uniform_(linear.weight)
    if bias:
        nn.init.zeros_(linear.bias)
    return linear


def add_tones(symbols: Tensor, embedding: nn.Embedding | None, tones: Tensor | None) -> Tensor:
    if embedding is None:
        return symbols
    if tones is None:
        raise InputError("this model was built with tones: pass `tones`, one for each symbol")
    return symbols + embedding(tones)


def with_condition(tokens: Tensor, condition: Tensor | None, width: int) -> Tensor:
    """Each token's features followed by the global condition, (batch, width), if the model takes one."""
    given = 0 if condition is None else condition.shape[-1]
    if given != width:
        raise InputError(f"this model takes a global_condition of {width} numbers, not {given}")
    if condition is None:
        return tokens
    return torch.cat([tokens, condition[:, None].expand(-1, tokens.shape[1], -1).to(tokens.dtype)], dim=-1)


class Heads(nn.Module):
    """How multi-head attention shares out its features: a contiguous slice to each head."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        if width % count:
            raise InputError(f"a width of {width} cannot be shared among {count} attention heads")
        self.count, self.scale = count, (width // count) ** -0.5

    def split(self, x: Tensor) -> Tensor:
        """(batch, time, width) to (batch, heads, time, width / heads)."""
        return x.unflatten(-1, (self.count, -1)).transpose(1, 2)

    def join(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2).flatten(2)

    def weigh(self, queries: Tensor, keys: Tensor, mask: Tensor | None, bias: Tensor | None = None) -> Tensor:
        """Attention weights, (batch, heads, queries, keys). They are 0 where `mask` is true."""
        scores = (queries * self.scale) @ keys.mT
        if bias is not None:
            scores = scores + bias
        if mask is not None:
            scores = scores.masked_fill(mask, torch.finfo(scores.dtype).min)
        return scores.softmax(-1)


class SequenceConv(nn.Conv1d):
    """A convolution that keeps the length, and reads padding as it reads the zeros beyond an item's ends.

    A causal one adds no zeros: its caller puts the `kernel_size - 1` earlier positions in front.
    """

    def __init__(self, d_input: int, d_output: int, kernel_size: int, *, bias: bool = True, causal: bool = False):
        super().__init__(d_input, d_output, kernel_size, padding=0 if causal else (kernel_size - 1) // 2, bias=bias)
        self.lacks_one = kernel_size % 2 == 0 and not causal

    def forward(self, input: Tensor, padding: Tensor | None = None) -> Tensor:
        x = zero_padding(input, padding)
        return few_rows.conv(self, nn.functional.pad(x.mT, (0, 1)).mT if self.lacks_one else x)


class BatchNorm(nn.Module):
    """Batch normalisation that leaves padding out of its statistics and, like Paddle, tracks the biased variance."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, width: int, eps: float = 1e-5, momentum: float = 0.1) -> None:
        super().__init__()
        self.eps, self.momentum = eps, momentum
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.register_buffer("running_mean", torch.zeros(width))
        self.register_buffer("running_var", torch.ones(width))

    def folded(self) -> tuple[Tensor, Tensor]:
        """The scale and the shift that it comes to in evaluation."""
        scale = self.weight * torch.rsqrt(self.running_var + self.eps)
        return scale, self.bias - self.running_mean * scale

    def forward(self, x: Tensor, padding: Tensor | None = None) -> Tensor:
        if not self.training:
            statistics = self.running_mean, self.running_var
            return nn.functional.batch_norm(x.mT, *statistics, self.weight, self.bias, eps=self.eps).mT
        rows = x.flatten(0, 1).to(self.running_mean.dtype)
        counted = torch.ones_like(rows[:, 0]) if padding is None else (~padding).flatten().to(rows.dtype)
        with torch.autocast(x.device.type, enabled=False):
            shares = counted / counted.sum()
            mean = shares @ rows
            centred = rows - mean
            variance = shares @ (centred * centred)
        self.running_mean.lerp_(mean.detach(), self.momentum)
        self.running_var.lerp_(variance.detach(), self.momentum)
        return torch.addcmul(self.bias, centred, self.weight * torch.rsqrt(variance + self.eps)).view(x.shape)


def postnet_widths(d_mel: int, d_hidden: int, n_layers: int) -> list[tuple[int, int]]:
    """The input and output width of each layer."""
    return list(itertools.pairwise([d_mel, *[d_hidden] * (n_layers - 1), d_mel]))


class Postnet(nn.Module):
    """Tacotron 2's refinement of a finished mel: it sees the frames on both sides, and adds a correction."""

    def __init__(self, d_mel: int, d_hidden: int, kernel_size: int, n_layers: int, dropout: float, *, bias: bool):
        super().__init__()
        widths = postnet_widths(d_mel, d_hidden, n_layers)
        self.convs = nn.ModuleList(SequenceConv(*pair, kernel_size, bias=bias) for pair in widths)
        self.norms = nn.ModuleList(BatchNorm(width) for _, width in widths)
        self.dropout = nn.Dropout(dropout)

    def forward(self, mel: Tensor, padding: Tensor | None = None) -> Tensor:
        x = mel
        for layer, (conv, norm) in enumerate(zip(self.convs, self.norms, strict=True), 1):
            x = norm(conv(x, padding), padding)
            x = self.dropout(x.tanh() if layer < len(self.convs) else x)
        return mel + x


class Prenet(nn.Module):
    """The bottleneck that a decoder sees its last frame through: two layers, each with ReLU and dropout.

    The dropout acts in evaluation too. It keeps the decoder from copying its input, and trained models rely on it.
    """

    def __init__(self, d_input: int, width: int, dropout: float, *, bias: bool) -> None:
        super().__init__()
        self.width, self.dropout = width, dropout
        self.linear1 = glorot_linear(d_input, width, bias=bias)
        self.linear2 = glorot_linear(width, width, bias=bias)

    def forward(self, x: Tensor, noise: Tensor | None = None) -> Tensor:
        """`noise`, uniform in [0, 1) and shaped (2, ..., width), settles the dropout for a graph that must repeat."""
        if noise is None:
            noise = torch.rand(2, *x.shape[:-1], self.width, device=x.device)
        keep = self.keep(noise).to(x.dtype)
        return self.linear2(self.linear1(x).relu() * keep[0]).relu() * keep[1]

    def keep(self, noise: Tensor) -> Tensor:
        """The dropout's factors."""
        return (noise >= self.dropout) / (1 - self.dropout)
