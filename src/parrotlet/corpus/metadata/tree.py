"""The files of a corpus. Each is known by its path from the root, with forward slashes."""

import os
import re
import unicodedata
from collections import deque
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
UNREADABLE = frozenset("m4a m4b mp4 aac alac wma webm weba mka mkv mov 3gp 3ga amr ac3 ape wv spx pcm".split())
AUDIO = READABLE | UNREADABLE


class Tree(NamedTuple):
    root: Path
    clips: list[str]
    others: list[str]
    problems: list[Problem]


def walk(root: Path) -> Tree:
    files, problems = [], []
    seen = {_identity(folder) for folder in root.resolve().parents}  # a link to one of these leads back here
    folders, count = deque([""]), 0
    while folders:
        folder = folders.popleft()
        if folder.count("/") > MAX_DEPTH:
            raise InputError(f"{root} has folders more than {MAX_DEPTH} deep: give the folder of the recordings itself")
        try:
            if (identity := _identity(root / folder)) in seen:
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


def _identity(folder: Path) -> str:
    return os.path.realpath(folder)  # not the inode, which some network drives give as zero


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
