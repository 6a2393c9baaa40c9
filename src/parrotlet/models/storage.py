"""A model that knows its constructor's arguments, and so can be saved as one safetensors file and built again."""

import inspect
import json
import operator
import reprlib
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn

from parrotlet.errors import InputError
from parrotlet.files import PathLike, replacing

FORMAT_VERSION = 1
MIN_INT8_WEIGHTS = 1024  # a smaller matrix would save little, and is often an output layer
_SCALE = "/scale"

# Arguments that come from a file are held to these bounds before anything is built.
Size = Annotated[int, msgspec.Meta(ge=1, le=65536)]
Count = Annotated[int, msgspec.Meta(ge=0, le=65536)]
Depth = Annotated[int, msgspec.Meta(ge=1, le=128)]
Factors = Annotated[Sequence[Depth], msgspec.Meta(max_length=8)]
"""Scales, kernel sizes or dilations."""
Rate = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e6)]


def checked(value: object, kind: Any, name: str, source: object) -> Any:
    """A setting from a file, as the type that it must have."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {name} cannot be {reprlib.repr(value)}: {error}") from error


class Model(nn.Module):
    """A module whose constructor takes plain, annotated values. `config` holds them, defaults included."""

    config: dict[str, Any]
    stored_types: ClassVar[Mapping[str, Any]] = {}
    """For arguments that `config` holds as another type than the annotated one."""
    display_name: ClassVar[str] = ""
    """In messages, if not that of the class."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model = super().__new__(cls)
        call = inspect.signature(cls.__init__).bind_partial(model, *args, **kwargs)
        call.apply_defaults()
        model.config = {name: call.arguments[name] for name in cls.argument_names() if name in call.arguments}
        return model

    @classmethod
    def argument_names(cls) -> list[str]:
        _, *parameters = inspect.signature(cls.__init__).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]

    @classmethod
    def outline(cls, config: Mapping[str, Any], source: object) -> Self:
        """The model that a file describes, with shapes but no memory until `fill` gives it weights."""
        kinds = {**typing.get_type_hints(cls.__init__, include_extras=True), **cls.stored_types}
        arguments = {name: checked(value, kinds.get(name, Any), name, source) for name, value in config.items()}
        try:
            inspect.signature(cls.__init__).bind(None, **arguments)
        except TypeError as error:
            raise InputError(f"{source} does not describe a {cls.__name__}: {error}") from error
        try:
            with torch.device("meta"):
                return cls(**arguments)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error

    def fill(self, weights: Mapping[str, Tensor]) -> Self:
        """Take these very tensors as the weights, and switch to evaluation."""
        self.load_state_dict(weights, assign=True)
        return self.eval()

    @classmethod
    def stored_name(cls) -> str:
        """What files call this architecture."""
        return cls.__name__

    def to_bytes(self, *, half: bool = False, int8: bool = False, more: Mapping[str, str] = {}) -> bytes:
        """With `half`, matrices are in float16. Vectors never are: a running variance can be out of its range.

        With `int8`, the larger matrices are bytes with a scale for each row. `more` is added to the file's metadata.
        """
        config = json.dumps(self.config, default=operator.methodcaller("tolist"))  # NumPy's numbers and arrays
        metadata = {"format_version": str(FORMAT_VERSION), "architecture": self.stored_name(), "config": config}
        weights = {
            name: (tensor.half() if half and tensor.ndim > 1 else tensor).contiguous()
            for name, tensor in self.state_dict().items()
        }
        for name, tensor in self.state_dict().items() if int8 else ():
            if tensor.ndim > 1 and tensor.numel() >= max(MIN_INT8_WEIGHTS, 8 * len(tensor)):
                scale = tensor.float().abs().amax(tuple(range(1, tensor.ndim)), keepdim=True).clamp(min=1e-20) / 127
                weights[name], weights[name + _SCALE] = (tensor / scale).round().to(torch.int8).contiguous(), scale
        return safetensors.torch.save(weights, {**more, **metadata})

    def save(self, path: PathLike) -> None:
        """Write one safetensors file, with the weights and the constructor's arguments."""
        with replacing(path) as file:
            file.write(self.to_bytes())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The model that `save` wrote, in float32 on the CPU and in evaluation mode."""
        try:
            return cls.from_bytes(Path(path).read_bytes(), path)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    @classmethod
    def from_bytes(cls, data: bytes, path: object = "the data") -> Self:
        try:
            weights = {name: tensor.float() for name, tensor in safetensors.torch.load(data).items()}
            for name in [name for name in weights if name.endswith(_SCALE)]:
                weights[name.removesuffix(_SCALE)] *= weights.pop(name)
            metadata = metadata_of(data)
            config = msgspec.json.decode(metadata.get("config", "{}"), type=dict[str, Any])
        except (safetensors.SafetensorError, KeyError, RuntimeError, ValueError) as error:
            raise InputError(f"{path} is damaged or is not a safetensors file: {error}") from error
        if "architecture" not in metadata:
            raise InputError(f"{path} holds weights but no config: it was not written by a model's `save`")
        if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
            raise InputError(f"{path} has format version {version!r}, not {FORMAT_VERSION}: update parrotlet")
        if metadata["architecture"] != cls.stored_name():
            raise InputError(f"{path} holds a {metadata['architecture']!r}, not a {cls.__name__}")
        model = cls.outline(config, path)
        check_weights(weights, {name: tensor.shape for name, tensor in model.state_dict().items()}, path)
        return model.fill(weights)


def metadata_of(data: bytes) -> dict[str, str]:
    """safetensors gives it only for a file on disk. The header is JSON, after its length."""
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__") or {}


def check_weights(weights: Mapping[str, Tensor], shapes: Mapping[str, tuple[int, ...]], source: object) -> None:
    """Refuse anything but exactly the wanted weights, so that no model runs on partly random ones."""

    def some(names: list[str]) -> str:
        return repr(names[0]) + (f" and {len(names) - 1} more" if names[1:] else "")

    if missing := [name for name in shapes if name not in weights]:
        raise InputError(f"{source} lacks the parameter {some(missing)}, which the config calls for")
    if spare := [name for name in weights if name not in shapes]:
        raise InputError(f"{source} has the parameter {some(spare)}, for which the config has no place")
    for name, tensor in weights.items():
        if tensor.shape != shapes[name]:
            found, wanted = tuple(tensor.shape), tuple(shapes[name])
            raise InputError(f"{source}: {name} has the shape {found}, but the config calls for {wanted}")
        if not tensor.isfinite().all():
            raise InputError(f"{source}: {name} holds numbers that are not finite")
        if name.endswith(("_variance", "running_var")) and (tensor < 0).any():
            raise InputError(f"{source}: {name} holds a negative variance")
