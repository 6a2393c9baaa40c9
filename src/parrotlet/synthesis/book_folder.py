"""The folder of a recorded book, which knows what parrotlet wrote in it and what each file was made from."""

import contextlib
import itertools
import json
import os
import re
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from parrotlet.documents.books import Book
from parrotlet.errors import InputError, OutputError, ParrotletWarning
from parrotlet.files import Inputs, PathLike, digest_of, is_among, locked, read_text, replacing

STATE_NAME = ".parrotlet-book.json"
STATE_FORMAT = 1
_SAMPLE_SIZE = 512
_PASSAGE = 5  # phrases of the sample in a row: more than a changed word or two takes away
_DRAFTS = ".parrotlet-drafts-"


class BookFolder:
    """A file is parrotlet's only while its content has a digest noted in the state.

    A recipe is any string that changes when a file should be made again.
    """

    def __init__(
        self, path: Path, book: Book, origin: PathLike | None, inputs: Inputs, *, is_temporary: bool = False
    ) -> None:
        """A temporary one holds only unfinished work, which another book may replace."""
        self.path, self._inputs, self._is_temporary = path, inputs, is_temporary
        self._title, self._phrases = book.title, _phrases_of(book.text)
        self._sample = list(self._phrases)[:: 1 + len(self._phrases) // _SAMPLE_SIZE]
        # A checksum, since the folder may be passed on. A text with neither a file nor a title has no origin.
        place = os.path.realpath(origin) if origin else "" if book.title == Path(book.name).stem else book.title
        self._origin = zlib.crc32(ascii(place).encode()) if place else None
        self._recipes: dict[str, dict[str, str]] = {}  # by name, then by digest

    @contextlib.contextmanager
    def held(self) -> Iterator[Self]:
        """By this run alone."""
        if self.path.exists() and not self.path.is_dir():
            raise OutputError(f"{self.path} is a file, but a book needs a folder")
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path / ".parrotlet-lock"):
            if (self.path / STATE_NAME).exists():
                self._load(self.path / STATE_NAME)
            for leftover in self.path.glob(f"{_DRAFTS}*"):  # from a run that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            yield self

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
        """Move in the drafts that `recipes` names, in place of all files of their chapters."""
        digests = {name: digest_of(drafts / name) for name in recipes}
        # Old and new are both noted before the move, so that a stop at any moment leaves no file unowned.
        for name, digest in digests.items():
            self.check_free(name)
            self._recipes.setdefault(name, {})[digest] = recipes[name]
        self._save()
        stems = {Path(name).stem for name in recipes}
        self.remove_own_except({name for name in self._recipes if name in recipes or Path(name).stem not in stems})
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

    @property
    def recipes(self) -> set[str]:
        return {recipe for each in self._recipes.values() for recipe in each.values()}

    def _is_own(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and digest_of(path) in self._recipes.get(name, {})

    def _load(self, path: Path) -> None:
        try:
            state = json.loads(read_text(path))
            is_newer = state["format"] > STATE_FORMAT
            if not is_newer:
                is_same_book = self._is_temporary or self._is_edition_of(state)
                self._recipes = {name: dict(each) for name, each in state["files"].items() if Path(name).name == name}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is damaged: use another folder, or empty this one") from error
        if is_newer:
            raise InputError(f"{path} was written by a newer parrotlet: upgrade, or use another folder")
        if not is_same_book:
            raise OutputError(f"{self.path} holds another book, {state['title']!r}: use another folder")

    def _is_edition_of(self, state: dict[str, Any]) -> bool:
        """Titles and file names recur, so half of the text must remain. Two books may share a long notice, so a
        whole passage may be gone only if the title and the file are the same too."""
        remains = [phrase in self._phrases for phrase in state["sample"]]
        if 2 * sum(remains) < len(remains):
            return False
        if "origin" not in state:  # from 0.1.0, whose sample is in no order
            return state["title"] == self._title or all(remains)
        if self._origin is not None and (state["title"], state["origin"]) == (self._title, self._origin):
            return True
        return all(found or len(list(run)) < _PASSAGE for found, run in itertools.groupby(remains))

    def _save(self) -> None:
        state = {
            "format": STATE_FORMAT,
            "title": self._title,
            "origin": self._origin,
            "sample": self._sample,
            "files": self._recipes,
        }
        with replacing(self.path / STATE_NAME) as file:
            file.write(json.dumps(state).encode())


def _phrases_of(text: str) -> dict[int, None]:
    """A checksum of each run of three words, in order and without repeats."""
    words = re.findall(r"[^\W\u3400-\u9fff]+|\w", text.lower())
    return dict.fromkeys(zlib.crc32(" ".join(words[start : start + 3]).encode()) for start in range(len(words)))
