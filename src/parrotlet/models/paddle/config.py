"""Parakeet's `config.yaml`, PaddleSpeech's `default.yaml`, and the `config.json` of HiFi-GAN's authors."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
import yaml

from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.paddle.sources import File, as_file, read_small_text
from parrotlet.models.storage import checked

SampleRate = Annotated[int, msgspec.Meta(ge=4000, le=192_000)]
Hertz = Annotated[float, msgspec.Meta(ge=0, le=96_000)]

# The recipes changed their spelling from one release to the next.
_SPELLINGS = {"d_mels": "n_mels", "d_mel": "n_mels", "f_min": "fmin", "f_max": "fmax"}


@dataclasses.dataclass(frozen=True)
class Config:
    """A config, or one section of it."""

    source: str
    settings: Mapping[str, Any]

    @classmethod
    def of(cls, source: "ConfigSource") -> "Config":
        """From a path or a mapping, such as a yacs node. None stands for a config that sets nothing."""
        if isinstance(source, Config):
            return source
        if source is None or isinstance(source, Mapping):
            return cls._tidy("the config", source or {})
        file = as_file(source)
        text, is_json = read_small_text(file), file.name.lower().endswith(".json")
        try:
            settings = json.loads(text) if is_json else yaml.safe_load(text)
        except Exception as error:  # PyYAML lets the errors of int(), date() and the like through
            mark = getattr(error, "problem_mark", None)
            line = mark.line + 1 if mark else getattr(error, "lineno", None)
            where = f" (line {line})" if line else ""
            raise InputError(f"{file} is not valid {'JSON' if is_json else 'YAML'}{where}") from error
        return cls._tidy(str(file), settings)

    @classmethod
    def of_parakeet(cls, source: "ConfigSource") -> "Config":
        """For a model of Parakeet 0.3, whose every setting has a default: any other config would seem to be empty."""
        config = cls.of(source)
        if config.settings.keys() & {"fs", "n_shift"}:
            raise InputError(
                f"{config.source} is a config of Parakeet 0.4 or PaddleSpeech, whose models of this name have another "
                "architecture: only those of Parakeet 0.3 are supported"
            )
        if config.settings and not config.settings.keys() & {"data", "model", "training"}:
            raise InputError(f"{config.source} has none of the sections of a Parakeet config: data, model, training")
        return config

    @classmethod
    def _tidy(cls, source: str, settings: object, what: str = "it") -> "Config":
        if not isinstance(settings, Mapping):
            raise InputError(f"{source}: {what} should hold settings, each as `name: value`")
        # Parakeet printed its configs instead of dumping them, so that None became a word.
        tidy = {_SPELLINGS.get(key, str(key)): None if value == "None" else value for key, value in settings.items()}
        return cls(source, tidy)

    def section(self, name: str) -> "Config":
        settings = self.settings.get(name)
        return self._tidy(self.source, {} if settings is None else settings, f"the section {name!r}")

    def get(self, name: str, kind: Any, default: Any = None) -> Any:
        value = self.settings.get(name)
        return default if value is None else checked(value, kind, name, self.source)

    def need(self, name: str, kind: Any) -> Any:
        if (value := self.get(name, kind)) is None:
            raise InputError(f"{self.source} lacks the setting {name}")
        return value

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of the named settings that are present. A model's section also holds settings for its loss."""
        return {name: self.settings[name] for name in names if name in self.settings}


ConfigSource = PathLike | File | Mapping[str, Any] | Config | None
