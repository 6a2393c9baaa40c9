"""A model's files, as released: a zip, or the folder that it unpacks to. Nothing is ever unpacked to disk."""

import collections
import contextlib
import fnmatch
import itertools
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.models.paddle.checkpoint import SUFFIXES, step_of
from parrotlet.models.paddle.sources import MAX_BYTES, File, folder_of, is_pytorch, read_small_text

MAX_FILES = 10_000
MAX_DEPTH = 4
MAX_PACKING_RATIO = 100  # weights shrink by about a tenth
_ALWAYS_UNPACKED_BYTES = 64 << 20


class Archive:
    def __init__(self, path: PathLike, files: list[File], checkpoint: File | None = None) -> None:
        self.path, self.files = path, files
        self.checkpoint = checkpoint or self._latest_checkpoint()

    def _latest_checkpoint(self) -> File:
        found = [file for file in self.files if file.name.lower().endswith(SUFFIXES)]
        # HiFi-GAN's authors give their files no suffix. Those that begin with "do_" hold the discriminators.
        found = found or [file for file in self.files if not file.name.startswith("do_") and is_pytorch(file)]
        if not found:
            is_exported = any(file.name.lower().endswith((".pdmodel", ".pdiparams", ".onnx")) for file in self.files)
            advice = ", only an exported graph: take the release with 'ckpt' in its name" if is_exported else ""
            raise InputError(f"{self.path} holds no checkpoint{advice or ': no file ends in .pdparams or .pdz'}")
        # A training run leaves many, whose names differ only in the step.
        runs = {(str(f.parent), f.name if step_of(f.name) is None else re.sub("[0-9]+", "", f.name)) for f in found}
        if len(runs) > 1:
            names = ", ".join(sorted(f"{folder_of(file).name}/{file.name}" for file in found)[:4])
            raise InputError(f"{self.path} holds several checkpoints ({names}): give the path of one")
        return max(found, key=lambda file: step_of(file.name) or 0)

    def find(self, *patterns: str) -> File | None:
        """The file beside the checkpoint that fits the first pattern that any fits."""
        folders = [folder_of(self.checkpoint)]
        if folders[0].name == "checkpoints":  # where training puts them, below the config
            folders.append(folder_of(folders[0]))
        for folder, pattern in itertools.product(folders, patterns):
            beside = (file for file in self.files if str(file.parent) == str(folder))
            found = [file for file in beside if fnmatch.fnmatchcase(file.name.lower(), pattern)]
            if len(found) > 1:
                raise InputError(f"{self.path} holds both {found[0].name} and {found[1].name}: remove one")
            if found:
                return found[0]
        return None

    def need(self, *patterns: str) -> File:
        if file := self.find(*patterns):
            return file
        raise InputError(f"{self.path} lacks {patterns[0]}, which belongs beside {self.checkpoint.name}")


@contextlib.contextmanager
def open_archive(path: PathLike) -> Iterator[Archive]:
    """`path` may also be one checkpoint in a folder."""
    given = Path(path)
    if given.is_dir():
        yield Archive(path, _walk(given, MAX_DEPTH))
    elif given.suffix.lower() in SUFFIXES or is_pytorch(given):
        checkpoint = given.absolute()
        yield Archive(path, _walk(checkpoint.parent, 0) + _walk(checkpoint.parent.parent, 0), checkpoint)
    else:
        try:
            packed = zipfile.ZipFile(given)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from error
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(
                f"{path} is truncated, or is not a zip archive or a folder: unpack any other archive first"
            ) from error
        with packed:
            yield Archive(path, _members(packed, given))


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(folder: Path, depth: int) -> list[File]:
    files: list[File] = []
    for parent, folders, names in os.walk(folder):
        deep_enough = len(Path(parent).parts) - len(folder.parts) >= depth
        folders[:] = [] if deep_enough else [name for name in folders if not _is_clutter(name)]
        files += [Path(parent, name) for name in sorted(names) if not _is_clutter(name)]
        if depth and len(files) > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES:,} files: give the model's own folder")
    return files


def _members(packed: zipfile.ZipFile, path: Path) -> list[File]:
    entries = packed.infolist()
    if len(entries) > MAX_FILES:
        raise InputError(f"{path} holds more than {MAX_FILES:,} files")
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > min(MAX_BYTES, max(MAX_PACKING_RATIO * path.stat().st_size, _ALWAYS_UNPACKED_BYTES)):
        raise InputError(f"{path} would unpack to {unpacked >> 20:,} MB, an absurd size for a model in such an archive")
    files: list[File] = []
    for entry in entries:
        name = PureWindowsPath(entry.filename)  # which knows both separators, and drives
        if name.anchor or ".." in name.parts:
            raise InputError(f"{path} is refused: it holds a path outside itself, {entry.filename!r}")
        if 0 < len(name.parts) <= MAX_DEPTH + 1 and not entry.is_dir() and not any(map(_is_clutter, name.parts)):
            files.append(zipfile.Path(packed, entry.filename))
    return files


def read_id_map(file: File) -> list[str]:
    """The symbols of a file of `symbol id` lines, in the order of their ids."""
    symbols: dict[int, str] = {}
    for number, line in enumerate(read_small_text(file).splitlines(), 1):
        if line.strip():
            found = re.fullmatch(r"(.*\S)\s+([0-9]{1,9})", line.strip())
            if not found or int(found[2]) in symbols:
                raise InputError(f"{file}, line {number}: expected a symbol, a space and an id of its own")
            symbols[int(found[2])] = found[1]
    if missing := set(range(len(symbols) or 1)) - symbols.keys():
        raise InputError(f"{file} has no line for the id {min(missing)}")
    symbol, count = collections.Counter(symbols.values()).most_common(1)[0]
    if count > 1:
        raise InputError(f"{file} lists {symbol!r} twice")
    return [symbols[index] for index in range(len(symbols))]
