"""What a corpus says that it holds, and what can be wrong with that."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.errors import InputError


class Entry(NamedTuple):
    """A recording that exists, with a transcript that is not empty."""

    name: str
    """Unique in the corpus: the audio file's stem, after its folders if stems repeat. Never has `..` or a root."""
    audio: Path
    text: str
    speaker: str | None
    place: str
    """Where the transcript stands, as `metadata.csv:12` or `take3.txt`."""


class Problem(NamedTuple):
    place: str
    """A file, relative to the corpus, with a line if it has lines. Empty for the corpus as a whole."""
    message: str
    left_out: bool = True
    """Whether a clip is lost to it."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class Metadata(NamedTuple):
    entries: list[Entry]
    problems: list[Problem]
    layout: str
    """How the files were understood, to tell the user: "metadata.csv, as name|speaker|text"."""


def legible(name: str) -> str:
    """A file's name as text that can be saved: any byte of it that is not UTF-8 is escaped."""
    return name.encode(errors="backslashreplace").decode()


def index_of_speaker(speaker: str, names: Sequence[str], owner: str) -> int:
    """`owner` is what has the names, as "the corpus"."""
    if speaker not in names:
        nearest = ", ".join(difflib.get_close_matches(speaker, names, n=5, cutoff=0))
        advice = f"the nearest names are {nearest}" if names else "it names none, so leave out --speaker"
        raise InputError(f"{owner} has no speaker {speaker!r}: {advice}")
    return names.index(speaker)
