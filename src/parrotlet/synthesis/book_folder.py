"""The folder of a recorded book, which knows what parrotlet wrote in it and what each file was made from."""

import contextlib
import hashlib
import heapq
import json
import re
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from parrotlet.errors import InputError, OutputError, ParrotletWarning
from parrotlet.files import read_text, replacing

STATE_NAME = ".parrotlet-book.json"
STATE_FORMAT = 1
_SAMPLE_SIZE = 64
_DRAFTS = ".parrotlet-drafts-"


class BookFolder:
    """A file is parrotlet's only while its content has a digest noted in the state.

    A recipe is any string that changes when a file should be made again. The book is known by its text, since
    titles and file names such as "book.epub" recur.
    """

    def __init__(self, path: Path, title: str, text: str) -> None:
        self.path = path
        self._title, phrases = title, _phrases_of(text)
        self._sample = heapq.nsmallest(_SAMPLE_SIZE, phrases)
        self._recipes: dict[str, dict[str, str]] = {}  # by name, then by digest
        if path.exists() and not path.is_dir():
            raise OutputError(f"{path} is a file, but a book needs a folder")
        if (path / STATE_NAME).exists():
            self._load(path / STATE_NAME, phrases)
        for leftover in path.glob(f"{_DRAFTS}*"):  # from a run that was killed
            shutil.rmtree(leftover, ignore_errors=True)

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
        if (path.exists() or path.is_symlink()) and not self._is_own(name):
            raise OutputError(f"{path} is not as parrotlet wrote it and would be lost: move it, or use another folder")

    @contextlib.contextmanager
    def drafts(self) -> Iterator[Path]:
        """A place to write files before they are taken in. What is left there is removed."""
        self.path.mkdir(parents=True, exist_ok=True)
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

    def remove_own_except(self, stems: Container[str]) -> None:
        """Clear away the files of chapters that have been renamed or removed."""
        for name in [name for name in self._recipes if Path(name).stem not in stems]:
            if self._is_own(name):
                (self.path / name).unlink()
            del self._recipes[name]
        self._save()

    def _is_own(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and digest_of(path) in self._recipes.get(name, {})

    def _load(self, path: Path, phrases: set[int]) -> None:
        try:
            state = json.loads(read_text(path))
            is_newer = state["format"] > STATE_FORMAT
            if not is_newer:
                is_same_book = 2 * len(phrases & set(state["sample"])) >= len(state["sample"])
                self._recipes = {name: dict(each) for name, each in state["files"].items() if Path(name).name == name}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is damaged: use another folder, or empty this one") from error
        if is_newer:
            raise InputError(f"{path} was written by a newer parrotlet: upgrade, or use another folder")
        if not is_same_book:
            raise OutputError(f"{self.path} holds another book, {state['title']!r}: use another folder")

    def _save(self) -> None:
        state = {"format": STATE_FORMAT, "title": self._title, "sample": self._sample, "files": self._recipes}
        with replacing(self.path / STATE_NAME) as file:
            file.write(json.dumps(state).encode())


def _phrases_of(text: str) -> set[int]:
    """A checksum of each run of three words. Two editions of a book share most of them, and two books hardly any."""
    words = re.findall(r"[^\W\u3400-\u9fff]+|\w", text.lower())
    return {zlib.crc32(" ".join(words[start : start + 3]).encode()) for start in range(len(words))}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
