"""Samples to the bytes of a format, in one way for files and for streams."""

import importlib
from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol

from parrotlet.audio.resample import checked_rate
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError

_MODULES = {
    "mp3": "mp3",
    "opus": "sndfile",
    "flac": "sndfile",
    "wav": "wav",
    "pcm": "wav",
    "ulaw": "g711",
    "alaw": "g711",
    "aac": "aac",
}
FORMATS = tuple(_MODULES)
"""Each has a class of its name in its module of `formats`."""
_TELEPHONE_RATE = 8000
_LARGEST_EXACT_FLAC_RATE = 65_535


class Codec(Protocol):
    """Gives the same audio however the samples were cut into pieces."""

    rates: ClassVar[Sequence[int]]
    """The only ones that it takes, rising. Empty if it takes any."""

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None: ...

    def encode(self, samples: Samples) -> bytes: ...

    def flush(self) -> bytes: ...

    def header(self, sample_count: int | None) -> bytes:
        """What goes before all the rest, asked for once some of that exists. Every count gives one of the same size."""


def codec_of(kind: str) -> type[Codec]:
    if kind not in FORMATS:
        raise InputError(f"unknown audio format {kind!r}: choose from {', '.join(FORMATS)}")
    return getattr(importlib.import_module(f"parrotlet.audio.formats.{_MODULES[kind]}"), kind.title())


def default_rate(kind: str, voice_rate: int) -> int:
    """For a user who names none. Nothing in mu-law or A-law tells the rate, and what plays them assumes one."""
    return _TELEPHONE_RATE if kind in ("ulaw", "alaw") else stored_rate(kind, voice_rate)


def stored_rate(kind: str, rate: int) -> int:
    """The rate at which a format holds audio of this one: the next higher, if it has only a few."""
    if kind == "flac" and rate > _LARGEST_EXACT_FLAC_RATE and rate % 10:
        raise InputError(f"flac cannot hold {rate} Hz: choose a sample rate that is a multiple of 10")
    rates = codec_of(kind).rates
    return next((allowed for allowed in rates if allowed >= rate), max(rates, default=rate))


def requested_rate(kind: str, asked: object) -> int:
    """For a user who names one. Only Opus may round it up, since its players choose their own rate anyway."""
    rate = checked_rate(asked)
    stored = stored_rate(kind, rate)
    if stored != rate and kind != "opus":
        rates = ", ".join(map(str, codec_of(kind).rates))
        raise InputError(f"{kind} cannot hold {rate} Hz: choose a sample rate from {rates}")
    return stored


class Encoder:
    """The header goes out with the first bytes that are taken, and gives the length if that is known by then."""

    def __init__(self, kind: str, rate: int, tags: Mapping[str, str] | None = None) -> None:
        self.sample_count: int | None = None
        """Of the whole. `close` sets it, and a caller who knows it sooner may."""
        self._codec = codec_of(kind)(rate, tags or {})
        self._added = 0
        self._made: list[bytes] = []
        self._has_begun = self._is_closed = False

    def add(self, samples: Samples) -> None:
        self._added += len(samples)
        self._made.append(self._codec.encode(samples))

    def close(self) -> None:
        self._made.append(self._codec.flush())
        self.sample_count, self._is_closed = self._added, True

    def take(self) -> bytes:
        """What has been made since the last call."""
        made, self._made = self._made, []
        if not self._has_begun and (self._is_closed or any(made)):
            self._has_begun = True
            made.insert(0, self.header())
        return b"".join(made)

    def header(self) -> bytes:
        return self._codec.header(self.sample_count)
