"""Running the user's ffmpeg, which AAC and MP4 need. No small library has them."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from typing import IO, cast

from parrotlet.errors import InputError, ParrotletError
from parrotlet.files import PathLike


class FfmpegError(ParrotletError):
    """ffmpeg failed, and this is what it said."""


def has_ffmpeg() -> bool:
    return shutil.which("ffmpeg") is not None


def require_ffmpeg(job: str) -> None:
    if not has_ffmpeg():
        raise InputError(f"{job} needs ffmpeg, which is not on the PATH: install it, or choose mp3")


def file_argument(path: PathLike) -> str:
    """Or ffmpeg would take "-y.m4a" for an option, and "http:a.m4a" for an address."""
    return f"file:{os.fspath(path)}"


class Ffmpeg:
    """One process, which is killed if it is dropped unfinished."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (a pipe that nobody reads would fill)
        # In a session of its own, so that Ctrl-C reaches only us, and a stop is not reported as its failure.
        self._process = subprocess.Popen(
            [shutil.which("ffmpeg") or "ffmpeg", "-nostdin", "-v", "error", "-y", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        self._input, self.output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self.stop = weakref.finalize(self, _stop, self._process, [self._input, self._log])

    def write(self, data: bytes) -> None:
        try:
            self._input.write(data)
            self._input.flush()
        except OSError:
            self.finish()
            raise FfmpegError("ffmpeg stopped early") from None

    def finish(self) -> None:
        with contextlib.suppress(OSError):
            self._input.close()
        status = self._process.wait()
        self._log.seek(0)
        lines = re.sub(r"(?m)^\[.*?\] ", "", self._log.read(2000).decode(errors="replace")).splitlines()
        self.stop()
        # Before version 6.1, a full disk at the last step does not change the status.
        if status or any(line.startswith(("Error writing trailer", "Error closing file")) for line in lines):
            raise FfmpegError(f"ffmpeg failed: {'; '.join(lines[:2]) or f'status {status}'}")


def _stop(process: subprocess.Popen[bytes], files: Iterable[IO[bytes]]) -> None:
    process.kill()
    process.wait()
    for file in files:
        with contextlib.suppress(OSError):
            file.close()


def run_ffmpeg(arguments: Sequence[str], feed: Iterable[bytes] = ()) -> None:
    """For a job that writes a file. `feed` is its standard input."""
    ffmpeg = Ffmpeg(arguments)
    try:
        for data in feed:
            ffmpeg.write(data)
        ffmpeg.finish()
    finally:
        ffmpeg.stop()
        ffmpeg.output.close()
