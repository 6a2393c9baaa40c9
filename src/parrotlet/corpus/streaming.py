"""An audio file of any length as mono pieces, at its own rate and level. Errors begin with the file's name."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import miniaudio
import numpy as np
import soundfile

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError

_BLOCK_SAMPLES = 1 << 18
_MP3_LENGTH_TAG = re.compile(rb"(?s)(\xff[\xe0-\xff].{2,4}\0{7,32})(?:Xing|Info)")
_MP3_PADDING = 4 * 1152  # samples that the tag rightly leaves out, at most


class Stream:
    def __init__(self, file: soundfile.SoundFile, path: Path) -> None:
        name = path.name
        if not 4000 <= file.samplerate <= 384_000:
            raise InputError(f"{name} has a sample rate of {file.samplerate} Hz")
        self.rate: int = file.samplerate
        frames, blocks = (file.format == "MP3" and _longer_mp3(file, path)) or (file.frames, _blocks(file))
        self.seconds: float = frames / self.rate
        """As the header claims."""
        self.channels_cancel = False
        """Whether they have so far. Where they do, only the loudest is taken."""
        self.pieces = self._pieces(file, blocks, name)

    def _pieces(self, file: soundfile.SoundFile, blocks: Iterator[Samples], name: str) -> Iterator[Samples]:
        count = 0
        for block in blocks:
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
            yield Stream(file, path)
    except soundfile.LibsndfileError as error:
        advised = f"{error.error_string.rstrip('.')}. If it plays, convert it to WAV with ffmpeg"
        cause = advised if path.stat().st_size else "the file is empty"
        raise InputError(f"{path.name} cannot be decoded: {cause}") from error


def _blocks(file: soundfile.SoundFile) -> Iterator[Samples]:
    while len(block := file.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
        yield block


def _longer_mp3(file: soundfile.SoundFile, path: Path) -> tuple[int, Iterator[Samples]] | None:
    """The length and blocks of an MP3 that libsndfile would cut short.

    It stops at the length in the file's tag, which joined files outrun, or with no tag at a guess from the first frame.
    """
    data, tags = _MP3_LENGTH_TAG.subn(rb"\1\0\0\0\0", path.read_bytes(), count=1)
    try:
        frames = miniaudio.mp3_get_info(data).num_frames
        if frames <= file.frames + tags * _MP3_PADDING:
            return None
        pieces = miniaudio.stream_memory(data, miniaudio.SampleFormat.FLOAT32, file.channels, file.samplerate, 1 << 14)
    except miniaudio.DecodeError:
        return None
    return frames, (np.frombuffer(piece, np.float32).reshape(-1, file.channels) for piece in pieces)


def _promised_frames(file: soundfile.SoundFile) -> int:
    """libsndfile shortens a truncated WAV or AIFF to what is there, and says so only in its log."""
    found = re.search(r"(?m)^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info)
    if found and int(found[2]) < int(found[1]) < 0x7FFF0000:  # a streamed WAV claims the greatest length
        return file.frames * int(found[1]) // max(int(found[2]), 1)
    return file.frames if file.format != "MP3" and file.frames < 1 << 40 else 0  # else it is a guess, or unknown
