"""Audio with its timed words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from parrotlet.audio.files import save_audio
from parrotlet.audio.samples import Samples
from parrotlet.files import PathLike
from parrotlet.synthesis.subtitles import SUBTITLE_FORMATS, save_subtitles
from parrotlet.synthesis.times import TimedMark, TimedWord
from parrotlet.text.words import Skipped


@dataclass(slots=True, eq=False)
class Speech:
    """All of a text, or one chunk of a stream, whose times and spans count from the start of that stream."""

    samples: Samples
    rate: int
    words: list[TimedWord] = field(default_factory=list)
    """In a chunk, the words that start in it."""
    marks: list[TimedMark] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    source: str = field(default="", repr=False)
    """The text that the spans point into. A chunk has none."""

    @classmethod
    def joined(cls, chunks: Sequence["Speech"], source: str = "") -> "Speech":
        return cls(
            np.concatenate([chunk.samples for chunk in chunks]),
            chunks[0].rate,
            [word for chunk in chunks for word in chunk.words],
            [mark for chunk in chunks for mark in chunk.marks],
            [skipped for chunk in chunks for skipped in chunk.skipped],
            source,
        )

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def save(self, path: PathLike) -> None:
        """The audio as .wav, .flac, .mp3 or .opus, or the words and their times as .srt, .vtt or .json."""
        if Path(path).suffix[1:].lower() in SUBTITLE_FORMATS:
            save_subtitles(path, self.words, self.marks, self.source)
        else:
            # In slices, so that an hour of speech is not copied whole, and Ctrl-C is heard.
            starts = range(0, len(self.samples), 10 * self.rate)
            save_audio(path, (self.samples[start : start + starts.step] for start in starts), self.rate)

    def play(self) -> None:
        from parrotlet.audio.speaker import play

        play([self.samples], self.rate)
