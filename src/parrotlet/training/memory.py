"""Refusing a run that cannot fit in memory. On a CPU nothing would be raised: the kernel would kill the process."""

import contextlib
import math
import os
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.training.recipe import Stage

_COPIES = 14  # of each weight: itself, its gradient, the optimiser's, the average and the best; and a checkpoint's
_GPU_HOST_COPIES = 9
_WORKING = 1.5  # times what the backward pass needs kept
_PROGRAM_BYTES = 700 << 20
_GROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_model(model: nn.Module, *, on_gpu: bool) -> None:
    """The model may be an outline, with no memory behind its weights."""
    if (need := _for_weights(model, _GPU_HOST_COPIES if on_gpu else _COPIES)) > (room := _room()):
        raise InputError(
            f"training this model needs about {need / 1e9:,.1f} GB of memory, and there are {room / 1e9:.1f}: "
            "lower the sizes under [model] in a --config file, or take a smaller --preset"
        )


def check_batch(stage: Stage, largest: Sequence[int], longest: int) -> None:
    """By what the stage keeps for its backward pass on the longest example of its largest batch."""
    processes = int(os.environ.get("WORLD_SIZE", 1))
    one, two = (_kept_bytes(stage, [longest] * count) for count in (1, 2))
    fixed, each = _for_weights(stage, _COPIES) + one, _WORKING * (two - one)
    need, room = fixed + each * math.ceil(len(largest) / max(stage.pieces, processes)), _room()
    if need > room:
        fitting = int((room - fixed) / each)
        cure = f"set pieces = {math.ceil(len(largest) / fitting)} or lower batch_seconds" if fitting > 0 else None
        raise InputError(
            f"a batch needs about {need / 1e9:,.1f} GB of memory, and there are {room / 1e9:.1f}: in a --config file, "
            f"{cure or 'lower the sizes under [model]'}"
        )


def _for_weights(module: nn.Module, copies: int) -> int:
    return _PROGRAM_BYTES + copies * sum(weight.nbytes for weight in module.parameters())


def _kept_bytes(stage: Stage, items: Sequence[int]) -> int:
    sizes: dict[int, int] = {}

    def note(tensor: Tensor) -> Tensor:
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        stage.eval()(items, 1.0)  # in evaluation, so that no statistic moves
    stage.train()
    return sum(sizes.values())


def _room() -> float:
    """This process's share of the machine's memory, or of its container's. Windows tells neither, and does raise."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf]
    for path in _GROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    return min(limits) / int(os.environ.get("LOCAL_WORLD_SIZE", 1))
