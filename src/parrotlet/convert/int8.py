"""Twins of the fast voice's matrix products that export as ONNX Runtime's integer operators.

Input scales are fixed by calibration, not found for each call, so a frame's result does not depend on which
other frames it is computed with, and pieces of a sentence join exactly.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.blocks import AttentionBlock, ConvBlock, FeedForward

# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, and eight-bit weights would saturate there.
_WEIGHT_LIMIT = 63


class Seen(NamedTuple):
    """What calibration saw of a layer's input."""

    low: float
    high: float
    mean: Tensor

    @property
    def scale(self) -> float:
        return (self.high - self.low) / 255

    def encoding(self) -> list[Tensor]:
        """The scale and the zero point of its bytes."""
        return [torch.tensor(self.scale), torch.tensor(round(-self.low / self.scale), dtype=torch.uint8)]

    def to_bytes(self, x: Tensor) -> Tensor:
        if x.dtype == torch.uint8:
            return x
        return torch.onnx.ops.symbolic("QuantizeLinear", [x, *self.encoding()], dtype=torch.uint8, shape=x.shape)


Calibration = Mapping[nn.Module, Seen]


def quantized_rows(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A matrix as int8, and the scale of each row."""
    scale = weight.abs().amax(1).clamp(min=1e-8) / _WEIGHT_LIMIT
    return (weight / scale[:, None]).round().to(torch.int8), scale


class Int8Linear(nn.Module):
    """Floats or bytes in, floats out."""

    weight: Tensor
    weight_scale: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear | nn.Conv1d, seen: Calibration) -> None:
        super().__init__()
        assert layer.bias is not None
        self.input = seen[layer]
        exact = layer.weight.detach().flatten(1)
        weight, scale = quantized_rows(exact)
        # Rounding shifts each output's mean, which the bias takes back.
        lost = (exact - weight * scale[:, None]).unflatten(1, (len(self.input.mean), -1)).sum(2) @ self.input.mean
        self.register_buffer("weight", weight.T.contiguous())
        self.register_buffer("weight_scale", scale)
        self.register_buffer("bias", layer.bias.detach() + lost)

    def forward(self, x: Tensor) -> Tensor:
        scale, zero_point = self.input.encoding()
        inputs = [self.input.to_bytes(x), self.weight, scale, self.weight_scale, zero_point, None, self.bias]
        return _operator("MatMulIntegerToFloat", inputs, torch.float, (*x.shape[:-1], len(self.bias)))


class Int8Relu(Int8Linear):
    """A layer and its ReLU, with bytes out: clipping those at zero is the ReLU.

    Even a linear layer runs as a convolution, the only integer product that adds a bias and writes bytes in one pass.
    """

    def __init__(self, layer: nn.Linear | nn.Conv1d, reader: nn.Module, seen: Calibration) -> None:
        super().__init__(layer, seen)
        self.output = seen[reader]
        self.weight = self.weight.T.reshape(*layer.weight.shape[:2], -1).contiguous()
        self.bias = (self.bias / (self.input.scale * self.weight_scale)).round().int()

    def forward(self, x: Tensor) -> Tensor:
        weight = [self.weight, self.weight_scale, torch.tensor(0, dtype=torch.int8)]
        inputs = [self.input.to_bytes(x), *self.input.encoding(), *weight, *self.output.encoding(), self.bias]
        shape, pads = (*x.shape[:-1], len(self.bias)), [self.weight.shape[2] // 2] * 2
        return _operator("QLinearConv", inputs, torch.uint8, shape, channels_last=1, pads=pads)


class Int8DurationConv(Int8Relu):
    def forward(self, x: Tensor, padding: None = None) -> Tensor:
        hidden = super().forward(x)
        inputs = [hidden, *self.output.encoding()]
        return torch.onnx.ops.symbolic("DequantizeLinear", inputs, dtype=torch.float, shape=hidden.shape)


class Int8Attention(nn.Module):
    def __init__(self, block: AttentionBlock, seen: Calibration) -> None:
        super().__init__()
        self.heads, self.norm = block.heads, block.norm
        self.qkv, self.out = Int8Linear(block.qkv, seen), Int8Linear(block.out, seen)

    def forward(self, x: Tensor, padding: None = None) -> Tensor:
        qkv = self.qkv
        scale, zero_point = qkv.input.encoding()
        inputs = [qkv.input.to_bytes(self.norm(x)), qkv.weight, qkv.bias, scale, qkv.weight_scale, None, zero_point]
        return x + self.out(_operator("QAttention", inputs, torch.float, x.shape, num_heads=self.heads))


def quantize(model: FastVoice, exercise: Callable[[], None]) -> None:
    """Swap in the twins, after which the model can only be exported. `exercise` runs it on typical input."""
    seen = _calibrate(model, exercise)
    encoder = model.acoustic.encoder
    for index, layer in enumerate(encoder.stack.layers):
        if isinstance(layer, AttentionBlock):
            encoder.stack.layers[index] = Int8Attention(layer, seen)
    for block in [module for module in model.modules() if isinstance(module, ConvBlock)]:
        layers: FeedForward = block.feed_forward
        twin = nn.Sequential(layers.norm, Int8Relu(layers.up, layers.down, seen), Int8Linear(layers.down, seen))
        block.add_module("feed_forward", twin)
    for index, (conv, norm) in enumerate(zip(encoder.duration.convs, encoder.duration.norms, strict=True)):
        assert isinstance(conv, nn.Conv1d)
        encoder.duration.convs[index] = Int8DurationConv(conv, norm, seen)
    for owner, name in [(encoder, "for_pitch"), (encoder, "for_mel"), (model.vocoder.controller, "head")]:
        owner.add_module(name, Int8Linear(getattr(owner, name), seen))


def _operator(
    name: str, inputs: Sequence[Tensor | None], dtype: torch.dtype, shape: Sequence[int], **attributes: Any
) -> Tensor:
    return torch.onnx.ops.symbolic(f"com.microsoft::{name}", inputs, attributes, dtype=dtype, shape=shape, version=1)


def _calibrate(model: nn.Module, exercise: Callable[[], None]) -> Calibration:
    calls: dict[nn.Module, list[Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        x = inputs[0].flatten(0, -2)
        calls.setdefault(layer, []).append(torch.stack([x.amin(0), x.amax(0), x.mean(0)]))

    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.Conv1d | nn.LayerNorm)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    with torch.no_grad():
        exercise()
    for hook in hooks:
        hook.remove()
    seen = {}
    for layer, noted in calls.items():
        lows, highs, means = torch.stack(noted, 1)
        seen[layer] = Seen(min(float(lows.min()), 0), float(highs.max()), means.mean(0))
    return seen
