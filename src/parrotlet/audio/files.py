"""Writing audio to a file, in the format that its name asks for."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from parrotlet.audio.encoding import Encoder, stored_rate
from parrotlet.audio.formats.wav import LARGEST_SIZE
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError, OutputError
from parrotlet.files import PathLike, replacing
from parrotlet.threads import in_order

_MP4_FORMATS = ("m4a", "m4b")
AUDIO_FORMATS = ("wav", "flac", "mp3", "opus")
"""Those that hold tags, and need no ffmpeg."""
BARE_FORMATS = ("pcm", "ulaw", "alaw")
FILE_FORMATS = (*AUDIO_FORMATS, *_MP4_FORMATS, "aac", *BARE_FORMATS)
_LONGEST_TAG = 1000  # characters, so that all fit one page of Ogg


def audio_format(path: PathLike) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in FILE_FORMATS:
        raise InputError(f"cannot tell the audio format of {path}: end its name in .{', .'.join(FILE_FORMATS)}")
    return kind


def codec_name(kind: str) -> str:
    """That of a file's format. Refuses one that needs ffmpeg if there is none, so ask before any work."""
    if kind not in ("aac", *_MP4_FORMATS):
        return kind
    from parrotlet.audio.ffmpeg import require_ffmpeg

    require_ffmpeg(f"writing .{kind}")
    return "aac"


def save_audio(
    path: PathLike,
    pieces: Iterable[Samples],
    rate: int,
    tags: Mapping[str, str] | None = None,
    cover: bytes | None = None,
) -> None:
    """Writes as the pieces come, and touches `path` only once all are written.

    The tags are `title`, `album`, `artist` and `tracknumber`. The cover is a JPEG or a PNG.
    """
    kind = audio_format(path)
    # A title may come from a file's name, whose bytes need not be Unicode.
    tags = {name: text[:_LONGEST_TAG].encode(errors="replace").decode() for name, text in (tags or {}).items() if text}
    if kind in _MP4_FORMATS:
        from parrotlet.audio.mp4 import save_mp4

        encoder = Encoder(codec_name(kind), stored_rate("aac", rate))
        save_mp4(path, _encoded(encoder, pieces), rate, tags, cover)
        return
    with replacing(path) as file:
        write_audio(file, pieces, rate, kind, tags, cover, rewind=file.seekable())


def _encoded(encoder: Encoder, pieces: Iterable[Samples]) -> Iterator[bytes]:
    for piece in pieces:
        encoder.add(piece)
        yield encoder.take()
    encoder.close()
    yield encoder.take()


def write_audio(
    file: BinaryIO,
    pieces: Iterable[Samples],
    rate: int,
    kind: str,
    tags: Mapping[str, str],
    cover: bytes | None = None,
    *,
    rewind: bool,
) -> None:
    """Each piece is passed on at once. With `rewind`, it goes back at the end to give the header the length."""
    file_rate = stored_rate(kind, rate)
    if cover:
        from parrotlet.audio.covers import EncoderWithCover
    encoder = EncoderWithCover(kind, file_rate, tags, cover) if cover else Encoder(kind, file_rate, tags)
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
    for _ in map(write, steps) if kind in ("wav", *BARE_FORMATS) else in_order(write, steps, 1, ahead=8):
        pass
    if rewind:
        file.seek(0)
        file.write(encoder.header())
