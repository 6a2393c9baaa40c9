"""AAC in ADTS frames, through ffmpeg. Such streams can be joined end to end."""

import collections
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from parrotlet.audio.ffmpeg import Ffmpeg, require_ffmpeg
from parrotlet.audio.samples import Samples, pcm16

FRAME_SAMPLES = 1024
"""The encoder puts one frame before the first sample (its priming), and pads the last."""
ENCODER = ("-c:a", "aac", "-aac_coder", "fast", "-aac_pns", "0", "-q:a", "1")
"""About 56 kbit/s at 24 kHz. The default coder at a constant bit rate takes over four times as long."""

_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)  # as a header numbers them
_HEADER_BYTES = 7


class Aac:
    rates = _RATES[::-1]

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        require_ffmpeg("AAC")
        # Left to probe its input, ffmpeg would wait for five seconds of it.
        source = f"-probesize 32 -analyzeduration 1 -f s16le -ar {rate} -ac 1 -i pipe:0".split()
        self._ffmpeg = Ffmpeg([*source, *ENCODER, "-f", "adts", "pipe:1"])
        self._made: collections.deque[bytes] = collections.deque()
        self._reader = threading.Thread(target=_collect, args=(self._ffmpeg.output, self._made), daemon=True)
        self._reader.start()

    def encode(self, samples: Samples) -> bytes:
        """Gives what ffmpeg has made so far, and does not wait for the rest."""
        self._ffmpeg.write(pcm16(samples))
        return self._taken()

    def flush(self) -> bytes:
        self._ffmpeg.finish()
        self._reader.join()
        return self._taken()

    def header(self, sample_count: int | None) -> bytes:
        return b""

    def _taken(self) -> bytes:
        return b"".join([self._made.popleft() for _ in range(len(self._made))])


def _collect(output: IO[bytes], made: collections.deque[bytes]) -> None:
    with output:
        while data := os.read(output.fileno(), 1 << 16):
            made.append(data)


def length_of(path: Path) -> tuple[int, int]:
    """The samples in a file that `Aac` made, with priming and padding, and their rate."""
    frames = rate = 0
    with path.open("rb") as file:
        while header := file.read(_HEADER_BYTES):
            size, index = int.from_bytes(header[3:6]) >> 5 & 0x1FFF, header[2] >> 2 & 0xF
            file.seek(size - _HEADER_BYTES, os.SEEK_CUR)
            frames, rate = frames + 1, _RATES[index]
    return frames * FRAME_SAMPLES, rate
