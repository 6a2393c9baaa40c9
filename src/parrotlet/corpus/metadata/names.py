"""From a name in a table to the clip that it means."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.corpus.metadata.tree import AUDIO, MAX_DEPTH, READABLE, bare, base, folded, suffix

_HOMES = ("", "wavs/", "wav/")  # where LJSpeech and Piper keep clips, from the table's folder
_LONGEST_NAME = 1000
MOST_MATCHES = 20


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
