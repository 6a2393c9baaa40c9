"""What Tacotron 2 and TransformerTTS do alike around the decoding loop."""

import warnings

import torch
from torch import Tensor

from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.synthesis.imported.decoding import Decoded, Step


def check_request(text: Tensor, limit: int, limit_name: str) -> None:
    if text.ndim != 2 or not text.numel():
        raise InputError(f"the text must be ids shaped (batch, tokens), not {tuple(text.shape)}")
    if limit < 1:
        raise InputError(f"{limit_name} must be at least 1, not {limit}")


def stack_steps(decoded: Decoded, limit_name: str) -> Step:
    """All the steps as one, with time after the batch axis. What follows an item's stop is still there."""
    if cut := int(decoded.reached_limit.sum()):
        message = f"{cut} of {len(decoded.lengths)} texts reached {limit_name} before the model chose to stop"
        warnings.warn(message, ParrotletWarning, stacklevel=4)
    return Step(*(torch.stack(field, dim=1) for field in zip(*decoded.steps, strict=True)))


def steps_for(frames: Tensor, reduction_factor: int) -> Tensor:
    return (frames + reduction_factor - 1) // reduction_factor
