"""Reading users' text files, and writing files whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from parrotlet.errors import InputError, OutputError, ParrotletError

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file. Line ends stay as they are, so that spans point into the file."""
    try:
        return Path(path).read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}): save it as UTF-8") from error


def require_place_for(path: PathLike) -> None:
    """For a file that takes long to make, so that a mistake in its path is known first."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OutputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {path}: its folder does not exist")
    if not all(os.access(place, os.W_OK) for place in (target, target.parent) if place.exists()):
        raise OutputError(f"cannot write {path}: it or its folder is read-only")


@contextlib.contextmanager
def replacing(path: PathLike, *, durable: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without an exception.

    A `durable` one is on the disk first, so that it outlasts a power cut too.
    """
    target = Path(os.path.realpath(path))  # write through a symbolic link, not over it
    draft = target.parent / f".parrotlet-{os.urandom(6).hex()}.part"
    try:
        if Path(path).exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        if target.exists():
            target.open("r+b").close()  # a rename would not notice that the file is read-only
        with draft.open("x+b") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except (ParrotletError, BrokenPipeError):
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
