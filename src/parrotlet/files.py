"""Turning bytes into text, and writing files without losing any.

A command calls `require_place_for` on each output before it starts work, and writes it with `replacing`.
"""

import codecs
import contextlib
import functools
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from parrotlet.errors import InputError, OutputError, ParrotletError

if sys.platform != "win32":
    import fcntl

PathLike = str | os.PathLike[str]
Inputs = Sequence[PathLike | int | None]
"""The files that a command reads, as paths or descriptors. None stands for an option that was not given."""


_MARKUP_SUFFIXES = (".html", ".htm", ".xhtml", ".xml", ".ssml")
_MARKUP_OPENING = rb"(?i)\s*<(\?xml|!doctype|html)\b"


def read_text(path: PathLike, encoding: str | None = None, *, html: bool = False) -> str:
    """The text of a file, as `decode` gives it."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return decode(data, path, encoding, html=html)


def decode(data: bytes, name: PathLike, encoding: str | None = None, *, html: bool = False) -> str:
    """Bytes as text, by their byte order mark, else `encoding`, else as UTF-8, else by what HTML or XML declares.

    `name` is for messages. It, the opening tag or `html` tells that a declaration counts. Line ends stay as they are.
    """
    return "".join(decode_stream([data], name, encoding, html=html))


def decode_stream(
    pieces: Iterable[bytes], name: PathLike, encoding: str | None = None, *, html: bool = False
) -> Iterator[str]:
    """As `decode`, for bytes that are still arriving."""
    from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

    pieces, head = iter(pieces), b""
    while len(head) < len(codecs.BOM_UTF32) and (piece := next(pieces, None)) is not None:
        head += piece
    marked, mark = read_bom(head)
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):  # which the web's standard leaves out
        codec = "utf-32"
    elif marked:
        codec, head = marked, head.removeprefix(mark or b"")
    elif encoding:
        codec = resolve_encoding(encoding) or encoding
    else:
        declares = html or os.fspath(name).lower().endswith(_MARKUP_SUFFIXES) or re.match(_MARKUP_OPENING, head)
        codec = (declares and html_body_declared_encoding(head)) or "utf-8"
        if codec != "utf-8":  # a page that is saved anew as UTF-8 keeps its old declaration
            head += b"".join(pieces)
            with contextlib.suppress(UnicodeDecodeError):
                head.decode()
                codec = "utf-8"
    try:
        "a".encode(codec)  # refuses base64 and other codecs that are not of text
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding cannot be {encoding or codec!r}: give one such as cp1252, gbk or utf-16"
        ) from None
    line = 1
    try:
        for text in codecs.iterdecode(itertools.chain([head], pieces), codec):
            line += text.partition("\0")[0].count("\n")
            if "\0" in text:  # no text has one, but UTF-16 that is taken for UTF-8 does
                raise UnicodeError
            yield text.replace("\n\ufeff", "\n")  # the mark of a file that was joined on
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        advice = "name its encoding with --encoding, such as cp1252, gbk or utf-16"
        raise InputError(f"{name} is not {codec.upper()} text (line {line}): {advice}") from error


def require_place_for(path: PathLike, inputs: Inputs = (), is_own: Callable[[Path], bool] | None = None) -> None:
    """Refuses an output that cannot be written, or whose writing would lose a file.

    It may not be one of `inputs`. Where the user did not name it, give `is_own`, which tells whether parrotlet wrote
    the file that is there.
    """
    target = Path(os.path.realpath(path))
    try:
        is_folder = target.is_dir()
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    if is_folder:
        raise OutputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {path}: its folder does not exist")
    if Path(path).exists() and not target.is_file():  # a pipe or a device, which keeps nothing
        return
    if not all(os.access(place, os.W_OK) for place in (target, target.parent) if place.exists()):
        raise OutputError(f"cannot write {path}: it or its folder is read-only")
    if is_among(path, inputs):
        raise OutputError(f"cannot write {path}: it is an input of this command, so choose another name")
    if is_own and target.exists() and not is_own(target):
        raise OutputError(f"{path} is not as parrotlet wrote it and would be lost: move it, or choose another name")


def is_among(path: PathLike, files: Inputs) -> bool:
    """Whether a file is one of these, under any name or link."""
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            if file is not None and os.path.samefile(path, file):  # noqa: PTH121 (takes descriptors)
                return True
    return False


def digest_of(path: Path) -> str:
    import hashlib  # which loads OpenSSL

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other runs out of the folder that this lock file is in. The lock ends with the process."""
    import filelock

    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(path, blocking=False))
        except filelock.Timeout as error:
            raise OutputError(f"another run is using {path.parent}: stop it, or choose another output") from error
        stack.callback(_remove, path)
        yield


@contextlib.contextmanager
def replacing(path: PathLike, *, durable: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without an exception.

    A `durable` one is on the disk first, so that it outlasts a power cut too.
    """
    target = Path(os.path.realpath(path))  # write through a symbolic link, not over it
    try:
        if Path(path).exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        if target.exists():
            target.open("r+b").close()  # a rename would not notice that the file is read-only
        _clear_drafts(target.parent)
        with _draft_in(target.parent) as draft:
            with draft.open("r+b") as file:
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


@contextlib.contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A new hidden file, locked so that other runs can tell it from one that a killed run left."""
    with contextlib.ExitStack() as stack:
        while True:
            draft = folder / f".parrotlet-{os.urandom(6).hex()}.part"
            stack.callback(_remove, draft)
            draft.touch(exist_ok=False)
            if sys.platform != "win32":  # where being open is a lock
                with contextlib.suppress(OSError):  # some network drives have no locks
                    fcntl.flock(stack.enter_context(draft.open("r+b")), fcntl.LOCK_EX)
            if draft.exists():  # another run may have cleared it before it was locked
                break
        yield draft


@functools.lru_cache(1024)  # or filling a folder would take quadratic time
def _clear_drafts(folder: Path) -> None:
    for draft in folder.glob(f".parrotlet-{'[0-9a-f]' * 12}.part"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if sys.platform != "win32":
                fcntl.flock(stack.enter_context(draft.open("r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
