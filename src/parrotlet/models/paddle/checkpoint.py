"""The parameters in a checkpoint of Paddle or of HiFi-GAN's authors, and how they become a model's."""

import dataclasses
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.paddle.sources import File, as_file, folder_of, is_pytorch, read_bytes
from parrotlet.models.paddle.unpickler import PickledArray, unpickle
from parrotlet.models.paddle.unsupported import refuse_other_architectures
from parrotlet.models.storage import Model, check_weights

SUFFIXES = (".pdparams", ".pdz")

_MAGNITUDE, _DIRECTION = "parametrizations.weight.original0", "parametrizations.weight.original1"
_STATISTICS = {"running_mean": "_mean", "running_var": "_variance"}
_MIN_NORM = 1e-12

M = TypeVar("M", bound=Model)


@dataclasses.dataclass(frozen=True)
class Checkpoint:
    file: File
    parameters: Mapping[str, Tensor]
    """In float32, under Paddle's names and in its layouts, with weight normalisation multiplied out."""

    @classmethod
    def of(cls, source: "CheckpointSource") -> "Checkpoint":
        """As in Parakeet, the path of a `.pdparams` or `.pdz` file may leave out the suffix."""
        if isinstance(source, Checkpoint):
            return source
        file = as_file(source)
        if file.name and not file.is_file():
            file = next((f for suffix in SUFFIXES if (f := folder_of(file) / (file.name + suffix)).is_file()), file)
        data = read_bytes(file)
        parameters = _hifigan_parameters(data, file) if is_pytorch(file) else _parameters(unpickle(data, file), file)
        return cls(file, _without_weight_norm(parameters, file))

    def size(self, name: str, axis: int = 0) -> int | None:
        """The length of one axis of a parameter, or None if there is no such thing."""
        shape = self.parameters[name].shape if name in self.parameters else ()
        return shape[axis] if axis < len(shape) else None

    def renamed(self, renames: Mapping[str, str | None]) -> Self:
        """With each pattern replaced in the names, or the parameters that match it dropped for None."""
        parameters: dict[str, Tensor] = {}
        for name, tensor in self.parameters.items():
            if any(new is None and re.search(pattern, name) for pattern, new in renames.items()):
                continue
            merged = _substitute(name, {pattern: new for pattern, new in renames.items() if new is not None})
            if merged in parameters and not torch.equal(parameters[merged], tensor):
                raise InputError(f"{self.file}: the two copies of {merged} differ")
            parameters[merged] = tensor
        return dataclasses.replace(self, parameters=parameters)

    def load(self, model: M, paddle_names: Mapping[str, str]) -> M:
        """Fill an outlined model. `paddle_names` holds the substitutions that turn its names into Paddle's."""
        slots = {}
        for name, outline in model.state_dict().items():
            if not name.endswith(_MAGNITUDE):
                plain_name = name.replace(_DIRECTION, "weight")
                layer = model.get_submodule(plain_name.rpartition(".")[0])
                slots[_substitute(plain_name, {**paddle_names, **_STATISTICS})] = _Slot(name, layer, outline.shape)
        shapes = {name: slot.shape_in_paddle(self.parameters.get(name)) for name, slot in slots.items()}
        check_weights(self.parameters, shapes, self.file)
        return model.fill(dict(pair for name, slot in slots.items() for pair in slot.take(self.parameters[name])))


class _Slot(NamedTuple):
    """The place of one parameter in a PyTorch model."""

    name: str
    layer: nn.Module
    shape: tuple[int, ...]

    def shape_in_paddle(self, found: Tensor | None) -> tuple[int, ...]:
        if isinstance(self.layer, nn.Linear):
            return self.shape[::-1]
        match self.shape, None if found is None else found.ndim:
            case (outputs, inputs, 1, size), 3:  # a convolution along time, which runs here on an image of one row
                return outputs, inputs, size
            case (1,), 0:
                return ()
        return self.shape

    def take(self, found: Tensor) -> Iterator[tuple[str, Tensor]]:
        weight = found.t() if isinstance(self.layer, nn.Linear) else found.reshape(self.shape)
        weight = weight.clone(memory_format=torch.contiguous_format)
        if isinstance(self.layer, nn.Embedding) and self.layer.padding_idx is not None:
            weight[self.layer.padding_idx] = 0  # Paddle gives zeros for this id, whatever the row holds
        if self.name.endswith(_DIRECTION):
            magnitude = _row_norms(weight)
            weight.masked_fill_(magnitude < _MIN_NORM, 1)  # PyTorch would divide a dead channel by zero
            yield self.name.replace(_DIRECTION, _MAGNITUDE), magnitude
        yield self.name, weight


