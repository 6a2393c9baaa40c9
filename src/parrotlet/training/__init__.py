"""One training loop, and a recipe for each model.

These names are all that a user's own model needs, for `parrotlet train --model package.module:Recipe`.
"""

from parrotlet.corpus.features import mel_of
from parrotlet.corpus.segmentation import Clip
from parrotlet.models.storage import Model
from parrotlet.training.dataset import Dataset
from parrotlet.training.export import write_vocoder
from parrotlet.training.fast_voice.losses import spectral_losses
from parrotlet.training.log import Log
from parrotlet.training.recipe import Credits, Recipe, Request, Stage

__all__ = [
    "Clip",
    "Credits",
    "Dataset",
    "Log",
    "Model",
    "Recipe",
    "Request",
    "Stage",
    "mel_of",
    "spectral_losses",
    "write_vocoder",
]
