"""Saving audio in the format that a file's name asks for."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from parrotlet.audio.samples import Samples
from parrotlet.audio.wav import write_wav
from parrotlet.errors import InputError
from parrotlet.files import PathLike, replacing

AUDIO_FORMATS = ("wav", "flac", "mp3", "opus")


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
    tags = {name: text for name, text in (tags or {}).items() if text}
    with replacing(path) as file:
        if kind == "wav":
            write_wav(file, pieces, rate, tags)
        else:
            from parrotlet.audio.compressed import write_compressed

            write_compressed(file, pieces, rate, kind, tags)
