"""Kokoro's decoder in PyTorch, with the weights of its ONNX graph, so that it runs wherever training does.

It is StyleTTS 2's (Li et al., 2023): residual blocks under adaptive instance norms, then iSTFTNet with
a harmonic source.
"""

import math

import onnx
import torch
import torch.nn.functional as F
from torch import Tensor

from parrotlet.audio.framing import HOP_SAMPLES, RATE

_PREFIX = "/decoder/decoder/"
_HARMONICS, _FFT_SAMPLES, _FFT_HOP = 9, 20, 5


class Decoder:
    def __init__(self, graph: onnx.GraphProto, device: torch.device) -> None:
        stored = {tensor.name: tensor for tensor in graph.initializer}

        def tensor(name: str) -> Tensor:
            return torch.tensor(onnx.numpy_helper.to_array(stored[name]), device=device)

        self._device, self._layers = device, {}
        self._alphas = {name.partition("generator.")[2]: tensor(name) for name in stored if ".alpha" in name}
        for node in graph.node:
            name = node.name.removeprefix(_PREFIX)
            if name != node.name and (node.op_type in ("Conv", "ConvTranspose", "Gemm") or "l_linear" in name):
                options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
                self._layers[name] = [tensor(each) for each in node.input if each in stored], options

    @torch.inference_mode()
    def __call__(self, content: Tensor, pitch_hz: Tensor, energy: Tensor, style: Tensor) -> Tensor:
        """Samples, from (1, channels, steps), two contours of (1, frames), and the style's first half."""
        content, pitch_hz, energy, style = (x.to(self._device) for x in (content, pitch_hz, energy, style))
        window = torch.hann_window(_FFT_SAMPLES, device=self._device)
        source = self._source(pitch_hz, window)
        with torch.autocast("cuda", torch.float16, enabled=content.is_cuda):
            contours = self._conv("F0_conv", pitch_hz[:, None]), self._conv("N_conv", energy[:, None])
            x = self._block("encode", torch.cat([content, *contours], 1), style)
            content = self._conv("asr_res/asr_res.0", content)
            for index in range(4):
                x = self._block(f"decode.{index}", torch.cat([x, content, *contours], 1), style)
            for index in range(2):
                x = self._conv(f"generator/ups.{index}", F.leaky_relu(x, 0.1), transposed=True)
                x = F.pad(x, (index, 0), "reflect")
                x = x + self._snake(f"noise_res.{index}", self._conv(f"generator/noise_convs.{index}", source), style)
                x = sum(self._snake(f"resblocks.{3 * index + each}", x, style) for each in range(3)) / 3
            level, phase = self._conv("generator/conv_post", F.leaky_relu(x)).float().chunk(2, 1)
        return torch.istft(torch.polar(level.exp(), phase.sin()), _FFT_SAMPLES, _FFT_HOP, window=window)[0].cpu()

    def _source(self, pitch_hz: Tensor, window: Tensor) -> Tensor:
        """The magnitudes and phases of a learned mix of the first harmonics."""
        turns = (pitch_hz[:, None] * torch.arange(1, _HARMONICS + 1, device=self._device)[:, None] / RATE) % 1
        phase = F.interpolate(2 * math.pi * HOP_SAMPLES * turns.double().cumsum(2), None, HOP_SAMPLES, "linear")
        sines = 0.1 * phase.sin().float() * (pitch_hz > 10).repeat_interleave(HOP_SAMPLES, 1)
        [weight], [bias] = (self._layers[f"generator/m_source/l_linear/{op}"][0] for op in ("MatMul", "Add"))
        mixed = (sines.mT @ weight + bias).tanh()[..., 0]
        spectrum = torch.stft(mixed, _FFT_SAMPLES, _FFT_HOP, window=window, return_complex=True)
        return torch.cat([spectrum.abs(), spectrum.angle()], 1)

    def _block(self, name: str, x: Tensor, style: Tensor) -> Tensor:
        y = F.leaky_relu(self._norm(f"{name}/norm1", x, style), 0.2)
        if f"{name}/pool/ConvTranspose" in self._layers:
            x, y = x.repeat_interleave(2, 2), self._conv(f"{name}/pool", y, transposed=True)
        y = F.leaky_relu(self._norm(f"{name}/norm2", self._conv(f"{name}/conv1", y), style), 0.2)
        return (self._conv(f"{name}/conv2", y) + self._conv(f"{name}/conv1x1", x)) / math.sqrt(2)

    def _snake(self, name: str, x: Tensor, style: Tensor) -> Tensor:
        for layer in range(3):
            y = x
            for stage in (1, 2):
                y = self._norm(f"generator/{name}/adain{stage}.{layer}", y, style)
                alpha = self._alphas[f"{name}.alpha{stage}.{layer}"]
                wave = (alpha * y).sin_()
                y = self._conv(f"generator/{name}/convs{stage}.{layer}", y.addcdiv(wave * wave, alpha))
            x = x + y
        return x

    def _norm(self, name: str, x: Tensor, style: Tensor) -> Tensor:
        gain, bias = F.linear(style, *self._layers[f"{name}/fc/Gemm"][0])[0].float().chunk(2)
        return F.group_norm(x, x.shape[1], 1 + gain, bias)

    def _conv(self, name: str, x: Tensor, *, transposed: bool = False) -> Tensor:
        weights, options = self._layers[f"{name}/{'ConvTranspose' if transposed else 'Conv'}"]
        shared = {"stride": options["strides"], "padding": options["pads"][0], "groups": options["group"]}
        if transposed:
            return F.conv_transpose1d(x, *weights, output_padding=options.get("output_padding", 0), **shared)
        return F.conv1d(x, *weights, dilation=options["dilations"], **shared)
