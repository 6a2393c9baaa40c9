"""Reading users' text files, and writing files whole or not at all."""

import codecs
import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from parrotlet.errors import InputError, OutputError, ParrotletError

PathLike = str | os.PathLike[str]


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
    """Bytes as text, by their byte order mark, else `encoding`, else what HTML or XML declares, else as UTF-8.

    `name` is for messages. It, the opening tag or `html` tells that a declaration counts. Line ends stay as they are.
    """
    return "".join(decode_stream([data], name, encoding, html=html))


def decode_stream(
    pieces: Iterable[bytes], name: PathLike, encoding: str | None = None, *, html: bool = False
) -> Iterator[str]:
    """As `decode`, for bytes that are still arriving."""
    from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

    pieces, head = iter(pieces), b""
    while len(head) < len(codecs.BOM_UTF8) and (piece := next(pieces, None)) is not None:
        head += piece
    marked, mark = read_bom(head)
    if marked and "utf32" not in (encoding or "").lower().replace("-", ""):  # whose mark begins as UTF-16's does
        codec, head = marked, head[len(mark or b"") :]
    elif encoding:
        codec = resolve_encoding(encoding) or encoding
    else:
        declares = html or os.fspath(name).lower().endswith(_MARKUP_SUFFIXES) or re.match(_MARKUP_OPENING, head)
        codec = (declares and html_body_declared_encoding(head)) or "utf-8"
    try:
        "a".encode(codec)  # refuses base64 and other codecs that are not of text
    except (LookupError, ValueError):
        raise InputError(f"cannot read {name}: unknown encoding {encoding or codec!r}") from None
    line = 1
    try:
        for text in codecs.iterdecode(itertools.chain([head], pieces), codec):
            line += text.partition("\0")[0].count("\n")
            if "\0" in text:  # no text has one, but UTF-16 that is taken for UTF-8 does
                raise UnicodeError
            yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise InputError(
            f"{name} is not {codec.upper()} text (line {line}): save it as UTF-8, "
            "or name its encoding with --encoding (such as cp1252, gbk or utf-16)"
        ) from error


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
