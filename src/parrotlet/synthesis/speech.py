"""Audio with its timed words, and writing it to files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from parrotlet.audio.encoding import Encoder, stored_rate
from parrotlet.audio.files import save_audio
from parrotlet.audio.resample import resampled
from parrotlet.audio.samples import Samples
from parrotlet.files import Inputs, PathLike
from parrotlet.synthesis.subtitles import SUBTITLE_FORMATS, TimedMark, TimedWord, replacing_audio, save_subtitles
from parrotlet.text.words import Skipped

_SECONDS_PER_BYTE = 0.1  # of UTF-8: more than either language takes
_MOST_RESERVED_SECONDS = 1800


@dataclass(slots=True, eq=False)
class Speech:
    """Audio with its timed words: all of a text from `Voice.say`, or one chunk from `Voice.stream`.

    Times are in seconds. In a chunk, times and spans count from the start of the stream.

    Attributes:
        samples: Mono float32 audio, of shape (samples,). Full scale is -1 to 1.
        rate: The sample rate, in Hz.
        words: The words in order, or in a chunk those that start in it. Each has `written`, `spoken`, `start`, `end`,
            `span` (its start and end in the text), `punctuation` (the pause mark after it, if any) and `phones`, each
            with its `symbol`, `viseme`, `start` and `end`.
        marks: SSML's marks, each with its `name` and `time`.
        skipped: The stretches of the text that could not be spoken.
        source: The text that the spans point into. A chunk has none.
    """

    samples: Samples
    rate: int
    words: list[TimedWord] = field(default_factory=list)
    marks: list[TimedMark] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    source: str = field(default="", repr=False)

    @classmethod
    def joined(cls, chunks: Iterable["Speech"], source: str = "") -> "Speech":
        """Join the chunks of one stream.

        Args:
            chunks: In order, from the first.
            source: The stream's text, from which subtitles take their punctuation.
        """
        whole, filled = cls(np.zeros(0, np.float32), 0, source=source), 0
        for chunk in chunks:
            if not whole.rate:
                # Room that is never written costs nothing, and a large array gets large pages.
                seconds = min(_SECONDS_PER_BYTE * len(source.encode(errors="ignore")), _MOST_RESERVED_SECONDS)
                whole.samples, whole.rate = np.empty(int(seconds * chunk.rate), np.float32), chunk.rate
            start, filled = filled, filled + len(chunk.samples)
            if filled > len(whole.samples):  # in place: concatenating at the end would need the memory twice
                whole.samples.resize(filled + start // 8, refcheck=False)
            whole.samples[start:filled] = chunk.samples
            whole.words += chunk.words
            whole.marks += chunk.marks
            whole.skipped += chunk.skipped
        whole.samples.resize(filled, refcheck=False)
        return whole

    @property
    def seconds(self) -> float:
        """The length of the audio."""
        return len(self.samples) / self.rate

    def encode(self, format: str) -> bytes:
        """Give the audio as bytes, at its own `rate`. Opus takes the next rate that it has.

        Args:
            format: `"wav"`, `"flac"`, `"mp3"` or `"opus"` for a whole file. `"pcm"` (16-bit, little-endian), `"ulaw"`
                or `"alaw"` for bare samples, of which a stream's chunks can be sent one after another. Telephones
                need speech that was made with `sample_rate=8000`.

        Raises:
            InputError: The format is unknown, or cannot hold this rate.
        """
        rate = stored_rate(format, self.rate)
        encoder = Encoder(format, rate)
        for piece in resampled(self._slices(), self.rate, rate):
            encoder.add(piece)
        encoder.close()
        return encoder.take()

    def save(self, path: PathLike) -> None:
        """Write a file, in the format that its name asks for. An old file is replaced only once the new one is whole.

        Args:
            path: Ends in `.wav`, `.flac`, `.mp3`, `.opus`, `.pcm`, `.ulaw` or `.alaw` for the audio, or in `.srt`,
                `.vtt` or `.json` for the words and their times.

        Raises:
            InputError: The name ends in none of these, or the format cannot hold this rate.
            OutputError: The file cannot be written.
        """
        if Path(path).suffix[1:].lower() in SUBTITLE_FORMATS:
            save_subtitles(path, self.words, self.marks, self.source)
        else:
            with replacing_audio(path):
                save_audio(path, self._slices(), self.rate)

    def play(self) -> None:
        """Play the audio on the default sound device, and return when it ends.

        Raises:
            OutputError: There is no sound device, or it stops.
        """
        from parrotlet.audio.speaker import play

        play([self.samples], self.rate)

    def _slices(self) -> Iterator[Samples]:
        """So that an hour of speech is not copied whole, and Ctrl-C is heard."""
        starts = range(0, len(self.samples), 10 * self.rate)
        return (self.samples[start : start + starts.step] for start in starts)


def record(
    path: PathLike,
    chunks: Iterable[Speech],
    rate: int,
    *,
    tags: Mapping[str, str] | None = None,
    cover: bytes | None = None,
    subtitles: Sequence[str] = (),
    source: str = "",
    inputs: Inputs = (),
) -> None:
    """Audio is written as it comes, and not kept. `subtitles` lists formats; the words' spans point into `source`."""

    def pieces() -> Iterator[Samples]:
        words: list[TimedWord] = []
        marks: list[TimedMark] = []
        for chunk in chunks:
            if subtitles:
                words += chunk.words
                marks += chunk.marks
            yield chunk.samples
        for kind in subtitles:  # before the audio takes its place, so that a failure here leaves the old audio
            save_subtitles(Path(path).with_suffix(f".{kind}"), words, marks, source)

    with replacing_audio(path, subtitles, inputs):
        save_audio(path, pieces(), rate, tags, cover=cover)
