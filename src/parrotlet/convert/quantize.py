"""Int8 versions of the fast voice's layers, which export as ONNX Runtime's integer operators.

Input scales are fixed by calibration, not found for each call, so a frame's result does not depend on which
other frames it is computed with, and pieces of a sentence join exactly.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from parrotlet.audio.framing import MEL_BANDS, MEL_SCALE
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.blocks import AttentionBlock, ConvBlock, FeedForward, Stack
from parrotlet.models.fast_voice.vocoder import PRIOR_MEAN, Controller

# Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits. So that this cannot saturate, the limit
# holds for the sum of their weights as well as for each.
_WEIGHT_LIMIT = 127


class InputRange(NamedTuple):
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


Calibration = Mapping[nn.Module, InputRange]


def quantized_rows(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A layer's (outputs, inputs, ...) as a matrix of int8, and the scale of each row."""
    neighbours = weight[:, :-1:2] + weight[:, 1::2]
    scale = torch.cat([weight, neighbours], 1).flatten(1).abs().amax(1).clamp(min=1e-8) / _WEIGHT_LIMIT
    return (weight.flatten(1) / scale[:, None]).round().to(torch.int8), scale


def integer_product(
    x: Tensor, given: InputRange, weight: Tensor, weight_scale: Tensor, bias: Tensor | None = None
) -> Tensor:
    """`x @ weight * weight_scale + bias`, for floats or bytes `x` and an int8 `weight`."""
    scale, zero_point = given.encoding()
    inputs = [given.to_bytes(x), weight, scale, weight_scale, zero_point, None, bias]
    return _operator("MatMulIntegerToFloat", inputs, torch.float, (*x.shape[:-1], weight.shape[1]))


class Int8Linear(nn.Module):
    """Floats or bytes in, floats out."""

    weight: Tensor
    weight_scale: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear | nn.Conv1d, ranges: Calibration) -> None:
        super().__init__()
        assert layer.bias is not None
        self.input = ranges[layer]
        exact = layer.weight.detach().flatten(1)
        weight, scale = quantized_rows(layer.weight.detach())
        # Rounding shifts each output's mean, which the bias takes back.
        lost = (exact - weight * scale[:, None]).unflatten(1, (len(self.input.mean), -1)).sum(2) @ self.input.mean
        self.register_buffer("weight", weight.T.contiguous())
        self.register_buffer("weight_scale", scale)
        self.register_buffer("bias", layer.bias.detach() + lost)

    def forward(self, x: Tensor) -> Tensor:
        return integer_product(x, self.input, self.weight, self.weight_scale, self.bias)


