"""Reads a pickle of arrays without running any of it.

The file gets none of the functions that it names, not even NumPy's, which trust the state that they are handed. It
gets stand-ins that only note their arguments, and arrays are made from those notes afterwards.
"""

import collections
import io
import pickle
import pickletools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parrotlet.errors import InputError

_MAX_OPERATIONS = 1_000_000  # an array takes about 25


class _Note:
    """What the file would have built a NumPy object from."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class PickledArray(_Note):
    def to_numpy(self) -> NDArray[Any]:
        """Raises `ValueError` unless the notes describe plain numbers."""
        match self.state:
            case (
                1,
                tuple(shape),
                _Note(arguments=(str(code), *_), state=(_, "<" | ">" | "|" | "=" as byte_order, *_)),
                bool(fortran),
                bytes(data),
            ) if re.fullmatch("f[248]|[iu][1248]|b1", code) and all(type(size) is int for size in shape):
                return np.frombuffer(data, byte_order + code).reshape(shape, order="F" if fortran else "C")
        raise ValueError("it is not an array of numbers")


def _encode(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise pickle.UnpicklingError("it asks for another codec than Latin-1")
    return str.encode(text, "latin1")


def _static_tensor(expression: str, names: dict[str, Any]) -> Any:
    """Paddle writes a static graph's tensor as `eval("data", {"data": array})`."""
    if expression != "data" or list(names) != ["data"]:
        raise pickle.UnpicklingError("it asks to run code through builtins.eval")
    return names["data"]


_STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.core.multiarray._reconstruct": PickledArray,
    "numpy.core.multiarray.scalar": _Note,
    "numpy.ndarray": _Note,
    "numpy.dtype": _Note,
    "_codecs.encode": _encode,
    "collections.OrderedDict": collections.OrderedDict,
    "builtins.tuple": tuple,
    "builtins.eval": _static_tensor,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str, /) -> Any:
        spelled = f"{module}.{name}".replace("numpy._core.", "numpy.core.").replace("__builtin__.", "builtins.")
        if spelled not in _STAND_INS:
            raise pickle.UnpicklingError(f"it names {spelled[:80]!r}, and only arrays are admitted")
        # A new function each time, because a pickle can set attributes on what it is given.
        return lambda *arguments: _STAND_INS[spelled](*arguments)


def unpickle(data: bytes, source: object) -> Any:
    """Plain containers, with a `PickledArray` for each array."""
    try:
        # The unpickler reserves whatever memory a length or a memo index asks for, so check those first.
        for count, (operation, argument, _) in enumerate(pickletools.genops(data)):
            if count > _MAX_OPERATIONS or (operation.name.endswith("PUT") and int(argument or 0) > _MAX_OPERATIONS):
                raise pickle.UnpicklingError(f"it holds more than {_MAX_OPERATIONS:,} objects")
            if operation.name == "FRAME" and int(argument or 0) > len(data):
                raise ValueError("a frame runs past the end")
        return _Unpickler(io.BytesIO(data), encoding="latin1").load()
    except pickle.UnpicklingError as error:
        raise InputError(f"{source} is refused: {' '.join(str(error).split())}") from error
    except Exception as error:  # pickle documents no limit on what bad data may raise
        raise InputError(f"{source} is truncated, damaged or not a Paddle checkpoint: {str(error)[:80]!r}") from error
