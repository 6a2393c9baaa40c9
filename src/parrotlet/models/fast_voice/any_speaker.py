"""The vocoder for any speaker and its discriminator, which ship with the package so that training works offline.

They learned from mixtures of 31 voices, with rooms, noise and the colour of microphones added. Every install carries
them and few use them, so their matrices are kept in bytes, with a scale for each row, and compressed.
recipes/voices/bundle.py writes them.
"""

import json
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.storage import Model
from parrotlet.voices.catalogue import BUNDLED

VOCODER_PATH, DISCRIMINATOR_PATH = BUNDLED / "any-speaker-vocoder.npz", BUNDLED / "any-speaker-critic.npz"
Kind = TypeVar("Kind", bound=Model)


def any_speaker_vocoder() -> Vocoder:
    return _unpack(Vocoder, VOCODER_PATH)


def any_speaker_discriminator() -> Discriminators:
    return _unpack(Discriminators, DISCRIMINATOR_PATH)


def _unpack(kind: type[Kind], path: Path) -> Kind:
    with np.load(path) as arrays:
        model = kind.outline(json.loads(arrays["config"].item()), path)
        weights = {name: arrays[name] * arrays.get(f"{name}/scale", 1) for name in model.state_dict()}
    return model.fill({name: torch.from_numpy(array) for name, array in weights.items()})
