"""Writing audio to a file, in the format that its name asks for."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from parrotlet.audio.encoding import Encoder, codec_of
from parrotlet.audio.formats.wav import LARGEST_SIZE
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError, OutputError
from parrotlet.files import PathLike, replacing
from parrotlet.threads import in_order

AUDIO_FORMATS = ("wav", "flac", "mp3", "opus")
_LONGEST_TAG = 1000  # characters, so that all fit one page of Ogg


def audio_format(path: PathLike) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in AUDIO_FORMATS:
        raise InputError(f"cannot tell the audio format of {path}: end its name in .{', .'.join(AUDIO_FORMATS)}")
    return kind


def save_audio(path: PathLike, pieces: Iterable[Samples], rate: int, tags: Mapping[str, str] | None = None) -> None:
    """Writes as the pieces come, and touches `path` only once all are written.

    The tags are `title`, `album`, `artist` and `tracknumber`.
    """
    kind = audio_format(path)
    # A title may come from a file's name, whose bytes need not be Unicode.
    tags = {name: text[:_LONGEST_TAG].encode(errors="replace").decode() for name, text in (tags or {}).items() if text}
    with replacing(path) as file:
        write_audio(file, pieces, rate, kind, tags, rewind=file.seekable())


def write_audio(
    file: BinaryIO, pieces: Iterable[Samples], rate: int, kind: str, tags: Mapping[str, str], *, rewind: bool
) -> None:
    """Each piece is passed on at once. With `rewind`, it goes back at the end to give the header the length."""
    rates = codec_of(kind).rates
    file_rate = next((allowed for allowed in rates if allowed >= rate), max(rates, default=rate))
    encoder = Encoder(kind, file_rate, tags)
    encoder.sample_count = 0 if rewind else None

    def write(piece: Samples | None) -> None:
        if piece is None:
            encoder.close()
        else:
            encoder.add(piece)
        file.write(encoder.take())
        file.flush()
        if kind == "wav" and rewind and file.tell() >= LARGEST_SIZE:
            raise OutputError("a WAV file holds at most 4 GiB: write FLAC, MP3 or Opus instead")

    # Compressing on a second thread runs beside the speech that feeds it.
    # It also keeps Ctrl-C out of libsndfile's callbacks, where an exception would be printed and lost.
    steps = itertools.chain(resampled(pieces, rate, file_rate), [None])
    for _ in map(write, steps) if kind == "wav" else in_order(write, steps, 1, ahead=8):
        pass
    if rewind:
        file.seek(0)
        file.write(encoder.header())
