"""What `parrotlet train` needs to know of a model: a recipe, and its stages."""

import abc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from parrotlet.corpus.segmentation import Clip
from parrotlet.training.budget import Budget
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.log import Log


class Stage(nn.Module, abc.ABC):
    """One objective, and the modules that it concerns. Stages run in turn, and may share modules.

    All that changes in training must be a parameter or a buffer, or follow from `step` and `progress`: that is what
    makes a resumed run equal an unbroken one. PyTorch's own generator is seeded afresh for each call.
    """

    name: str
    share: float = 1.0
    """Its part of the budget, relative to the other stages."""
    most_steps: int | None = None
    """It runs its whole course within so many, however much of the budget it could have."""
    pieces: int = 1
    """A batch is worked in at least this many pieces, which saves memory. Processes share them out."""
    max_gradient_norm: float = 1.0
    """For each optimiser's parameters."""
    averaging: float = 0.0
    """The decay of a running average of the weights, which is what gets validated and kept."""
    warm_up_steps: int = 30
    falling_share: float = 1.0
    """The learning rate falls to zero over this last share of the stage."""
    validations: int = 10
    patience: int | None = None
    """The stage ends early after this many validations without a better score."""

    @abc.abstractmethod
    def optimizers(self) -> Sequence[torch.optim.Optimizer]:
        """At their highest learning rates. Parameters that none of them holds are frozen."""

    @abc.abstractmethod
    def batch(self, step: int) -> Sequence[int]:
        """Which examples this step of the stage learns from, on all processes together."""

    @abc.abstractmethod
    def forward(self, items: Sequence[int], progress: float) -> Mapping[str, Tensor]:
        """The `loss` to minimise on a piece of a batch, and other numbers to log. `progress` runs from 0 to 1."""

    @abc.abstractmethod
    def validate(self, log: Log, progress: float) -> float | None:
        """A score on held-out examples, lower being better. The stage ends on its best weights, or with None its last.

        It runs in the first process only, in evaluation mode and without gradients. An infinite score stops the run.
        """

    def rate(self, progress: float) -> float:
        """The share of the highest learning rate to use."""
        return min((1 - progress) / self.falling_share, 1)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Request(NamedTuple):
    """What the user asked for, and what is known of the corpus before it is heard."""

    model: str
    preset: str | None
    config: Path | None
    """A TOML file whose keys override the preset's."""
    base: str | None
    """What to start from: a voice's name or file, or whatever else the recipe can load."""
    vocoder: str | None
    budget: Budget
    on_gpu: bool
    seed: int
    language: str
    speakers: list[str]
    """Empty for a corpus of one speaker."""
    nearest_voice: str
    """The bundled voice that sounds most like the corpus."""


class Credits(NamedTuple):
    name: str
    licence: str | None
    provenance: str
    """Of the recordings. The recipe adds what it started from."""


class Recipe(Protocol):
    """Made by its module's `open_recipe(request)`, which refuses bad settings before any time is spent."""

    least_minutes: float
    """Of usable speech."""
    most_minutes: float | None
    """More than this could not be put to use within the budget."""
    export_seconds: float
    """What `write` takes on the machine of the benchmarks."""

    @property
    def identity(self) -> Mapping[str, Any]:
        """Flat, as JSON holds it: each setting that a resumed run must share."""

    @property
    def feature_keys(self) -> Sequence[str]:
        """Those of `identity` that `example` depends on. A change of any other keeps the cached features."""

    def example(self, clip: Clip) -> Arrays:
        """The features to cache. Several threads call it at once."""

    def stages(self, dataset: Dataset) -> Sequence[Stage]:
        """With PyTorch's generator seeded, and alike in every process."""

    def write(self, path: Path, dataset: Dataset, credits: Credits) -> None:
        """The voice file, once the stages have run."""
