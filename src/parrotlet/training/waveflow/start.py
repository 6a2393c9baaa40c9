"""Starting weights from which a WaveFlow learns in minutes."""

from typing import Any

import torch
from torch import Tensor

from parrotlet.models.waveflow import ConditionalWaveFlow

_KNEE_DEVIATIONS = 1.5  # under the mean; the upsampler's leaky ReLUs flatten what lies lower, which is silence
_HEARD_LEVEL = 1.4  # what the first flow's network scales the audio to


@torch.no_grad()
def suit_to(model: ConditionalWaveFlow, samples: Tensor, mel: Tensor) -> None:
    """Scale a new model's inputs by some of its training data. The upsampler begins as linear interpolation."""
    deviation = mel.std().clamp(min=0.1)
    scales, biases = (1 / deviation, 1), (_KNEE_DEVIATIONS - mel.mean() / deviation, 0)
    layers: Any = zip(model.encoder, model.encoder.upsample_factors, scales, biases, strict=True)
    for conv, factor, scale, bias in layers:
        kernel = torch.zeros_like(conv.weight)
        kernel[0, 0, 1] = scale * (1 - (torch.arange(2 * factor) + 0.5 - factor).abs() / factor)
        conv.weight = kernel
        conv.bias.fill_(bias)
    gain = _HEARD_LEVEL / samples.std().clamp(min=1e-3)
    flows: Any = model.decoder.flows
    for index, flow in enumerate(flows):
        # Each flow brings the signal nearer to the level of the noise.
        flow.input_proj.weight = flow.input_proj.weight * gain ** max(1 - index / 2, 0)
        flow.input_proj.bias.mul_(0.3)
        for block in flow.resnet:
            block.condition_proj.bias.sub_(_KNEE_DEVIATIONS * block.condition_proj.weight.sum((1, 2, 3)))
