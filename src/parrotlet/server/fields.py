"""Typed values out of a client's JSON. A null counts as absent, and unknown fields are left alone."""

import json
import reprlib
from collections.abc import Sequence
from typing import Any, TypeVar

from parrotlet.server.errors import RefusalError

Fields = dict[str, Any]
_Value = TypeVar("_Value")
_KINDS = {str: "a string", float: "a number", int: "a whole number", bool: "true or false", dict: "an object"}


def fields_of(message: str | bytes | bytearray) -> Fields:
    try:
        fields = json.loads(message)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"this is not valid JSON: {error}", "invalid_json") from None
    if not isinstance(fields, dict):
        raise RefusalError("the JSON must be an object", "invalid_json")
    return fields


def optional(fields: Fields, name: str, kind: type[_Value]) -> _Value | None:
    value = fields.get(name)
    if kind is float and type(value) is int and abs(value) < 1 << 53:
        value = float(value)
    if value is not None and type(value) is not kind:
        raise RefusalError(f"{name} must be {_KINDS[kind]}, not {reprlib.repr(value)}", "invalid_type", name)
    return value


def required(fields: Fields, name: str, kind: type[_Value]) -> _Value:
    if (value := optional(fields, name, kind)) is None:
        raise RefusalError(f"{name} is missing", "missing_required_parameter", name)
    return value


def choice(fields: Fields, name: str, choices: Sequence[str]) -> str:
    """The first is the default."""
    value = (optional(fields, name, str) or choices[0]).lower()
    if value not in choices:
        raise RefusalError(f"{name} cannot be {reprlib.repr(value)}: choose from {', '.join(choices)}", param=name)
    return value
