"""A stream of speech to an audio file, with subtitles beside it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from parrotlet.audio.files import save_audio
from parrotlet.audio.samples import Samples
from parrotlet.files import Inputs, PathLike
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import replacing_audio, save_subtitles
from parrotlet.synthesis.times import TimedMark, TimedWord


def record(
    path: PathLike,
    chunks: Iterable[Speech],
    rate: int,
    *,
    tags: Mapping[str, str] | None = None,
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
        save_audio(path, pieces(), rate, tags)
