"""The standard streams, made to behave alike in every system and locale."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Any


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, so the next file that was opened would get its number
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if os.name == "nt" and not sys.stdout.isatty() and sys.stdout is sys.__stdout__:
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_WindowsOutput(1, "w", closefd=False)))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal knows its own encoding. What goes to a file may come back as a lexicon, or as JSON.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def tell(message: object) -> None:
    """One line on standard error."""
    line = f"parrotlet: {' '.join(str(message).splitlines())}"
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(line, sys.stderr)  # above any progress bar
    else:
        print(line, file=sys.stderr, flush=True)


def finish_output() -> None:
    """Drops what cannot be written, or Python would fail on it a second time as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _WindowsOutput(io.FileIO):
    """Windows calls a pipe whose reader has gone an invalid argument."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise
