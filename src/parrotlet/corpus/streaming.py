"""An audio file of any length as mono pieces, at its own rate and level. Errors begin with the file's name."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError

_BLOCK_SAMPLES = 1 << 18


class Stream:
    def __init__(self, file: soundfile.SoundFile, name: str) -> None:
        if not 4000 <= file.samplerate <= 384_000:
            raise InputError(f"{name} has a sample rate of {file.samplerate} Hz")
        self.rate: int = file.samplerate
        self.seconds: float = file.frames / self.rate
        """As the header claims."""
        self.channels_cancel = False
        """Whether they have so far. Where they do, only the loudest is taken."""
        self.pieces = self._pieces(file, name)

    def _pieces(self, file: soundfile.SoundFile, name: str) -> Iterator[Samples]:
        count = 0
        while len(block := file.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
            powers, mono = np.einsum("ij,ij->j", block, block), np.einsum("ij->i", block) / file.channels
            if not np.isfinite(powers).all():
                raise InputError(f"{name} holds samples that are not numbers")
            if np.einsum("i,i", mono, mono) < powers.max() / (2 * file.channels**2):
                mono, self.channels_cancel = block[:, powers.argmax()].copy(), True
            count += len(mono)
            yield mono
        if not count:
            raise InputError(f"{name} holds no audio")
        if (seconds := count / self.rate) < (promised := _promised_frames(file) / self.rate) - 0.1:
            raise InputError(f"{name} is cut short: it holds {seconds:.1f} s of {promised:.1f} s")


@contextlib.contextmanager
def streamed(path: Path) -> Iterator[Stream]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}") from error
    try:
        with stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
            yield Stream(file, path.name)
    except soundfile.LibsndfileError as error:
        advised = f"{error.error_string.rstrip('.')}. If it plays, convert it to WAV with ffmpeg"
        cause = advised if path.stat().st_size else "the file is empty"
        raise InputError(f"{path.name} cannot be decoded: {cause}") from error


def _promised_frames(file: soundfile.SoundFile) -> int:
    """libsndfile shortens a truncated WAV or AIFF to what is there, and says so only in its log."""
    found = re.search(r"(?m)^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info)
    if found and int(found[2]) < int(found[1]) < 0x7FFF0000:  # a streamed WAV claims the greatest length
        return file.frames * int(found[1]) // max(int(found[2]), 1)
    return file.frames if file.format != "MP3" and file.frames < 1 << 40 else 0  # else it is a guess, or unknown
