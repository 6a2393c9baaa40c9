"""The loop of an autoregressive acoustic model, and the rules that end it.

The PyTorch models and their exported graphs both run this, so it uses only what tensors and NumPy arrays share.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

Array = Any
"""A NumPy array or a PyTorch tensor, with the batch on its first axis."""

State = TypeVar("State")


class Step(NamedTuple):
    frames: Array
    """(batch, ...): as many frames as the reduction factor."""
    attention: Array
    """(batch, ..., tokens)"""
    stop: Array
    """(batch, 1), or a column for each frame: positive where the model holds that the speech ends."""


StopRule = Callable[[Step], Array]


class Decoded(NamedTuple):
    steps: list[Step]
    lengths: Array
    """(batch,): each item's steps, the one that stopped it included."""
    reached_limit: Array
    """(batch,): true for an item that never stopped."""


def decode(
    advance: Callable[[State], tuple[Step, State]], state: State, stops: StopRule, budget: Iterable[object]
) -> Decoded:
    """Step until every item has stopped, or once for each element of `budget`, which must have some."""
    steps = []
    lengths: Array = 1
    running: Array = True
    for _ in budget:
        step, state = advance(state)
        steps.append(step)
        running = running & ~stops(step)
        lengths = lengths + running * 1
        if not running.any():
            break
    return Decoded(steps, lengths - running * 1, running)


def stop_token(step: Step) -> Array:
    return (step.stop > 0).any(-1)


class AttentionStop:
    """For a Tacotron 2 with no stop token: end some steps after attention first peaks on the last token.

    Parakeet's rule waits until the peak is on the last token again, and so never fires if the peak has left for good.
    Without `wait_for_peak` the countdown alone decides.
    """

    STEPS = 22

    def __init__(self, last_token: Array, *, wait_for_peak: bool) -> None:
        self.last_token, self.wait_for_peak = last_token, wait_for_peak
        self.steps_at_end: Array = 0

    def __call__(self, step: Step) -> Array:
        on_last = step.attention.argmax(-1) == self.last_token
        self.steps_at_end = self.steps_at_end + (on_last | (self.steps_at_end > 0)) * 1
        due = self.steps_at_end >= self.STEPS
        return due & on_last if self.wait_for_peak else due
