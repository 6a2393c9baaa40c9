"""Many speakers in one fast voice. Each has its own biases, and shares every matrix.

So one speaker, or a weighted mean of several, is an ordinary model with other biases, and costs nothing more to run.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

_GAIN = 4  # on the stored offsets, which so learn faster than the weights that all share


def add_speakers(model: nn.Module, count: int) -> None:
    """All begin alike. A layer's offsets are kept flat, or an optimiser would take them for a matrix."""
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and not name.endswith(".down"):
            layer.register_parameter("speaker_offsets", nn.Parameter(torch.zeros(count * layer.out_features)))


@contextlib.contextmanager
def speaking_as(model: nn.Module, blends: Tensor | None) -> Iterator[None]:
    """`blends` is (batch, speakers): each item's share of each speaker."""

    def add_offsets(layer: Any, _: Any, output: Tensor) -> Tensor:
        assert blends is not None
        return output + _offsets(layer, blends)[:, None].to(output.dtype)

    with contextlib.ExitStack() as stack:
        for layer in _layers(model):
            stack.enter_context(layer.register_forward_hook(add_offsets))
        yield


@torch.no_grad()
def fold_speaker(model: nn.Module, blend: Tensor) -> None:
    """Leave the model with one speaker, who has these shares, (speakers,), of its own."""
    for layer in _layers(model):
        layer.bias += _offsets(layer, blend)
        del layer.speaker_offsets


def _layers(model: nn.Module) -> list[Any]:
    return [layer for layer in model.modules() if "speaker_offsets" in layer._parameters]


def _offsets(layer: Any, blends: Tensor) -> Tensor:
    return (_GAIN * blends) @ layer.speaker_offsets.view(-1, layer.out_features)