CheckpointSource = PathLike | File | Checkpoint


def step_of(name: str) -> int | None:
    """The training step, which only a checkpoint's name tells."""
    found = re.search(r"(?:-|_iter_|^g_)([0-9]+)(?:\.\w+)?$", name)
    return int(found[1]) if found else None


def _substitute(name: str, substitutions: Mapping[str, str]) -> str:
    for pattern, replacement in substitutions.items():
        name = re.sub(pattern, replacement, name)
    return name


def _row_norms(weight: Tensor) -> Tensor:
    return torch.linalg.vector_norm(weight, dim=tuple(range(1, weight.ndim)), keepdim=True)


def _parameters(content: Any, file: File) -> dict[str, Tensor]:
    if isinstance(content, dict):
        content = content.get("main_params", content.get("generator_params", content))
    if not isinstance(content, dict) or not all(isinstance(name, str) and name.isprintable() for name in content):
        raise InputError(f"{file} holds no table of parameters")
    refuse_other_architectures(content, file)
    content = {name: value for name, value in content.items() if name != "StructuredToParameterName@@"}
    split = content.pop("UnpackBigParamInfor@@", {})
    arrays = {name: _array(name, value, file) for name, value in content.items()}
    try:
        for name, pieces in split.items():
            flat = np.concatenate([arrays.pop(piece) for piece in pieces["slices"]])
            arrays[str(name)] = flat.reshape(pieces["OriginShape"])
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file}: the pieces of a split parameter do not fit together") from error
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _hifigan_parameters(data: bytes, file: File) -> dict[str, Tensor]:
    try:
        content = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except Exception as error:  # PyTorch's own message advises running the file's code
        raise InputError(
            f"{file} is truncated or damaged, or holds more than tensors; its code is never run"
        ) from error
    content = content.get("generator", content) if isinstance(content, dict) else None
    if not isinstance(content, dict) or "conv_pre.bias" not in content:
        raise InputError(
            f"{file} is a PyTorch checkpoint, and the only such that can be read is a HiFi-GAN's generator"
        )
    parameters = {}
    for key, tensor in content.items():
        name = str(key).replace(_MAGNITUDE, "weight_g").replace(_DIRECTION, "weight_v")
        is_plain = isinstance(tensor, Tensor) and tensor.layout == torch.strided and tensor.is_cpu
        if not is_plain or not tensor.is_floating_point() or tensor.numel() > len(data):
            raise InputError(f"{file}: {name!r} is not an array of floating-point numbers")
        parameters[name] = (tensor.flatten() if name.endswith("_g") else tensor).detach().float()
    return parameters


def _array(name: str, value: Any, file: File) -> NDArray[np.float32]:
    match value:
        case (PickledArray() as pickled) | (str(), PickledArray() as pickled):
            try:
                array = pickled.to_numpy()
            except ValueError as error:
                raise InputError(f"{file}: {name} is damaged: {error}") from error
            if array.dtype.kind != "f":
                raise InputError(f"{file}: {name} holds {array.dtype} numbers, not floating-point ones")
            with np.errstate(over="ignore", invalid="ignore"):  # what is not finite is refused later, by name
                return array.astype(np.float32)
    raise InputError(f"{file}: {name} is not an array, so this is not a model's checkpoint")


def _without_weight_norm(parameters: dict[str, Tensor], file: File) -> dict[str, Tensor]:
    for name in sorted({name[:-2] for name in parameters if name.endswith((".weight_g", ".weight_v"))}):
        try:
            magnitude, direction = parameters.pop(f"{name}_g"), parameters.pop(f"{name}_v")
        except KeyError as error:
            raise InputError(f"{file} lacks the parameter {error}") from error
        if direction.ndim < 2 or magnitude.shape != direction.shape[:1]:
            shapes = f"{tuple(magnitude.shape)} and {tuple(direction.shape)}"
            raise InputError(f"{file}: the shapes of {name}_g and {name}_v, {shapes}, do not fit together")
        norms = _row_norms(direction).clamp(min=_MIN_NORM)
        parameters[name] = direction * (magnitude.view_as(norms) / norms)
    return parameters
