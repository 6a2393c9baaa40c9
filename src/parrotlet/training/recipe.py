"""What `parrotlet train` needs to know of a model: a recipe, and its stages."""

import abc
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from parrotlet.corpus.segmentation import Clip
from parrotlet.errors import InputError
from parrotlet.training.budget import Budget
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.log import Log
from parrotlet.training.settings import Settings, read_settings

RECIPES = {
    "fast": "parrotlet.training.fast_voice.recipe:FineTuning",
    "tacotron2": "parrotlet.training.attention.tacotron2:Tacotron2Recipe",
    "transformer_tts": "parrotlet.training.attention.transformer_tts:TransformerRecipe",
    "waveflow": "parrotlet.training.waveflow.recipe:WaveFlowRecipe",
}
"""What each `--model` stands for. A user's own is given in the same form."""


class Stage(nn.Module, abc.ABC):
    """One objective, and the modules that it concerns. Stages run in turn, and may share modules.

    All that changes in training must be a parameter or a buffer, or follow from `step` and `progress`: that is what
    makes a resumed run equal an unbroken one. PyTorch's own generator is seeded afresh for each call.
    """

    name: str = "main"
    """In logs and checkpoints. No two stages of a recipe may have the same."""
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
    """The learning rate falls in a straight line over this last share of the stage."""
    last_rate: float = 0.0
    """The share of the highest learning rate at which it ends."""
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
        return self.last_rate + (1 - self.last_rate) * min((1 - progress) / self.falling_share, 1)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Request(NamedTuple):
    """What the user asked for, and what is known of the corpus before it is decoded."""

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
    encoding: str | None = None
    """Of `config`."""
    compact: bool = False
    """Whether to store the voice's matrices as int8, where the recipe can."""

    def settings(self, kind: type[Settings], gpu_preset: str = "paper") -> Settings:
        """Of one of parrotlet's own models: its preset, with `config` over it."""
        preset = self.preset or (gpu_preset if self.on_gpu else "small")
        return read_settings(kind, self.model, preset, self.config, self.encoding)


class Credits(NamedTuple):
    name: str
    licence: str | None
    provenance: str
    """Of the recordings. The recipe adds what it started from."""


class Recipe(abc.ABC):
    """How one kind of model is trained. Its constructor refuses bad settings, before any time is spent."""

    default_minutes: float = 120
    """The budget if the user gives none."""
    least_minutes: float = 0.25
    """Of usable speech."""
    most_minutes: float | None = None
    """More speech than this could not be put to use within the budget."""
    export_seconds: float = 15.0
    """What `write` takes on the machine of the benchmarks."""
    identity: Mapping[str, Any] = {}
    """Flat, as JSON holds it: each setting that a resumed run must share."""
    feature_keys: Sequence[str] = ()
    """Those of `identity` that `example` depends on. A change of any other keeps the cached features."""

    def __init__(self, request: Request) -> None:
        self.request = request

    @abc.abstractmethod
    def example(self, clip: Clip) -> Arrays:
        """The features to cache, as NumPy arrays by name. Several threads call it at once."""

    @abc.abstractmethod
    def stages(self, dataset: Dataset) -> Sequence[Stage]:
        """Called with PyTorch's generator seeded, and alike in every process."""

    @abc.abstractmethod
    def write(self, path: Path, dataset: Dataset, credits: Credits) -> None:
        """The voice file, once the stages have run. Their modules are on the CPU, with their best weights."""


def recipe_named(model: str) -> type[Recipe]:
    """One of `RECIPES`, or `package.module:Class`, which may also be in the working directory."""
    if model not in RECIPES:
        if ":" not in model:
            raise InputError(f"unknown model {model!r}: choose from {', '.join(RECIPES)}, or give package.module:Class")
        sys.path.append(str(Path.cwd()))
    try:
        recipe = pkgutil.resolve_name(RECIPES.get(model, model))
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        if model in RECIPES:
            raise
        raise InputError(f"cannot import the recipe {model}: {error}") from error
    if not (isinstance(recipe, type) and issubclass(recipe, Recipe)):
        raise InputError(f"{model} is not a subclass of parrotlet.training.Recipe")
    if lacking := ", ".join(sorted(recipe.__abstractmethods__)):
        raise InputError(f"{model} lacks these methods of a recipe: {lacking}")
    return recipe


def weighted_sum(losses: Mapping[str, Tensor], weights: Mapping[str, float]) -> dict[str, Tensor]:
    """What a stage's `forward` returns: the `loss`, and its terms."""
    return {"loss": torch.stack([weight * losses[name] for name, weight in weights.items()]).sum(), **losses}
