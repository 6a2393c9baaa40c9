"""FLAC, MP3 and Opus, through libsndfile."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

import soundfile

from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples

# Each format's arguments, and the only rates that it takes.
CODECS: dict[str, tuple[dict[str, Any], tuple[int, ...]]] = {
    "flac": ({"format": "FLAC", "subtype": "PCM_16"}, ()),
    "mp3": (
        {"format": "MP3", "subtype": "MPEG_LAYER_III"},
        (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000),
    ),
    # About 53 kbit/s. Under 50, the encoder turns to a mode that is less than half as fast.
    "opus": ({"format": "OGG", "subtype": "OPUS", "compression_level": 0.8}, (8000, 12000, 16000, 24000, 48000)),
}


def write_compressed(file: BinaryIO, pieces: Iterable[Samples], rate: int, kind: str, tags: Mapping[str, str]) -> None:
    """Encodes on a second thread, beside the speech that feeds it.

    That also keeps Ctrl-C out of libsndfile's callbacks, where an exception would be printed and lost.
    """
    arguments, rates = CODECS[kind]
    file_rate = next((allowed for allowed in rates if allowed >= rate), max(rates, default=rate))
    sink = _Sink(file)
    with ThreadPoolExecutor(1) as encoder:
        sound = encoder.submit(soundfile.SoundFile, sink, "w", file_rate, 1, **arguments).result()
        try:
            for name, text in tags.items():
                setattr(sound, name, text)
            writing = encoder.submit(sink.check)
            for piece in resampled(pieces, rate, file_rate):
                writing.result()
                sink.check()
                writing = encoder.submit(sound.write, piece.clip(-1, 1))
            writing.result()
        finally:
            encoder.submit(sound.close).result()
    sink.check()


class _Sink:
    """A file that keeps its first error for later, because libsndfile's encoders ignore a write that fails."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._error: OSError | None = None

    def write(self, data: bytes) -> int:
        self._attempt("write", data)
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._attempt("seek", offset, whence)

    def tell(self) -> int:
        return self._attempt("tell")

    def check(self) -> None:
        if self._error:
            raise self._error

    def _attempt(self, method: str, *arguments: object) -> int:
        try:
            return getattr(self._file, method)(*arguments)
        except OSError as error:
            self._error = self._error or error
            return 0
