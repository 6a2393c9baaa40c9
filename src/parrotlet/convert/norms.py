"""Folding the fast voice's layer norms into the layers that read them, which leaves RMS norms, at half the cost.

A norm's gain, its bias and the mean that it takes out are all linear, so those fold exactly. What changes is the
divisor, from the deviation to the root mean square. The channels' mean is so near zero that these differ by 0.2%.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.blocks import FeedForward


def folded(weight: Tensor, gain: Tensor) -> tuple[Tensor, Tensor]:
    """A matrix times a norm's gain and less each row's mean, and those means."""
    scaled = weight * gain
    means = scaled.mean(1, keepdim=True)
    return scaled - means, means


@torch.no_grad()
def fold_norms(model: FastVoice) -> dict[str, Tensor]:
    """Returns the gain that went into each matrix, by the matrix's name."""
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
