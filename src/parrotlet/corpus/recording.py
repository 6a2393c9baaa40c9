"""An audio file as the fast voice hears it: mono, at 24 kHz and at one level."""

import functools
import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from scipy.signal import butter, resample_poly, sosfilt

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.models.fast_voice.spectra import log_mel
from parrotlet.synthesis.fast.framing import FRAMES_PER_STEP, HOP_SAMPLES, RATE
from parrotlet.synthesis.fast.loudness import TARGET_DB
from parrotlet.synthesis.fast.render import Floats

STEP_SAMPLES = FRAMES_PER_STEP * HOP_SAMPLES
MAX_MINUTES = 90

_BLOCK_SAMPLES = 1 << 20
_SHORTEST_SECONDS = 0.1
_RUMBLE_HZ = 40
_FLAT_RUN = 3  # samples at the peak in a row, which a rounded wave hardly has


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
    """No more than about `seconds` of it. Raises InputError, whose message leaves the file's name to the caller."""
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
            rate, promised = file.samplerate, min(_promised_frames(file), seconds * file.samplerate)
            if not 4000 <= rate <= 384_000:
                raise InputError(f"has a sample rate of {rate} Hz")
            mono, powers = _mixed(file, np.full(file.channels, 1 / file.channels, np.float32), seconds)
            if cancel := bool(np.einsum("i,i", mono, mono) < powers.max() / (2 * file.channels**2)):
                file.seek(0)
                mono, _ = _mixed(file, np.eye(file.channels, dtype=np.float32)[powers.argmax()], seconds)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        advised = f"{error.error_string.rstrip('.')}. If it plays, convert it to WAV with ffmpeg"
        raise InputError(f"cannot be decoded: {advised if path.stat().st_size else 'the file is empty'}") from error
    if len(mono) < promised - rate // 10:
        raise InputError(f"is cut short: it holds {len(mono) / rate:.1f} s of {promised / rate:.1f} s")
    if len(mono) < rate * _SHORTEST_SECONDS:
        raise InputError(f"holds only {len(mono) / rate:.2f} s of audio")
    if not np.isfinite(powers).all():
        raise InputError("holds samples that are not numbers")
    samples = _without_rumble(at_rate(mono, rate, RATE))
    samples = np.pad(samples, (0, -len(samples) % STEP_SAMPLES))
    if step_power(samples).max() < 1e-9:
        raise InputError("is silent")
    return Recording(levelled(samples), len(mono) / rate, rate, _clipped_share(mono), cancel)


def seconds_of_largest(paths: Iterable[Path]) -> float:
    """By its header alone. A file that cannot be read counts for nothing."""
    try:
        with max(filter(os.path.isfile, paths), key=os.path.getsize).open("rb") as stream:
            return soundfile.info(stream).duration
    except (OSError, ValueError, soundfile.LibsndfileError):
        return 0


def at_rate(samples: Samples, rate: int, new_rate: int) -> Samples:
    """For a whole recording, ten times faster than the streaming resampler."""
    return samples if rate == new_rate else resample_poly(samples, new_rate, rate, window=("kaiser", 8.0))


def mel_of(samples: Samples) -> Floats:
    """The fast voice's log-mel, made in blocks so that a long recording takes little memory."""
    size = _BLOCK_SAMPLES // HOP_SAMPLES * HOP_SAMPLES
    padded = torch.from_numpy(np.pad(samples, HOP_SAMPLES))
    blocks = [log_mel(padded[start : start + size + 2 * HOP_SAMPLES])[1:-1] for start in range(0, len(samples), size)]
    return torch.cat(blocks).numpy()


def step_power(samples: Samples) -> Floats:
    steps = samples.reshape(-1, STEP_SAMPLES)
    return np.einsum("ij,ij->i", steps, steps) / STEP_SAMPLES


def levelled(samples: Samples) -> Samples:
    """At the level at which the bundled voices speak."""
    power = step_power(samples)
    loud = np.quantile(power[power >= power.max() / 1000], 0.95)  # not the peak, which may be a bump
    return samples * math.sqrt(10 ** (TARGET_DB / 10) / max(power[power >= loud / 100].mean(), 1e-12))


def _mixed(file: soundfile.SoundFile, weights: Floats, seconds: float) -> tuple[Samples, Floats]:
    """The channels' weighted sum, and the energy of each. In blocks, since a damaged header may claim any length."""
    blocks, powers, count = [np.zeros(0, np.float32)], np.zeros_like(weights), 0
    while count < seconds * file.samplerate and len(block := file.read(_BLOCK_SAMPLES, "float32", always_2d=True)):
        blocks.append(np.einsum("ij,j->i", block, weights))
        powers += np.einsum("ij,ij->j", block, block)
        if (count := count + len(block)) > 60 * MAX_MINUTES * file.samplerate:
            raise InputError(f"is longer than {MAX_MINUTES} minutes: cut it, and its text, into parts")
    return np.concatenate(blocks), powers


def _promised_frames(file: soundfile.SoundFile) -> int:
    """libsndfile shortens a truncated WAV or AIFF to what is there, and says so only in its log."""
    found = re.search(r"(?m)^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info)
    if found and int(found[2]) < int(found[1]) < 0x7FFF0000:  # a streamed WAV claims the greatest length
        return file.frames * int(found[1]) // max(int(found[2]), 1)
    return file.frames if file.format != "MP3" and file.frames < 1 << 40 else 0  # else it is a guess, or unknown


def _without_rumble(samples: Samples) -> Samples:
    return sosfilt(_rumble_filter(), samples - samples.mean())


@functools.cache
def _rumble_filter() -> Floats:
    return butter(2, _RUMBLE_HZ, "high", fs=RATE, output="sos").astype(np.float32)


def _clipped_share(samples: Samples) -> float:
    """By flat tops, so that it is found in a recording that was turned down afterwards."""
    level = np.abs(samples)
    at_peak = np.flatnonzero(level >= 0.999 * level.max())
    in_runs = np.count_nonzero(at_peak[_FLAT_RUN - 1 :] - at_peak[: 1 - _FLAT_RUN] == _FLAT_RUN - 1)
    return len(at_peak) / len(samples) if in_runs >= 10 else 0.0
