"""An audio file of any length as mono pieces, at its own rate and level."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError

_BLOCK_SAMPLES = 1 << 18


class Stream(NamedTuple):
    pieces: Iterator[Samples]
    rate: int
    seconds: float
    """As the header claims."""


@contextlib.contextmanager
def streamed(path: Path) -> Iterator[Stream]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        with stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
            if not 4000 <= file.samplerate <= 384_000:
                raise InputError(f"{path} has a sample rate of {file.samplerate} Hz")
            yield Stream(_pieces(file, path), file.samplerate, file.frames / file.samplerate)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} cannot be decoded as audio: {error.error_string.rstrip('.')}") from error


def _pieces(file: soundfile.SoundFile, path: Path) -> Iterator[Samples]:
    empty = True
    while len(block := file.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
        mono, loudest, empty = block.mean(1), block[:, np.square(block).sum(0).argmax()], False
        cancel = np.square(mono).sum() < np.square(loudest).sum() / (2 * file.channels**2)
        yield loudest if cancel else mono
    if empty:
        raise InputError(f"{path} holds no audio")
