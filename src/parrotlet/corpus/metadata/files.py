"""The files of a corpus, and which clip a name in a table means.

Each file is known by its path from the root, with forward slashes.
"""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.corpus.entries import Problem
from parrotlet.errors import InputError
from parrotlet.files import decode

MAX_FILES = 2_000_000
MAX_DEPTH = 32

READABLE = frozenset(
    "wav wave flac ogg oga opus mp3 mp2 aif aiff aifc au snd caf w64 rf64 sph nist voc sf ircam paf pvf avr svx 8svx "
    "sds sd2 htk wve".split()
)
NEEDS_FFMPEG = frozenset("m4a m4b mp4 aac alac wma webm weba mka mkv mov 3gp 3ga amr ac3 ape wv spx".split())
AUDIO = READABLE | NEEDS_FFMPEG | {"pcm"}

_HOMES = ("", "wavs/", "wav/")  # where LJSpeech and Piper keep clips, from the table's folder
_LONGEST_NAME = 1000
MOST_MATCHES = 20


class Tree(NamedTuple):
    root: Path
    clips: list[str]
    others: list[str]
    problems: list[Problem]


def walk(root: Path) -> Tree:
    files, problems = [], []
    # Folders are known by their real paths, since some network drives give every inode as zero.
    seen = set(map(os.path.realpath, root.resolve().parents))  # a link to one of these leads back here
    folders, count = deque([""]), 0
    while folders:
        folder = folders.popleft()
        if folder.count("/") > MAX_DEPTH:
            raise InputError(f"{root} has folders more than {MAX_DEPTH} deep: give the folder of the recordings itself")
        try:
            if (identity := os.path.realpath(root / folder)) in seen:
                continue
            seen.add(identity)
            with os.scandir(root / folder) as scan:
                items = [item for item in scan if not item.name.startswith(".") and item.name != "__MACOSX"]
        except OSError as error:
            problems.append(Problem(folder or str(root), f"cannot be read: {error.strerror}"))
            continue
        if (count := count + len(items)) > MAX_FILES:
            raise InputError(f"{root} holds more than {MAX_FILES:,} files: give a folder inside it")
        for item in items:
            kind = Path(item) if item.is_symlink() else item  # a DirEntry is quicker, but raises on a loop
            if kind.is_file():
                files.append(folder + item.name)
            elif not kind.is_dir():
                if suffix(item.name) in AUDIO:
                    problems.append(Problem(folder + item.name, "is a broken link, a pipe or a device"))
            elif not item.name.endswith(".training"):  # links wait, so that a folder is known by its own name
                (folders.append if item.is_symlink() else folders.appendleft)(f"{folder}{item.name}/")
    files.sort()
    readable = {bare(file) for file in files if suffix(file) in READABLE}
    clips = [file for file in files if suffix(file) in (READABLE if bare(file) in readable else AUDIO)]
    return Tree(root, clips, [file for file in files if suffix(file) not in AUDIO], sorted(problems))


def read_lines(path: Path, encoding: str | None, max_megabytes: int) -> list[str]:
    """Raises InputError, with a message that leaves the file's name to the caller."""
    try:
        if path.stat().st_size > max_megabytes << 20:
            raise InputError(f"is larger than {max_megabytes} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    text = decode(data, "the file", encoding)
    if text.startswith(r"{\rtf"):  # what TextEdit and WordPad save, whatever the name
        raise InputError("is rich text (RTF): save it as plain text")
    return re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text))


def suffix(path: str) -> str:
    _, dot, ending = path.rpartition(".")
    return ending.lower() if dot and "/" not in ending else ""


def bare(path: str) -> str:
    """Without its extension, if that is one of audio."""
    return path.rpartition(".")[0] if suffix(path) in AUDIO else path


