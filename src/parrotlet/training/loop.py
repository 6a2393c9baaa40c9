"""The training loop of every model: stages in turn, with reviews, checkpoints and a report of progress."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lightning_fabric import Fabric
from torch import nn

from parrotlet.errors import InputError, ParrotletError
from parrotlet.training.budget import Clock
from parrotlet.training.checkpoint import Checkpoint, Position
from parrotlet.training.display import Display
from parrotlet.training.learner import Learner, assign, tensors_of
from parrotlet.training.log import Log
from parrotlet.training.stage import Stage

_MOST_BAD_STEPS = 10  # in a row; a lone one is skipped
_CHECKPOINT_SECONDS = 30.0
_CHECKPOINT_SHARE = 0.02  # of the time at most, which spaces out those of large models
_LOG_STEPS = 10


class Loop:
    def __init__(
        self, stages: Sequence[Stage], fabric: Fabric, clock: Clock, path: Path, identity: dict[str, Any], seed: int
    ) -> None:
        """Checkpoints go to `path`, from the first process alone."""
        self._stages, self._fabric, self._clock = stages, fabric, clock
        self._path, self._identity, self._seed = path, identity, seed
        self._modules = nn.ModuleDict({stage.name: stage for stage in stages})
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
            learner = Learner(self._stages[at.stage], self._fabric, self._seed + at.stage)
            if resumed and at.step > at.stage_first_step:
                with self._restoring():
                    learner.restore(resumed.tensors)
            resumed = None
            self._run_stage(learner, log, display)
            learner.finish()
            at.stage, at.stage_first_step, at.stage_first_used = at.stage + 1, at.step, at.used
            at.scores, at.reviewed, at.finished = [], 0.0, at.stage == len(self._stages)
            self._save(None)
        self._modules.cpu().eval()
        return at

    def _run_stage(self, learner: Learner, log: Log, display: Display) -> None:
        at, stage, bad_steps = self._position, learner.stage, 0
        span = (1 - at.stage_first_used) * stage.share / sum(each.share for each in self._stages[at.stage :])
        log.section = stage.name
        self._clock.lap(at.step)
        while at.reviewed < 1 and not self._out_of_patience(stage):
            losses = learner.learn(at.step - at.stage_first_step, self._progress(span))
            bad_steps = 0 if losses else bad_steps + 1
            if bad_steps == _MOST_BAD_STEPS:
                raise self._diverged()
            log.step = at.step = at.step + 1
            at.used = self._agreed(self._clock.used(at.step))
            if losses and at.step % _LOG_STEPS == 0:
                log.scalars(losses)
            progress = self._progress(span)
            if int(progress * stage.reviews) > int(at.reviewed * stage.reviews):
                self._review(learner, log, progress)
            if losses and self._clock.seconds >= self._next_save_seconds:
                self._save(learner)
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

    def _review(self, learner: Learner, log: Log, progress: float) -> None:
        at, score = self._position, None
        if self._fabric.is_global_zero:
            best = min((each for each in at.scores if each is not None), default=math.inf)
            score = learner.review(log, progress, best)
        score = self._agreed(score)
        if score is not None:
            if not math.isfinite(score):
                raise self._diverged()
            log.scalars({"held_out": score})
        at.scores.append(score)
        at.reviewed = progress

    def _out_of_patience(self, stage: Stage) -> bool:
        scores = [score for score in self._position.scores if score is not None]
        return bool(stage.patience and scores and min(scores) not in scores[-stage.patience :])

    def _save(self, learner: Learner | None) -> None:
        began = self._position.seconds = self._clock.seconds
        if self._fabric.is_global_zero:
            weights = {f"weights/{name}": tensor for name, tensor in tensors_of(self._modules).items()}
            if not all(tensor.isfinite().all() for tensor in weights.values()):
                raise self._diverged()
            Checkpoint(self._identity, self._position, weights | (learner.state() if learner else {})).save(self._path)
        now = self._clock.seconds
        self._next_save_seconds = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    @contextlib.contextmanager
    def _restoring(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, RuntimeError, ValueError) as error:
            raise InputError(f"{self._path} does not fit this model: add --restart to begin again") from error

    def _agreed(self, value: Any) -> Any:
        """The first process's value."""
        return self._fabric.broadcast(value) if self._fabric.world_size > 1 else value

    def _diverged(self) -> ParrotletError:
        kept = f" The last good checkpoint is {self._path}." if self._path.exists() else ""
        return ParrotletError(
            f"at step {self._position.step} the loss has run away, or is no longer a number: add --restart, with a "
            f"lower learning_rate in a --config file or with --precision 32.{kept}"
        )
