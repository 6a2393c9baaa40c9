"""Files that lie in a folder or in a zip archive, read alike."""

import io
import zipfile
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from parrotlet.errors import InputError
from parrotlet.files import PathLike, decode

File = Path | zipfile.Path

MAX_BYTES = 4 << 30
"""Four times the largest released checkpoints, which are GANs with their discriminators and optimisers."""


def as_file(path: PathLike | File) -> File:
    return path if isinstance(path, zipfile.Path) else Path(path)


def folder_of(file: File) -> File:
    return cast(File, file.parent)  # the stubs of zipfile give it a wider type


def read_bytes(file: File, limit: int = MAX_BYTES) -> bytes:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
        if size <= limit:
            with file.open("rb") as stream:
                return stream.read(size)
    except Exception as error:  # a damaged archive raises whatever its decompressor does
        raise InputError(f"cannot read {file}: {getattr(error, 'strerror', None) or error}") from error
    raise InputError(f"{file} is {size >> 20:,} MB, and the limit for such a file is {limit >> 20:,} MB")


def is_pytorch(file: File) -> bool:
    """Whether `torch.save` wrote it: a zip that begins with its pickle, or before 1.6 a pickle of a magic number."""
    try:
        with file.open("rb") as stream:
            head = stream.read(512)
    except Exception:  # `read_bytes` will say why
        return False
    return head.startswith(b"\x80\x02\x8a\x0a") or (head.startswith(b"PK") and b"/data.pkl" in head)


def read_small_text(file: File) -> str:
    """A config or a table of symbols."""
    return decode(read_bytes(file, limit=1 << 20), str(file))


def read_array(file: File) -> NDArray[np.float32]:
    """A small `.npy` file of finite numbers: statistics, or a speaker's embedding."""
    data = read_bytes(file, limit=1 << 20)
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # its header is Python source, and fails to parse in many ways
        raise InputError(f"{file} is not a whole .npy file of numbers") from error
    if array.dtype.kind not in "fiu" or not (np.abs(array) < 1e30).all():
        raise InputError(f"{file} holds something other than finite numbers")
    return array.astype(np.float32)