def base(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """With its last slash, or empty for the root."""
    return path[: path.rfind("/") + 1]


def folded(name: str) -> str:
    """The same for names that differ only in letter case, width, or how accents are stored."""
    return unicodedata.normalize("NFKC", name).casefold()


class Match(NamedTuple):
    clips: Sequence[str] = ()
    firm: bool = True
    """False if it took other folders or other leading zeros than the name has."""


class Finder:
    """Finds names among `clips`, for the tables in `folder`."""

    def __init__(self, root: Path, folder: str, clips: Sequence[str]) -> None:
        self._root, self._folder = root, folder
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[str, list[str]] = defaultdict(list)
        self._folders: set[str] = set()
        for clip in clips:
            self._by_path[folded(bare(clip.removeprefix(folder)))].append(clip)
            parts = folded(bare(clip)).split("/")
            self._folders.update(parts[:-1])
            for start in range(len(parts)):
                self._by_tail["/".join(parts[start:])].append(clip)
            if parts[-1].isdecimal():
                self._by_number[parts[-1].lstrip("0")].append(clip)
                self._by_number["/".join([*parts[-2:-1], parts[-1].lstrip("0")]) + "/"].append(clip)

    def find(self, name: str, speaker: str = "") -> Match:
        if not 0 < len(name) <= _LONGEST_NAME:
            return Match()
        name = name.replace("\\", "/")
        key = folded(bare(posixpath.normpath(name) if "/" in name else name))
        own = f"{folded(speaker)}/" if folded(speaker) in self._folders and "/" not in key else ""
        if clips := self._exact(key, own):
            return Match(_likeliest(name, clips))
        near = _likeliest(name, self._near(key, own))
        if (file := self._on_disk(name)) is None:
            return Match(near, firm=False)
        return Match([clip for clip in near if file.samefile(self._root / clip)][:1] or [file.as_posix()])

    def not_found(self, name: str) -> str:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", name):
            return f"a spreadsheet has rounded the name to {name}: format that column as text, and fill it in again"
        file = name if suffix(name) in AUDIO else f"{name}.*"
        tried = [file] if re.search(r"[/\\]", name) else [self._folder + home + file for home in _HOMES]
        return f"no clip is named {name!r}: tried {', '.join(tried)} and the other folders"

    def _exact(self, key: str, own: str) -> Sequence[str]:
        """`own` is the speaker's folder, if there is one. A clip of this name in another speaker's will not do."""
        at_home = [clip for home in _HOMES for clip in self._by_path.get(home + key, ())]
        if not own:
            return at_home or self._by_tail.get(key, ())
        owned = [clip for home in _HOMES for clip in self._by_tail.get(own + home + key, ())[:MOST_MATCHES]]
        anywhere = self._by_tail.get(key, ())[:MOST_MATCHES]
        return owned or [clip for clip in anywhere if f"/{own}" in f"/{folded(clip)}"] or at_home

    def _near(self, key: str, own: str) -> Sequence[str]:
        if number := re.fullmatch(r"(\d+)(?:[.,]0+)?", key):  # a spreadsheet took the name for a number
            digits = number[1].lstrip("0")
            return self._by_number.get(f"{own}{digits}/" if own else digits, ())
        parts = key.split("/")
        for start in range(max(1, len(parts) - MAX_DEPTH - 1), len(parts)):  # the corpus was moved or renamed
            if clips := self._by_tail.get(tail := "/".join(parts[start:])):
                return self._by_path.get(tail, ()) if parts[start - 1] in self._folders else clips
        return ()

    def _on_disk(self, name: str) -> Path | None:
        """A path may lead out of the corpus, and one in `filelists/train.txt` starts from the folder above."""
        if "/" not in name:
            return None
        name = name if suffix(name) in AUDIO else f"{name}.wav"
        folder = (self._root / self._folder).absolute()
        for start in [folder] if self._by_path else [folder, folder.parent]:
            if os.path.isfile(start / name):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                return (start / name).resolve()
        return None


def _likeliest(name: str, clips: Sequence[str]) -> Sequence[str]:
    if not 1 < len(clips) <= MOST_MATCHES:
        return clips[:MOST_MATCHES]
    clips = [clip for clip in clips if suffix(clip) in READABLE] or clips
    clips = [clip for clip in clips if suffix(clip) == suffix(name)] or clips
    return [clip for clip in clips if base(bare(clip)) == base(bare(name))] or clips
