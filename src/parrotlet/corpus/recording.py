"""Decoding audio files: as a mono stream of any length, or whole, at 24 kHz and at one level."""

import contextlib
import functools
import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import miniaudio
import numpy as np
import soundfile

from parrotlet.audio.ffmpeg import FfmpegError, file_argument, has_ffmpeg, run_ffmpeg
from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, RATE
from parrotlet.audio.samples import Floats, Samples
from parrotlet.errors import InputError
from parrotlet.synthesis.fast import TARGET_DB

_BLOCK_SAMPLES = 1 << 18
_MP3_LENGTH_TAG = re.compile(rb"(?s)(\xff[\xe0-\xff].{2,4}\0{7,32})(?:Xing|Info)")
_FFMPEG_CONTAINERS = "mov,aac,matroska,asf,amr,ac3,ape,wv,ogg"  # and no playlist, which could name other files
_MP3_PADDING = 4 * 1152  # samples that the tag rightly leaves out, at most

STEP_SAMPLES = FRAMES_PER_STEP * HOP_SAMPLES
MAX_MINUTES = 90

_SHORTEST_SECONDS = 0.1
_RUMBLE_HZ = 40
_FLAT_RUN = 3  # samples at the peak in a row, which a rounded wave hardly has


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
        with stream, contextlib.ExitStack() as stack:
            try:
                file = soundfile.SoundFile(stream.fileno(), closefd=False)
            except soundfile.LibsndfileError:
                if not (has_ffmpeg() and path.stat().st_size):
                    raise
                file = soundfile.SoundFile(_decoded(path, Path(stack.enter_context(tempfile.TemporaryDirectory()))))
            with file:
                yield Stream(file, path)
    except soundfile.LibsndfileError as error:
        advice = "convert it to WAV with ffmpeg" if has_ffmpeg() else "install ffmpeg, or convert it to WAV"
        cause = f"{error.error_string.rstrip('.')}. If it plays, {advice}"
        raise InputError(
            f"{path.name} cannot be decoded: {cause if path.stat().st_size else 'the file is empty'}"
        ) from error


def _decoded(path: Path, folder: Path) -> Path:
    """A WAV of what libsndfile does not know, such as a phone's .m4a."""
    source = ["-xerror", "-protocol_whitelist", "file", "-format_whitelist", _FFMPEG_CONTAINERS]
    wav = folder / "decoded.wav"
    try:
        run_ffmpeg([*source, "-i", file_argument(path), "-map", "0:a:0", "-rf64", "auto", file_argument(wav)])
    except FfmpegError as error:
        raise InputError(f"{path.name} cannot be decoded: {error}") from error
    return wav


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


class Recording(NamedTuple):
    samples: Samples
    """A whole number of steps."""
    seconds: float
    source_rate: int
    clipped_share: float
    """Of its samples."""
    channels_cancel: bool
    """If so, only the louder channel was taken."""


def read_recording(path: Path, seconds: float = math.inf) -> Recording:
    """No more than about `seconds` of it. Errors begin with the file's name."""
    pieces, count = [], 0
    with streamed(path) as stream:
        for piece in stream.pieces:
            pieces.append(piece)
            if (count := count + len(piece)) >= seconds * stream.rate:
                break
            if count > 60 * MAX_MINUTES * stream.rate:  # counted, since a damaged header may claim any length
                raise InputError(f"{path.name} is longer than {MAX_MINUTES} minutes: cut it, and its text, into parts")
    if count < stream.rate * _SHORTEST_SECONDS:
        raise InputError(f"{path.name} holds only {count / stream.rate:.2f} s of audio")
    mono = np.concatenate(pieces)
    pieces.clear()
    samples = _without_rumble(at_rate(mono, stream.rate, RATE))
    samples = np.pad(samples, (0, -len(samples) % STEP_SAMPLES))
    if step_power(samples).max() < 1e-9:
        raise InputError(f"{path.name} is silent")
    return Recording(levelled(samples), count / stream.rate, stream.rate, _clipped_share(mono), stream.channels_cancel)


def seconds_of_largest(paths: Iterable[Path]) -> float:
    """By its header alone. A file that cannot be read counts for nothing."""
    try:
        with streamed(max(filter(os.path.isfile, paths), key=os.path.getsize)) as stream:
            return stream.seconds
    except (OSError, ValueError):
        return 0


def at_rate(samples: Samples, rate: int, new_rate: int) -> Samples:
    """For a whole recording, ten times faster than the streaming resampler."""
    if rate == new_rate:
        return samples
    from scipy.signal import resample_poly  # which takes most of a second to import

    return resample_poly(samples, new_rate, rate, window=("kaiser", 8.0))


def step_power(samples: Samples) -> Floats:
    steps = samples.reshape(-1, STEP_SAMPLES)
    return np.einsum("ij,ij->i", steps, steps) / STEP_SAMPLES


def levelled(samples: Samples) -> Samples:
    """At the level at which the bundled voices speak."""
    power = step_power(samples)
    loud = np.quantile(power[power >= power.max() / 1000], 0.95)  # not the peak, which may be a bump
    return samples * math.sqrt(10 ** (TARGET_DB / 10) / max(power[power >= loud / 100].mean(), 1e-12))


def _without_rumble(samples: Samples) -> Samples:
    from scipy.signal import sosfilt

    return sosfilt(_rumble_filter(), samples - samples.mean())


@functools.cache
def _rumble_filter() -> Floats:
    from scipy.signal import butter

    return butter(2, _RUMBLE_HZ, "high", fs=RATE, output="sos").astype(np.float32)


def _clipped_share(samples: Samples) -> float:
    """By flat tops, so that it is found in a recording that was turned down afterwards."""
    level = np.abs(samples)
    at_peak = np.flatnonzero(level >= 0.999 * level.max())
    in_runs = np.count_nonzero(at_peak[_FLAT_RUN - 1 :] - at_peak[: 1 - _FLAT_RUN] == _FLAT_RUN - 1)
    return len(at_peak) / len(samples) if in_runs >= 10 else 0.0
