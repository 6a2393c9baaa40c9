"""Muon (Jordan et al., 2024): momentum, with each matrix's step made orthogonal.

PyTorch's own takes no convolution, and works one matrix at a time in bfloat16, which most processors only emulate.
"""

import collections
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import ParamsT

_LEAST_SIDE = 32
_QUINTIC = 3.4445, -4.775, 2.0315  # five rounds of it bring nearly every singular value near 1


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: ParamsT, lr: float, weight_decay: float = 0.0, *, momentum: float = 0.95) -> None:
        """A weight counts as a matrix with a row for each output. Steps are as large as Adam's at the same rate.

        Under autocast it works in bfloat16, which large matrices need if they are not to take most of the time.
        """
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self._momentum = momentum

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = collections.defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None:
                    by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                directions = self._directions(weights)
                half = torch.is_autocast_enabled(directions.device.type)
                steps = _orthogonal(directions.bfloat16() if half else directions)
                size = group["lr"] * 0.2 * max(steps.shape[1:]) ** 0.5
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_sub_(weights, steps.float().reshape(-1, *weights[0].shape).unbind(), alpha=size)

    def _directions(self, weights: list[Any]) -> Tensor:
        """Nesterov's, for weights of one shape. A GPU takes each list in one call."""
        gradients = torch.stack([weight.grad.flatten(1) for weight in weights])
        for weight in weights:
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(gradients[0])
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients.unbind(), 1 - self._momentum)
        return gradients.lerp_(torch.stack(momenta), self._momentum)


def split_for_muon(
    weights: Iterable[tuple[str, Tensor]], outer: tuple[str, ...] = (), least_side: int = 2
) -> tuple[dict[str, Tensor], list[Tensor]]:
    """The hidden matrices, by name; and for Adam the thin ones, and those whose names start with one of `outer`."""
    named = dict(weights)
    thick = (name for name, weight in named.items() if min(len(weight), weight[0].numel()) >= least_side)
    hidden = {name: named[name] for name in thick if not name.startswith(outer)}
    return hidden, [weight for name, weight in named.items() if name not in hidden]


def muon_with_adam(
    model: nn.Module, rate: float, outer: tuple[str, ...], adam_momentum: float, **for_muon: float
) -> list[torch.optim.Optimizer]:
    """For a part of the fast voice, whose depthwise filters are only matrices in shape."""
    hidden, rest = split_for_muon(model.named_parameters(), outer, _LEAST_SIDE)
    return [Muon(hidden.values(), rate, **for_muon), torch.optim.Adam(rest, rate, (adam_momentum, 0.99), fused=True)]


def _orthogonal(x: Tensor) -> Tensor:
    """Of (matrices, rows, columns), by Newton and Schulz's iteration."""
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    a, b, c = _QUINTIC
    x = nn.functional.normalize(x, dim=(1, 2))  # type: ignore[arg-type]
    for _ in range(5):
        square = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(square, square, square, beta=b, alpha=c), x, beta=a)
    return x
