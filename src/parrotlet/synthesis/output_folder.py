"""A folder of recordings, which knows what parrotlet wrote in it and what each file was made from."""

import abc
import contextlib
import json
import shutil
import tempfile
import warnings
from collections.abc import Collection, Container, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from parrotlet.errors import InputError, OutputError, ParrotletWarning
from parrotlet.files import Inputs, digest_of, is_among, locked, read_text, replacing

_DRAFTS = ".parrotlet-drafts-"


class OutputFolder(abc.ABC):
    """A file is parrotlet's only while its content has a digest noted in the state.

    A recipe is any string that changes when a file should be made again.
    """

    state_name: ClassVar[str]
    state_format: ClassVar[int]

    def __init__(self, path: Path, inputs: Inputs) -> None:
        self.path, self._inputs = path, inputs
        self._recipes: dict[str, dict[str, str]] = {}  # by name, then by digest

    @abc.abstractmethod
    def _notes(self) -> dict[str, Any]:
        """What the state holds besides its format and its files."""

    @abc.abstractmethod
    def _read_notes(self, state: dict[str, Any]) -> None:
        """Raises OutputError if the folder is another job's."""

    @contextlib.contextmanager
    def held(self) -> Iterator[Self]:
        """By this run alone."""
        if self.path.exists() and not self.path.is_dir():
            raise OutputError(f"{self.path} is a file, but a folder is needed")
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path / ".parrotlet-lock"):
            if (self.path / self.state_name).exists():
                self._load(self.path / self.state_name)
            for leftover in self.path.glob(f"{_DRAFTS}*"):  # from a run that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            yield self

    @property
    def names(self) -> list[str]:
        """Of the files that parrotlet has written."""
        return list(self._recipes)

    def recipes_of(self, name: str) -> Collection[str]:
        """More than one only if a run was stopped while it replaced the file."""
        return self._recipes.get(name, {}).values()

    def knows(self, name: str) -> bool:
        """Whether parrotlet has written a file of this name."""
        return name in self._recipes

    def holds(self, name: str, recipe: str) -> bool:
        """Whether the file is there and up to date."""
        recipes = self._recipes.get(name, {})
        if recipe not in recipes.values() or not (self.path / name).is_file():
            return False
        digest = digest_of(self.path / name)
        if digest not in recipes:
            problem = (
                f"{self.path / name} has changed since it was written, and is kept: delete it to have it made again"
            )
            warnings.warn(problem, ParrotletWarning, stacklevel=1)
        return recipes.get(digest, recipe) == recipe

    def check_free(self, name: str) -> None:
        """Refuse a name that someone else's file has."""
        path = self.path / name
        if is_among(path, self._inputs):
            raise OutputError(f"cannot write {path}: it is an input of this command, so use another folder")
        if (path.exists() or path.is_symlink()) and not self._is_own(name):
            raise OutputError(f"{path} is not as parrotlet wrote it and would be lost: move it, or use another folder")

    @contextlib.contextmanager
    def drafts(self) -> Iterator[Path]:
        """A place to write files before they are taken in. What is left there is removed."""
        with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=self.path) as place:
            yield Path(place)

    def take(self, drafts: Path, recipes: Mapping[str, str]) -> None:
        """Move in the drafts that `recipes` names."""
        digests = {name: digest_of(drafts / name) for name in recipes}
        # Old and new are both noted before the move, so that a stop at any moment leaves no file unowned.
        for name, digest in digests.items():
            self.check_free(name)
            self._recipes.setdefault(name, {})[digest] = recipes[name]
        self._save()
        for name, digest in digests.items():
            (drafts / name).replace(self.path / name)
            self._recipes[name] = {digest: recipes[name]}
        self._save()

    def remove_own_except(self, names: Container[str]) -> None:
        stale = [name for name in self._recipes if name not in names]
        for name in stale:
            path = self.path / name
            if self._is_own(name) and not is_among(path, self._inputs):
                path.unlink()
            elif path.exists():
                warnings.warn(
                    f"{path} is out of date, but was edited or read, and is kept", ParrotletWarning, stacklevel=1
                )
            del self._recipes[name]
        if stale:
            self._save()

    def _is_own(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and digest_of(path) in self._recipes.get(name, {})

    def _load(self, path: Path) -> None:
        try:
            state = json.loads(read_text(path))
            is_newer = state["format"] > self.state_format
            if not is_newer:
                self._recipes = {name: dict(each) for name, each in state["files"].items() if Path(name).name == name}
                self._read_notes(state)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is damaged: use another folder, or empty this one") from error
        if is_newer:
            raise InputError(f"{path} was written by a newer parrotlet: upgrade, or use another folder")

    def _save(self) -> None:
        with replacing(self.path / self.state_name) as file:
            file.write(json.dumps({"format": self.state_format, **self._notes(), "files": self._recipes}).encode())
