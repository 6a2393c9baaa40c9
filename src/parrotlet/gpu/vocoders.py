"""The vocoders of two-stage voices, in batches and in half precision. A sentence is one piece."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.audio.samples import Samples
from parrotlet.gpu.batches import Arrays, Batched, Layout
from parrotlet.gpu.device import Device
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.layers import channels_last, padding_mask
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.models.weight_norm import fold_weight_norm
from parrotlet.synthesis.two_stage import BaseConvolutional, BaseFlow, Mel

_MOST_SAMPLES = 1 << 20


class _Ends:
    """Makes a network's convolutions read zeros beyond each sentence's end, as they do for a sentence alone."""

    padding: Tensor
    """(batch, size). The time axis of every layer's input is a whole multiple of that size."""

    def __init__(self, network: nn.Module) -> None:
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.padding[1]:
                layer.register_forward_pre_hook(self._silence)

    def _silence(self, layer: nn.Module, inputs: tuple[Tensor]) -> None:
        inputs[0].unflatten(3, (self.padding.shape[1], -1)).masked_fill_(self.padding[:, None, None, :, None], 0)


def _for_speed(model: nn.Module) -> None:
    fold_weight_norm(model)
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):  # the signals' layout, or each call would convert them
            layer.weight.data = channels_last(layer.weight)


class BatchedConvolutional(BaseConvolutional):
    def __init__(
        self, device: Device, model: HiFiGANGenerator | PWGGenerator, statistics: ZScore, settings: dict[str, Any]
    ) -> None:
        self.hop_samples = model.hop_samples
        _for_speed(model)
        ends, generate = _Ends(model), device.in_half(model.__call__, model)
        device.place(nn.ModuleList([model, statistics]))

        def vocode(layout: Layout, mels: Arrays, noise: Arrays) -> list[Arrays]:
            ends.padding, mel = layout.padding, statistics(layout.padded(mels)).mT
            if isinstance(model, PWGGenerator):
                mel = F.pad(mel, (model.aux_context_window,) * 2, mode="replicate")
                audio = generate(layout.padded(noise).view(layout.rows, 1, -1), mel)
            else:
                audio = generate(mel)
            return [layout.fetched(audio[:, 0].float())]

        self._network = Batched(device, vocode, most=_MOST_SAMPLES // self.hop_samples)

    def render(self, mel: Mel, noise: Samples) -> Iterator[Samples]:
        yield self._network(mel[None], noise.reshape(1, len(mel), -1))[0][0]


class BatchedFlow(BaseFlow):
    """All the rows of all the flows are one replay: they are thousands of short kernels."""

    _columns: Tensor
    """Of each sentence of the batch in hand."""

    def __init__(self, device: Device, model: ConditionalWaveFlow, statistics: None, settings: dict[str, Any]) -> None:
        self.hop_samples, self.n_group, self.sigma = model.hop_samples, model.decoder.n_group, settings["sigma"]
        _for_speed(model)
        if device.can_fuse():
            from parrotlet.gpu.fused.waveflow import fuse

            fuse(model.decoder, device.half_type, lambda: self._columns)
        ends, inverse = _Ends(model.decoder), device.in_half(model.decoder.inverse, model.decoder)
        device.place(model)

        def invert(mel: Tensor, noise: Tensor, columns: Tensor) -> list[Tensor]:
            # Trimming drops all that the frames of padding reach.
            condition = model.encoder(mel.mT, trim_conv_artifact=True).to(device.half_type)
            samples = condition.shape[-1]
            self._columns, ends.padding = columns, padding_mask(columns, samples // self.n_group)
            return [inverse(noise.flatten(1)[:, :samples], condition)]

        def vocode(layout: Layout, mels: Arrays, noise: Arrays) -> list[Arrays]:
            columns = np.array([[model.encoder.trimmed_length(frames) // self.n_group] for frames in layout.lengths])
            replay = device.replays.of(invert, layout.padded(mels), layout.padded(noise), layout.each(list(columns)))
            [audio] = device.download(*replay())
            return [[own[: count * self.n_group] for own, [count] in zip(audio, columns, strict=False)]]

        self._network = Batched(device, vocode, most=_MOST_SAMPLES // self.hop_samples)

    def render(self, mel: Mel, noise: Samples) -> Samples:
        return self._network(mel[None], noise.reshape(1, len(mel), -1))[0]
