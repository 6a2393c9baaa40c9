"""Training steps as CUDA graphs, for models of so many small operations that a GPU would mostly wait for Python."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

Objective = Callable[..., dict[str, Tensor]]


class Graphed:
    """Calls an objective. In training on one GPU it records both passes for each shape of input, and replays them.

    The objective may depend only on its tensors and on the parameters of `modules`.
    """

    def __init__(self, objective: Objective, *modules: nn.Module) -> None:
        self._objective, self._modules = objective, modules
        self._graphs: dict[tuple[torch.Size, ...], Any] = {}

    def __call__(self, *tensors: Tensor) -> dict[str, Tensor]:
        if not tensors[0].is_cuda or not torch.is_grad_enabled() or torch.distributed.is_initialized():
            return self._objective(*tensors)
        shapes = tuple(tensor.shape for tensor in tensors)
        if shapes not in self._graphs:
            module = _Autocast(self._objective, self._modules, enabled=torch.is_autocast_enabled("cuda"))
            with torch.autocast("cuda", enabled=False):
                self._graphs[shapes] = torch.cuda.make_graphed_callables(module, tensors, allow_unused_input=True)
        # The next replay overwrites the graph's own outputs.
        return {name: loss.clone() for name, loss in self._graphs[shapes](*tensors).items()}


class _Autocast(nn.ModuleList):
    """Autocast's cache of weights cannot be recorded, and the backward pass must be recorded outside it."""

    def __init__(self, objective: Objective, modules: tuple[nn.Module, ...], *, enabled: bool) -> None:
        super().__init__(modules)
        self._objective, self._enabled = objective, enabled

    def forward(self, *tensors: Tensor) -> dict[str, Tensor]:
        with torch.autocast("cuda", torch.bfloat16, self._enabled, cache_enabled=False):
            return {name: x if name == "loss" else x.detach() for name, x in self._objective(*tensors).items()}
