"""One stage at work: its optimisers, the running average of its weights, and the best weights so far."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor, nn

from parrotlet.training.log import Log
from parrotlet.training.running_statistics import RunningStatistics
from parrotlet.training.stage import Stage


def tensors_of(module: nn.Module) -> dict[str, Tensor]:
    """Its weights and buffers themselves, each once, under its first name."""
    named = {id(tensor): (name, tensor) for name, tensor in reversed(module.state_dict(keep_vars=True).items())}
    return dict(reversed(named.values()))


@torch.no_grad()
def assign(tensors: Mapping[str, Tensor], values: Mapping[str, Tensor], prefix: str = "") -> None:
    for name, tensor in tensors.items():
        tensor.copy_(values[prefix + name])


def seed_torch(*keys: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(keys).generate_state(1)[0]))


class Learner:
    def __init__(self, stage: Stage, fabric: Fabric, seed: int) -> None:
        self.stage, self._fabric, self._seed = stage, fabric, seed
        fabric.to_device(stage).train().requires_grad_(False)
        self._optimizers = stage.optimizers()
        self._highest_rates = [group["lr"] for group in self._groups]
        for group in self._groups:
            for parameter in group["params"]:
                parameter.requires_grad_()
        self._wrapped = fabric.setup_module(stage, move_to_device=False)
        self._changing = {
            name: tensor
            for name, tensor in tensors_of(stage).items()
            if tensor.is_floating_point() and (tensor.requires_grad or not isinstance(tensor, nn.Parameter))
        }
        self._statistics = RunningStatistics([each for each in self._changing.values() if not each.requires_grad])
        self._average = self._copy() if stage.averaging else {}
        self._best = self._copy()

    def learn(self, step: int, progress: float) -> dict[str, float] | None:
        """One step, counted within the stage. Returns its losses, or None if it was not finite and changed nothing."""
        stage, fabric = self.stage, self._fabric
        items = stage.batch(step)
        pieces = max(min(stage.pieces, len(items)), fabric.world_size)
        mine = range(fabric.global_rank, pieces, fabric.world_size)
        totals: dict[str, Tensor] = {}
        own_items = sum(len(items[index::pieces]) for index in mine)
        self._statistics.begin()
        for index in mine:
            piece = items[index::pieces]
            seed_torch(self._seed, step, index)
            # The processes' gradients are averaged. One with nothing to do must still take part.
            weight = fabric.world_size * len(piece) / len(items)
            with fabric.no_backward_sync(self._wrapped, enabled=index != mine[-1]):
                losses = self._wrapped(piece or items[:1], progress)
                fabric.backward(losses["loss"] * weight)
            self._statistics.gather(weight)
            # They stay tensors until the step is done, since reading one would wait for a GPU.
            totals = {name: totals.get(name, 0) + x.detach() * len(piece) for name, x in losses.items()}
        finite = self._descend(min((step + 1) / stage.warm_up_steps, 1) * stage.rate(progress))
        self._statistics.update(fabric, keep=finite)
        if finite and self._average:
            # Early on the average is short, or it would lag behind for much of a brief run.
            share = max(1 - stage.averaging, 9 / (10 + step))
            with torch.no_grad():
                torch._foreach_lerp_(list(self._average.values()), list(self._changing.values()), share)
        return {name: float(total) / (own_items or 1) for name, total in totals.items()} if finite else None

    def review(self, log: Log, progress: float, to_beat: float) -> float | None:
        seed_torch(self._seed)
        with self._averaged(), torch.no_grad():
            score = self.stage.eval().review(log, progress)
            if score is None or score < to_beat:
                assign(self._best, self._changing)
        self.stage.train()
        return score

    def finish(self) -> None:
        """Leave the stage with its best weights."""
        assign(self._changing, self._best)

    def state(self) -> dict[str, Tensor]:
        tensors = {f"average/{name}": tensor for name, tensor in self._average.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self._best.items()}
        for number, optimizer in enumerate(self._optimizers):
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer/{number}/{index}/{name}": tensor for name, tensor in moments.items()}
        return tensors

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        assign(self._average, tensors, "average/")
        assign(self._best, tensors, "best/")
        for number, optimizer in enumerate(self._optimizers):
            state: dict[int, dict[str, Tensor]] = {}
            for path, tensor in tensors.items():
                if path.startswith(f"optimizer/{number}/"):
                    *_, index, name = path.split("/")
                    state.setdefault(int(index), {})[name] = tensor.clone()
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})

    @property
    def _groups(self) -> list[dict[str, Any]]:
        """Looked up each time, since loading an optimiser's state replaces them."""
        return [group for optimizer in self._optimizers for group in optimizer.param_groups]

    def _descend(self, rate: float) -> bool:
        for group, highest in zip(self._groups, self._highest_rates, strict=True):
            group["lr"] = highest * rate
        norms = [
            nn.utils.clip_grad_norm_(
                [parameter for group in optimizer.param_groups for parameter in group["params"]],
                self.stage.max_gradient_norm,
                foreach=True,
            )
            for optimizer in self._optimizers
        ]
        finite = all(norm.isfinite() for norm in norms)
        for optimizer in self._optimizers:
            if finite:
                with self._fabric.autocast():  # which Muon follows
                    optimizer.step()
            optimizer.zero_grad()
        return finite

    def _copy(self) -> dict[str, Tensor]:
        return {name: tensor.detach().clone() for name, tensor in self._changing.items()}

    @contextlib.contextmanager
    def _averaged(self) -> Iterator[None]:
        current = self._copy()
        assign(self._changing, self._average or current)
        try:
            yield
        finally:
            assign(self._changing, current)
