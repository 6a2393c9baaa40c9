"""The training loop of every model: stages in turn, with validation, checkpoints and a report of progress."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor, nn

from parrotlet.errors import InputError, ParrotletError
from parrotlet.training.budget import Clock
from parrotlet.training.checkpoint import Checkpoint, Position
from parrotlet.training.log import Display, Log
from parrotlet.training.recipe import Stage

_MOST_BAD_STEPS = 10  # in a row; a lone one is skipped
_CHECKPOINT_SECONDS = 30.0
_CHECKPOINT_SHARE = 0.02  # of the time at most, which spaces out those of large models
_LOG_STEPS = 10


class RunningStatistics:
    """Buffers such as batch normalisation's, kept the same for any number of processes.

    Every piece starts from the same values and their changes are averaged, whichever process had which piece.
    """

    def __init__(self, buffers: Sequence[Tensor]) -> None:
        self._buffers = buffers

    def begin(self) -> None:
        self._before = self._flat()
        self._change = torch.zeros_like(self._before)

    def gather(self, weight: float) -> None:
        """After each piece."""
        self._change += weight * (self._flat() - self._before)
        self._assign(self._before)

    def update(self, fabric: Fabric, *, keep: bool) -> None:
        if keep and self._buffers:
            change: Any = fabric.all_reduce(self._change, reduce_op="mean")
            self._assign(self._before + change)

    def _flat(self) -> Tensor:
        return torch.cat([buffer.detach().flatten() for buffer in self._buffers] or [torch.zeros(0)])

    def _assign(self, flat: Tensor) -> None:
        for buffer, values in zip(self._buffers, flat.split([each.numel() for each in self._buffers]), strict=True):
            buffer.detach().copy_(values.view(buffer.shape))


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


class StageTrainer:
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

    def train_step(self, step: int, progress: float) -> dict[str, float] | None:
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
        finite = self._optimize(min((step + 1) / stage.warm_up_steps, 1) * stage.rate(progress))
        self._statistics.update(fabric, keep=finite)
        if finite and self._average:
            # Early on the average is short, or it would lag behind for much of a brief run.
            share = max(1 - stage.averaging, 9 / (10 + step))
            with torch.no_grad():
                torch._foreach_lerp_(list(self._average.values()), list(self._changing.values()), share)
        return {name: float(total) / (own_items or 1) for name, total in totals.items()} if finite else None

    def validate(self, log: Log, progress: float, to_beat: float) -> float | None:
        seed_torch(self._seed)
        current = self._copy()
        assign(self._changing, self._average or current)
        with torch.no_grad():
            score = self.stage.eval().validate(log, progress)
        if score is None or score < to_beat:
            assign(self._best, self._changing)
        assign(self._changing, current)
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

    def _optimize(self, rate: float) -> bool:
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


class Trainer:
    def __init__(
        self, stages: Sequence[Stage], fabric: Fabric, clock: Clock, path: Path, identity: dict[str, Any], seed: int
    ) -> None:
        """Checkpoints go to `path`, from the first process alone."""
        self._stages, self._fabric, self._clock = stages, fabric, clock
        self._path, self._identity, self._seed = path, identity, seed
        self._modules = nn.ModuleDict({stage.name: stage for stage in stages})
        if len(self._modules) < len(stages):
            raise InputError("two stages of the recipe have the same `name`: give each its own")
        self._position, self._next_save_seconds = Position(), 0.0

    def run(self, resumed: Checkpoint | None, log: Log, display: Display) -> Position:
        """Afterwards the stages' modules are on the CPU, in evaluation mode and with their best weights."""
        at = self._position = resumed.position if resumed else Position()
        if resumed:
            with self._restoring():
                assign(tensors_of(self._modules), resumed.tensors, "weights/")
        self._clock.start(at.step, at.used, at.seconds)
        if at.used < 1 <= self._clock.used(at.step) and not at.finished:
            display.tell("There is no time left to learn in: for a better voice, give more --minutes or --steps.")
        self._next_save_seconds = self._clock.seconds + _CHECKPOINT_SECONDS
        while not at.finished:
            stage_trainer = StageTrainer(self._stages[at.stage], self._fabric, self._seed + at.stage)
            if resumed and at.step > at.stage_first_step:
                with self._restoring():
                    stage_trainer.restore(resumed.tensors)
            resumed = None
            self._run_stage(stage_trainer, log, display)
            stage_trainer.finish()
            at.stage, at.stage_first_step, at.stage_first_used = at.stage + 1, at.step, at.used
            at.scores, at.validated, at.finished = [], 0.0, at.stage == len(self._stages)
            self._save(None)
        self._modules.cpu().eval()
        return at

    def _run_stage(self, stage_trainer: StageTrainer, log: Log, display: Display) -> None:
        at, stage, bad_steps = self._position, stage_trainer.stage, 0
        span = (1 - at.stage_first_used) * stage.share / sum(each.share for each in self._stages[at.stage :])
        log.section = stage.name
        self._clock.lap(at.step)
        while at.validated < 1 and not self._out_of_patience(stage):
            losses = stage_trainer.train_step(at.step - at.stage_first_step, self._progress(span))
            bad_steps = 0 if losses else bad_steps + 1
            if bad_steps == _MOST_BAD_STEPS:
                raise self._diverged()
            log.step = at.step = at.step + 1
            at.used = self._fabric.broadcast(self._clock.used(at.step))
            if losses and at.step % _LOG_STEPS == 0:
                log.scalars(losses)
            progress = self._progress(span)
            if int(progress * stage.validations) > int(at.validated * stage.validations):
                self._validate(stage_trainer, log, progress)
            if losses and self._clock.seconds >= self._next_save_seconds:
                self._save(stage_trainer)
            display.progress(stage.name, *self._outlook(stage, span))

    def _outlook(self, stage: Stage, span: float) -> tuple[float, float | None]:
        """The share that is done and the time left. What a stage leaves goes to the next, but the last ends the run."""
        at = self._position
        if stage is not self._stages[-1] or not stage.most_steps:
            return at.used, self._clock.seconds_left(at.step)
        share = at.stage_first_used + span * self._progress(span)
        return share, self._clock.seconds_left(at.step, at.stage_first_step + stage.most_steps)

    def _progress(self, span: float) -> float:
        at = self._position
        done, most_steps = at.used - at.stage_first_used, self._stages[at.stage].most_steps or math.inf
        return 1.0 if done >= span - 1e-9 else max(done / span, (at.step - at.stage_first_step) / most_steps)

    def _validate(self, stage_trainer: StageTrainer, log: Log, progress: float) -> None:
        at, score = self._position, None
        if self._fabric.is_global_zero:
            best = min((each for each in at.scores if each is not None), default=math.inf)
            score = stage_trainer.validate(log, progress, best)
        score = self._fabric.broadcast(score)
        if score is not None:
            if not math.isfinite(score):
                raise self._diverged()
            log.scalars({"held_out": score})
        at.scores.append(score)
        at.validated = progress

    def _out_of_patience(self, stage: Stage) -> bool:
        scores = [score for score in self._position.scores if score is not None]
        return bool(stage.patience and scores and min(scores) not in scores[-stage.patience :])

    def _save(self, stage_trainer: StageTrainer | None) -> None:
        began = self._position.seconds = self._clock.seconds
        if self._fabric.is_global_zero:
            weights = {f"weights/{name}": tensor for name, tensor in tensors_of(self._modules).items()}
            if not all(tensor.isfinite().all() for tensor in weights.values()):
                raise self._diverged()
            state = stage_trainer.state() if stage_trainer else {}
            Checkpoint(self._identity, self._position, weights | state).save(self._path)
        now = self._clock.seconds
        self._next_save_seconds = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    @contextlib.contextmanager
    def _restoring(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, RuntimeError, ValueError) as error:
            raise InputError(f"{self._path} does not fit this model: add --restart to begin again") from error

    def _diverged(self) -> ParrotletError:
        kept = f" The last good checkpoint is {self._path}." if self._path.exists() else ""
        return ParrotletError(
            f"at step {self._position.step} the loss has run away, or is no longer a number: add --restart, with a "
            f"lower learning_rate in a --config file or with --precision 32.{kept}"
        )
