"""The state of a run, as one safetensors file. docs/training.md gives the format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import safetensors.torch
from torch import Tensor

from parrotlet.errors import InputError
from parrotlet.files import replacing
from parrotlet.models.storage import metadata_of

FORMAT_VERSION = 1


class Position(msgspec.Struct):
    """How far a run has come."""

    step: int = 0
    used: float = 0.0
    """The share of the budget."""
    seconds: float = 0.0
    finished: bool = False
    stage: int = 0
    stage_first_step: int = 0
    stage_first_used: float = 0.0
    scores: list[float | None] = []
    """Of this stage's validations."""
    validated: float = msgspec.field(default=0.0, name="reviewed")
    """This stage's progress at the last of them."""


class Checkpoint(NamedTuple):
    identity: dict[str, Any]
    """The corpus and the settings, which must be the same for the run to go on."""
    position: Position
    tensors: Mapping[str, Tensor]

    def save(self, path: Path) -> None:
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "identity": json.dumps(self.identity),
            "position": msgspec.json.encode(self.position).decode(),
        }
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in self.tensors.items()}
        with replacing(path, durable=True) as file:
            file.write(safetensors.torch.save(tensors, metadata))

    @classmethod
    def load(cls, path: Path) -> Self:
        data = path.read_bytes()
        try:
            tensors, metadata = safetensors.torch.load(data), metadata_of(data)
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer parrotlet: upgrade to go on with it")
            identity = msgspec.json.decode(metadata["identity"], type=dict[str, Any])
            return cls(identity, msgspec.json.decode(metadata["position"], type=Position), tensors)
        except InputError:
            raise
        except (safetensors.SafetensorError, KeyError, RuntimeError, ValueError) as error:
            raise InputError(f"{path} is damaged or is not a checkpoint: add --restart to begin again") from error
