"""A recipe's settings: a preset, with the user's own TOML file over it."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from parrotlet.errors import InputError
from parrotlet.files import read_text

PRESETS = Path(__file__).with_name("presets")
"""Holds MODEL.PRESET.toml. A preset gives every key that its model has."""

Settings = TypeVar("Settings")


def read_settings(
    kind: type[Settings], model: str, preset: str, config: Path | None, encoding: str | None = None
) -> Settings:
    names = sorted(path.suffixes[0][1:] for path in PRESETS.glob(f"{model}.*.toml"))
    if preset not in names:
        raise InputError(f"the model {model} has no preset {preset!r}: choose from {', '.join(names)}")
    values = read_toml(PRESETS / f"{model}.{preset}.toml")
    if config:
        values = _overridden(values, read_toml(config, encoding), f"{config}: ")
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{config}: {str(error).replace('$.', '')}") from error


def flattened(settings: object) -> dict[str, Any]:
    """As `table.key`, with the types of JSON."""
    return _flattened(msgspec.json.decode(msgspec.json.encode(settings)))


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        inner = _flattened(value) if isinstance(value, dict) else {"": value}
        flat |= {f"{key}.{name}".rstrip("."): each for name, each in inner.items()}
    return flat


def read_toml(path: Path, encoding: str | None = None) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, encoding))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from error


def _overridden(values: Mapping[str, Any], changes: Mapping[str, Any], place: str) -> dict[str, Any]:
    merged = dict(values)
    for key, change in changes.items():
        if key not in values:
            known = list(_flattened(values))
            near = [name for name in known if name.endswith(f".{key}")] or difflib.get_close_matches(key, known, 3)
            advice = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(values)}"
            raise InputError(f"{place}{key} is not a setting: {advice}")
        if isinstance(values[key], dict) and isinstance(change, dict):
            merged[key] = _overridden(values[key], change, f"{place}{key}.")
        else:
            merged[key] = change.lower() if isinstance(change, str) else change
    return merged
