"""Putting AAC into an .m4a or .m4b file, with tags, chapters and a cover, and without encoding it again."""

import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from parrotlet.audio.ffmpeg import FfmpegError, file_argument, run_ffmpeg
from parrotlet.audio.formats.aac import FRAME_SAMPLES
from parrotlet.audio.id3 import ChapterMark, id3, media_type
from parrotlet.errors import OutputError, ParrotletWarning
from parrotlet.files import PathLike, replacing

_AUDIOBOOK = "-metadata media_type=2 -metadata genre=Audiobook".split()  # so Apple's players file it as a book


def save_mp4(
    path: PathLike,
    adts: Iterable[bytes],
    rate: int,
    tags: Mapping[str, str],
    cover: bytes | None = None,
    chapters: Sequence[ChapterMark] = (),
) -> None:
    """Times count from the first sample after the encoder's priming, which players are told to skip."""
    priming = FRAME_SAMPLES / rate
    # A tag before the audio needs no escaping, and spares a second input, beside which ffmpeg reads a pipe very slowly.
    chapters = [ChapterMark(title, start + priming, end + priming) for title, start, end in chapters]
    tag = id3(tags, cover if cover and _is_picture(cover) else None, chapters)
    arguments = f"-itsoffset {-priming:.6f} -f aac -i pipe:0 -map 0 -c copy -movflags +faststart -f ipod".split()
    arguments += ["-brand", "M4B ", *_AUDIOBOOK] if Path(path).suffix.lower() == ".m4b" else []
    with replacing(path) as file:
        try:
            run_ffmpeg([*arguments, file_argument(file.name)], itertools.chain([tag], adts))
        except FfmpegError as error:
            raise OutputError(f"cannot write {path}: {error}") from error


def _is_picture(cover: bytes) -> bool:
    """A damaged cover must not cost the book."""
    demuxer = "png_pipe" if media_type(cover) == b"image/png" else "jpeg_pipe"
    try:
        run_ffmpeg(["-f", demuxer, "-i", "pipe:0", "-f", "null", "-"], [cover])
    except FfmpegError:
        warnings.warn("the cover is damaged, and is left out", ParrotletWarning, stacklevel=1)
        return False
    return True
