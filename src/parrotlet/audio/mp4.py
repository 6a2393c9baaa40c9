"""Putting AAC into an .m4a or .m4b file, with tags, chapters and a cover, and without encoding it again."""

import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.audio.ffmpeg import FfmpegError, file_argument, run_ffmpeg
from parrotlet.audio.formats.aac import FRAME_SAMPLES
from parrotlet.errors import OutputError, ParrotletWarning
from parrotlet.files import PathLike, replacing

_AUDIOBOOK = {"media_type": "2", "genre": "Audiobook"}  # by which Apple's players file it as a book


class ChapterMark(NamedTuple):
    title: str
    start: int
    """In samples."""
    end: int


def save_mp4(
    path: PathLike,
    adts: Iterable[bytes],
    rate: int,
    tags: Mapping[str, str],
    cover: bytes | None = None,
    chapters: Sequence[ChapterMark] = (),
) -> None:
    """Times count from the first sample after the encoder's priming, which players are told to skip."""
    is_book = Path(path).suffix.lower() == ".m4b"
    with tempfile.TemporaryDirectory(prefix="parrotlet-") as place, replacing(path) as file:
        metadata, picture = Path(place, "metadata"), Path(place, "cover")
        text = "".join(_metadata({**tags, **(_AUDIOBOOK if is_book else {})}, chapters, rate))
        metadata.write_bytes(text.encode(errors="replace"))
        inputs = ["-itsoffset", f"{-FRAME_SAMPLES / rate:.6f}", "-f", "aac", "-i", "pipe:0"]
        inputs += ["-f", "ffmetadata", "-i", file_argument(metadata)]
        outputs = "-map 0:a -map_metadata 1 -map_chapters 1 -c copy -movflags +faststart -f ipod".split()
        if cover and _is_picture(cover):
            picture.write_bytes(cover)
            inputs += ["-f", _demuxer(cover), "-i", file_argument(picture)]
            outputs += ["-map", "2:v", "-disposition:v", "attached_pic"]
        try:
            run_ffmpeg([*inputs, *outputs, "-brand", "M4B " if is_book else "M4A ", file_argument(file.name)], adts)
        except FfmpegError as error:
            raise OutputError(f"cannot write {path}: {error}") from error


def _metadata(tags: Mapping[str, str], chapters: Sequence[ChapterMark], rate: int) -> Iterator[str]:
    yield ";FFMETADATA1\n"
    for name, text in tags.items():
        yield f"{name.replace('tracknumber', 'track')}={_escaped(text)}\n"
    for title, start, end in chapters:
        yield f"[CHAPTER]\nTIMEBASE=1/{rate}\nSTART={start}\nEND={end}\ntitle={_escaped(title)}\n"


def _escaped(text: str) -> str:
    """ffmpeg joins the next line to one that ends in a backslash, even an escaped one, so a space follows that."""
    return re.sub(r"[=;#\\]", r"\\\g<0>", re.sub(r"[\0\r\n]", " ", text)) + " " * text.endswith("\\")


def _demuxer(cover: bytes) -> str:
    return "png_pipe" if cover.startswith(b"\x89PNG") else "jpeg_pipe"


def _is_picture(cover: bytes) -> bool:
    """A damaged cover must not cost the book."""
    try:
        run_ffmpeg(["-f", _demuxer(cover), "-i", "pipe:0", "-f", "null", "-"], [cover])
    except FfmpegError:
        warnings.warn("the cover is damaged, and is left out", ParrotletWarning, stacklevel=1)
        return False
    return True
