"""TransformerTTS's keys and values of past steps, extended without copying them at every step."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F


class KeysAndValues(NamedTuple):
    """Each (batch, heads, time, width / heads)."""

    keys: Tensor
    values: Tensor


def append(past: KeysAndValues, new: KeysAndValues, slot: Tensor | None) -> KeysAndValues:
    """The two joined in time. A preallocated `past` keeps its size, and the step is written at `slot`."""
    return KeysAndValues(_append(past.keys, new.keys, slot), _append(past.values, new.values, slot))


def _append(past: Tensor, new: Tensor, slot: Tensor | None) -> Tensor:
    if slot is not None:
        return past.index_copy_(2, slot, new)
    if torch.compiler.is_compiling() or torch.is_grad_enabled() or new.shape[2] > 1:
        return torch.cat([past, new], dim=2)
    # While decoding, `past` is a view with room behind it, which doubles when it is full.
    batch, heads, time, width = past.shape
    if time == 0 or past.stride(1) < (time + 1) * width:
        past = F.pad(past, (0, 0, 0, time + 1))
    joined = past.as_strided((batch, heads, time + 1, width), past.stride())
    joined[:, :, time:] = new
    return joined


def unwritten(past: KeysAndValues, slot: Tensor | None) -> Tensor | None:
    """The mask for one step: true at the slots of a preallocated cache that are still empty."""
    return None if slot is None else torch.arange(past.keys.shape[2], device=slot.device) > slot


def preallocate(memory: Any, state: Any, steps: int) -> tuple[Any, Any]:
    """What `TransformerTTS.start` gave, with shapes that never change for so many steps, as a CUDA graph needs.

    The text's keys and values are made contiguous, or every step would copy them to multiply all heads at once.
    """
    text = [KeysAndValues(*(each.contiguous() for each in layer)) for layer in memory.layers]
    past = [KeysAndValues(*(F.pad(each, (0, 0, 0, steps)) for each in layer)) for layer in state.layers]
    return memory._replace(layers=text), state._replace(layers=past, slot=torch.zeros_like(state.position))
