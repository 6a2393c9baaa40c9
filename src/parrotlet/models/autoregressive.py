"""What Tacotron 2 and TransformerTTS do alike around the decoding loop."""

import warnings
from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from parrotlet.decoding.autoregressive import State, Step, StopRule, decode
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.models.layers import padding_mask


def check_request(text: Tensor, limit: int, limit_name: str) -> None:
    if text.ndim != 2 or not text.numel():
        raise InputError(f"the text must be ids shaped (batch, tokens), not {tuple(text.shape)}")
    if limit < 1:
        raise InputError(f"{limit_name} must be at least 1, not {limit}")


def run_free(
    advance: Callable[[State], tuple[Step, State]],
    state: State,
    stops: StopRule,
    budget: Iterable[int],
    limit_name: str,
) -> tuple[Step, Tensor, Tensor]:
    """All the steps as one, each item's number of steps, and whether it reached the limit.

    Time comes after the batch axis, and what follows an item's stop is zero.
    """
    with torch.inference_mode():  # it saves much on such small operations, but its tensors must not reach the caller
        steps, lengths, reached_limit = decode(advance, state, stops, budget)
    if cut := int(reached_limit.sum()):
        message = f"{cut} of {len(lengths)} texts reached {limit_name} before the model chose to stop"
        warnings.warn(message, ParrotletWarning, stacklevel=4)
    stacked = stack_steps(steps)
    for field in stacked:
        field[padding_mask(lengths, len(steps))] = 0
    return stacked, lengths.clone(), reached_limit.clone()


def stack_steps(steps: Iterable[Step]) -> Step:
    """With time after the batch axis."""
    return Step(*(torch.stack(field, dim=1) for field in zip(*steps, strict=True)))


def steps_for(frames: Tensor, reduction_factor: int) -> Tensor:
    return (frames + reduction_factor - 1) // reduction_factor
