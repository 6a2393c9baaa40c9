"""What `parrotlet train` needs to know of a kind of voice."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from parrotlet.corpus.clip import Clip
from parrotlet.training.budget import Budget
from parrotlet.training.examples import Arrays, Examples
from parrotlet.training.stage import Stage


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

    def stages(self, examples: Examples) -> Sequence[Stage]:
        """With PyTorch's generator seeded, and alike in every process."""

    def write(self, path: Path, examples: Examples, credits: Credits) -> None:
        """The voice file, once the stages have run."""
