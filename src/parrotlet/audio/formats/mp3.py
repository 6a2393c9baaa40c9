"""MP3, through LAME. libsndfile has it too, but cannot ask it for less effort, and so takes five times as long."""

import struct
from collections.abc import Mapping

import lameenc

from parrotlet.audio.id3 import id3
from parrotlet.audio.samples import Samples, pcm16

# By sample rate. A constant bit rate lets players seek exactly, and reckon the length of a stream that gives none.
_KILOBITS = {8000: 32, 11025: 40, 12000: 40, 16000: 56, 22050: 80, 24000: 80, 32000: 96, 44100: 128, 48000: 128}
_QUALITY = 7  # no search for the best shape of noise, which at these bit rates measures no better on speech
_DELAY_SAMPLES = 576


class Mp3:
    rates = tuple(_KILOBITS)

    def __init__(self, rate: int, tags: Mapping[str, str]) -> None:
        self._rate, self._tags = rate, tags
        self._lame = lame = lameenc.Encoder()
        lame.set_channels(1)
        lame.set_in_sample_rate(rate)
        lame.set_out_sample_rate(rate)
        lame.set_bit_rate(_KILOBITS[rate])
        lame.set_quality(_QUALITY)
        lame.encode(b"")  # starts it, without which it cannot be flushed
        self._frame_header, self._size = b"", 0

    def encode(self, samples: Samples) -> bytes:
        return self._counted(bytes(self._lame.encode(pcm16(samples))))

    def flush(self) -> bytes:
        return self._counted(bytes(self._lame.flush()))

    def header(self, sample_count: int | None) -> bytes:
        return id3(self._tags) + (b"" if sample_count is None else self._info_frame(sample_count))

    def _counted(self, frames: bytes) -> bytes:
        self._frame_header += frames[: 4 - len(self._frame_header)]
        self._size += len(frames)
        return frames

    def _info_frame(self, sample_count: int) -> bytes:
        """Xing's and LAME's tags, by which decoders drop the silence that the encoder adds at each end."""
        kilobits = _KILOBITS[self._rate]
        frame_samples, side_bytes = (1152, 17) if self._rate >= 32_000 else (576, 9)
        mean_bytes = frame_samples * kilobits * 125 / self._rate
        frames, size = round(self._size / mean_bytes), int(mean_bytes) + self._size
        padding = (frames * frame_samples - _DELAY_SAMPLES - sample_count) % 4096
        seek_points = bytes(256 * percent // 100 for percent in range(100))
        frame = self._frame_header + bytes(side_bytes)
        frame += struct.pack(">4sIII100s4x", b"Info", 0b1111, frames, size, seek_points)
        gaps = (_DELAY_SAMPLES << 12 | padding).to_bytes(3)
        frame += struct.pack(">9sB10xB3s4xI2x", b"LAME3.100", 1, kilobits, gaps, size)
        return (frame + _crc16(frame).to_bytes(2)).ljust(int(mean_bytes), b"\0")


def _crc16(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 * (crc & 1)
    return crc
