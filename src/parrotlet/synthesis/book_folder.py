"""The folder of a recorded book, which knows its book from any other."""

import itertools
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from parrotlet.documents.books import Book
from parrotlet.errors import OutputError
from parrotlet.files import Inputs, PathLike
from parrotlet.synthesis.output_folder import OutputFolder

STATE_NAME = ".parrotlet-book.json"
STATE_FORMAT = 1
_SAMPLE_SIZE = 512
_PASSAGE = 5  # phrases of the sample in a row: more than a changed word or two takes away


class BookFolder(OutputFolder):
    state_name, state_format = STATE_NAME, STATE_FORMAT

    def __init__(self, path: Path, book: Book, origin: PathLike | None, inputs: Inputs) -> None:
        super().__init__(path, inputs)
        self._title, self._phrases = book.title, _phrases_of(book.text)
        self._sample = list(self._phrases)[:: 1 + len(self._phrases) // _SAMPLE_SIZE]
        # A checksum, since the folder may be passed on. A text with neither a file nor a title has no origin.
        place = os.path.realpath(origin) if origin else "" if book.title == Path(book.name).stem else book.title
        self._origin = zlib.crc32(ascii(place).encode()) if place else None

    def take(self, drafts: Path, recipes: Mapping[str, str]) -> None:
        """In place of all files of their chapters."""
        super().take(drafts, recipes)
        stems = {Path(name).stem for name in recipes}
        self.remove_own_except({name for name in self.names if name in recipes or Path(name).stem not in stems})

    def _notes(self) -> dict[str, Any]:
        return {"title": self._title, "origin": self._origin, "sample": self._sample}

    def _read_notes(self, state: dict[str, Any]) -> None:
        if not self._is_edition_of(state):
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


def _phrases_of(text: str) -> dict[int, None]:
    """A checksum of each run of three words, in order and without repeats."""
    words = re.findall(r"[^\W\u3400-\u9fff]+|\w", text.lower())
    return dict.fromkeys(zlib.crc32(" ".join(words[start : start + 3]).encode()) for start in range(len(words)))