class Int8Relu(Int8Linear):
    """A layer and its ReLU, with bytes out: clipping those at zero is the ReLU.

    Even a linear layer runs as a convolution, the only integer product that adds a bias and writes bytes in one pass.
    """

    def __init__(self, layer: nn.Linear | nn.Conv1d, reader: nn.Module, ranges: Calibration) -> None:
        super().__init__(layer, ranges)
        self.output = ranges[reader]
        self.weight = self.weight.T.reshape(*layer.weight.shape[:2], -1).contiguous()
        self.bias = (self.bias / (self.input.scale * self.weight_scale)).round().int()

    def forward(self, x: Tensor) -> Tensor:
        weight = [self.weight, self.weight_scale, torch.tensor(0, dtype=torch.int8)]
        inputs = [self.input.to_bytes(x), *self.input.encoding(), *weight, *self.output.encoding(), self.bias]
        shape, pads = (*x.shape[:-1], len(self.bias)), [size // 2 for size in self.weight.shape[2:]] * 2
        return _operator("QLinearConv", inputs, torch.uint8, shape, channels_last=1, pads=pads)


class Int8DurationConv(Int8Relu):
    def forward(self, x: Tensor, padding: None = None) -> Tensor:
        hidden = super().forward(x)
        inputs = [hidden, *self.output.encoding()]
        return torch.onnx.ops.symbolic("DequantizeLinear", inputs, dtype=torch.float, shape=hidden.shape)


class RmsNorm(nn.Module):
    """ONNX has this operator only from opset 23."""

    def __init__(self, norm: nn.RMSNorm) -> None:
        super().__init__()
        self.weight, self.eps = norm.weight, norm.eps or 0.0

    def forward(self, x: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "SimplifiedLayerNormalization", [x, self.weight], {"epsilon": self.eps}, dtype=x.dtype, shape=x.shape
        )


class Int8Attention(nn.Module):
    def __init__(self, block: AttentionBlock, ranges: Calibration) -> None:
        super().__init__()
        self.heads, self.norm = block.heads, block.norm
        self.qkv, self.out = Int8Linear(block.qkv, ranges), Int8Linear(block.out, ranges)

    def forward(self, image: Tensor) -> Tensor:
        qkv, x = self.qkv, self.norm(image).squeeze(1)
        scale, zero_point = qkv.input.encoding()
        inputs = [qkv.input.to_bytes(x), qkv.weight, qkv.bias, scale, qkv.weight_scale, None, zero_point]
        return self.out(_operator("QAttention", inputs, torch.float, x.shape, num_heads=self.heads))


class Int8ConvBlock(nn.Module):
    def __init__(self, block: ConvBlock, ranges: Calibration) -> None:
        super().__init__()
        layers = block.feed_forward
        self.mix, self.norm = block.mix, layers.norm
        self.up, self.down = Int8Relu(layers.up, layers.down, ranges), Int8Linear(layers.down, ranges)
        self.up.weight = self.up.weight[..., None]

    def forward(self, image: Tensor) -> Tensor:
        return self.down(self.up(self.norm(self.mix.on_image(image))))


class Int8Stack(nn.Module):
    """Its blocks give only what they add, and take the sequence as an image of one row, so that none reshapes it."""

    def __init__(self, stack: Stack, ranges: Calibration) -> None:
        super().__init__()
        versions = {ConvBlock: Int8ConvBlock, AttentionBlock: Int8Attention}
        self.layers = nn.ModuleList(versions[type(layer)](layer, ranges) for layer in stack.layers)
        self.norm = stack.norm

    def forward(self, x: Tensor, padding: None = None) -> Tensor:
        image = x[:, None]
        for layer in self.layers:
            image = image + layer(image)
        return self.norm(image.squeeze(1))


class Int8Controller(nn.Module):
    def __init__(self, controller: Controller, ranges: Calibration) -> None:
        super().__init__()
        self.controller, self.head = controller, Int8Linear(controller.head, ranges)
        # The prior is a fixed matrix, so it has no layer of its own until now.
        prior = nn.Linear(MEL_BANDS, len(self.head.bias))
        prior.load_state_dict({"weight": MEL_SCALE * controller.prior.T, "bias": PRIOR_MEAN * controller.prior.sum(0)})
        self.prior = Int8Linear(prior, {prior: ranges[controller]})

    def forward(self, mel: Tensor, pitch_hz: Tensor) -> Tensor:
        return self.head(self.controller.features(mel, pitch_hz)) + self.prior(mel)


def quantize(model: FastVoice, exercise: Callable[[], None]) -> None:
    """Swap in the int8 layers, after which the model can only be exported. `exercise` runs it on typical input."""
    ranges = _calibrate(model, exercise)
    for owner in list(model.modules()):
        if isinstance(norm := getattr(owner, "norm", None), nn.RMSNorm):
            owner.add_module("norm", RmsNorm(norm))
    encoder, controller = model.acoustic.encoder, model.vocoder.controller
    for network in (encoder, model.acoustic.pitch, model.acoustic.mel, controller):
        network.add_module("stack", Int8Stack(network.stack, ranges))
    for index, (conv, norm) in enumerate(zip(encoder.duration.convs, encoder.duration.norms, strict=True)):
        assert isinstance(conv, nn.Conv1d)
        encoder.duration.convs[index] = Int8DurationConv(conv, norm, ranges)
    # Some small layers stay in float: those that read the pitch, which can be shifted far beyond what calibration saw,
    # and the mel's last, where rounding would add a third to the mel's error.
    for name in ("for_pitch", "for_mel"):
        encoder.add_module(name, Int8Linear(getattr(encoder, name), ranges))
    model.vocoder.add_module("controller", Int8Controller(controller, ranges))


def _operator(
    name: str, inputs: Sequence[Tensor | None], dtype: torch.dtype, shape: Sequence[int], **attributes: Any
) -> Tensor:
    return torch.onnx.ops.symbolic(f"com.microsoft::{name}", inputs, attributes, dtype=dtype, shape=shape, version=1)


def _calibrate(model: nn.Module, exercise: Callable[[], None]) -> Calibration:
    calls: dict[nn.Module, list[Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        x = inputs[0].flatten(0, -2)
        calls.setdefault(layer, []).append(torch.stack([x.amin(0), x.amax(0), x.mean(0)]))

    kinds = nn.Linear, nn.Conv1d, nn.LayerNorm, Controller
    hooks = [layer.register_forward_pre_hook(note) for layer in model.modules() if isinstance(layer, kinds)]
    with torch.no_grad():
        exercise()
    for hook in hooks:
        hook.remove()
    ranges = {}
    for layer, noted in calls.items():
        lows, highs, means = torch.stack(noted, 1)
        ranges[layer] = InputRange(min(float(lows.min()), 0), float(highs.max()), means.mean(0))
    return ranges


def folded(weight: Tensor, gain: Tensor) -> tuple[Tensor, Tensor]:
    """A matrix times a norm's gain and less each row's mean, and those means."""
    scaled = weight * gain
    means = scaled.mean(1, keepdim=True)
    return scaled - means, means


@torch.no_grad()
def fold_norms(model: FastVoice) -> dict[str, Tensor]:
    """Fold the layer norms into the layers that read them, which leaves RMS norms, at half the cost.

    A norm's gain, its bias and the mean that it takes out are all linear, so those fold exactly. What changes is the
    divisor, from the deviation to the root mean square. The channels' mean is so near zero that these differ by 0.2%.
    Returns the gain that went into each matrix, by the matrix's name.
    """
    names, gains = {module: name for name, module in model.named_modules()}, {}
    for owner, reader in list(_norms_and_readers(model)):
        norm = owner.norm
        assert isinstance(norm, nn.LayerNorm)
        reader.bias.add_(reader.weight @ norm.bias)
        reader.weight.copy_(folded(reader.weight, norm.weight)[0])
        gains[f"{names[reader]}.weight"] = norm.weight.detach()
        owner.add_module("norm", nn.RMSNorm(len(norm.weight), norm.eps))
    return gains


def _norms_and_readers(model: FastVoice) -> Iterator[tuple[nn.Module, nn.Linear]]:
    """Not the encoder's: it has few tokens to gain on, and folding its matrices would add 7 ms to opening a voice."""
    pitch, mel, controller = model.acoustic.pitch, model.acoustic.mel, model.vocoder.controller
    for stack, reader in [(pitch.stack, pitch.out), (mel.stack, mel.out), (controller.stack, controller.head)]:
        yield from ((module, module.up) for module in stack.modules() if isinstance(module, FeedForward))
        yield stack, reader
