"""Recording a book as one M4B file. The chapters gather in a folder beside it, so a stopped run can carry on."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from parrotlet.audio.ffmpeg import require_ffmpeg
from parrotlet.audio.formats.aac import length_of
from parrotlet.audio.id3 import ChapterMark
from parrotlet.audio.mp4 import save_mp4
from parrotlet.documents.books import Book
from parrotlet.files import Inputs, PathLike, digest_of, replacing
from parrotlet.synthesis.book import Progress, Recorded, recorded_tracks
from parrotlet.synthesis.narration import Narration
from parrotlet.synthesis.output_folder import OutputFolder
from parrotlet.synthesis.routing import PAUSE_SECONDS
from parrotlet.synthesis.subtitles import JSON_VERSION, clock, replacing_audio
from parrotlet.text.words import Gap

_TIME = r"(\d+):(\d\d):(\d\d[,.]\d{3})"


class _Parts(OutputFolder):
    """It holds only unfinished work, so another book may replace that, and a part that has changed is made again."""

    state_name, state_format = ".parrotlet-parts.json", 1

    def holds(self, name: str, recipe: str) -> bool:
        path = self.path / name
        return path.is_file() and self._recipes.get(name, {}).get(digest_of(path)) == recipe

    def _is_own(self, name: str) -> bool:
        return self.knows(name) and (self.path / name).is_file()

    def _notes(self) -> dict[str, Any]:
        return {}

    def _read_notes(self, state: dict[str, Any]) -> None:
        pass


def record_m4b(
    book: Book,
    path: PathLike,
    narration: Narration,
    *,
    subtitles: Sequence[str] = (),
    inputs: Inputs = (),
    progress: Callable[[Progress], None] = lambda _: None,
) -> Recorded:
    """Each chapter keeps its encoder's priming and padding, which are silent, and its mark allows for them."""
    require_ffmpeg("writing .m4b")
    target, subtitles = Path(path), list(dict.fromkeys(subtitles))
    folder = _Parts(target.with_name(f"{target.name}.parts"), inputs)
    pause = PAUSE_SECONDS[Gap.SECTION] / narration.delivery.speed
    with (
        replacing_audio(path, subtitles, inputs),
        recorded_tracks(book, folder, narration, ["aac", *subtitles], progress, pause) as (tracks, recorded),
        contextlib.ExitStack() as stack,
    ):
        progress(Progress("joining", book.title, 0, 1))
        parts = [folder.path / track.names[0] for track in tracks]
        lengths, (rate, *_) = zip(*map(length_of, parts), strict=True)
        starts = [count / rate for count in itertools.accumulate(lengths, initial=0)]
        for kind in subtitles:
            file = stack.enter_context(replacing(target.with_suffix(f".{kind}")))
            texts = (part.with_suffix(f".{kind}").read_bytes().decode() for part in parts)
            joined = _joined_json if kind == "json" else functools.partial(_joined_cues, kind)
            file.writelines(text.encode() for text in joined(zip(texts, starts, strict=False)))
            file.flush()
        chapters = [ChapterMark(t.title, *ends) for t, ends in zip(tracks, itertools.pairwise(starts), strict=True)]
        tags = {"title": book.title, "album": book.title} | ({"artist": book.author} if book.author else {})
        save_mp4(path, _bytes_of(parts), rate, tags, book.cover.data if book.cover else None, chapters)
        folder.remove_own_except(())
        (folder.path / folder.state_name).unlink()
    with contextlib.suppress(OSError):  # it stays if it holds a file of the user's
        folder.path.rmdir()
    return recorded._replace(playlist=target)


def _bytes_of(paths: Sequence[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            yield from iter(functools.partial(file.read, 1 << 16), b"")


def _joined_cues(kind: str, chapters: Iterator[tuple[str, float]]) -> Iterator[str]:
    """A chapter at a time, since the timed words of a whole book would take a hundred megabytes."""
    numbers = itertools.count(1)
    yield "WEBVTT\n\n" if kind == "vtt" else ""
    for text, delay in chapters:
        for cue in re.finditer(rf"{_TIME} --> {_TIME}(\n(?:.+\n)+\n)", text):
            hours, minutes, seconds = cue.group(1, 4), cue.group(2, 5), cue.group(3, 6)
            times = " --> ".join(
                clock(delay + 3600 * int(hour) + 60 * int(minute) + float(second.replace(",", ".")))
                for hour, minute, second in zip(hours, minutes, seconds, strict=True)
            )
            yield (times if kind == "vtt" else f"{next(numbers)}\n{times.replace('.', ',')}") + cue[7]


def _joined_json(chapters: Iterator[tuple[str, float]]) -> Iterator[str]:
    marks: list[object] = []
    separator = ""
    yield f'{{"format": {JSON_VERSION}, "words": ['
    for text, delay in chapters:
        document = json.loads(text, object_hook=functools.partial(_delayed, delay))
        yield separator + json.dumps(document["words"], ensure_ascii=False)[1:-1]
        marks, separator = marks + document["marks"], ", "
    yield f'], "marks": {json.dumps(marks, ensure_ascii=False)}}}\n'


def _delayed(delay: float, item: dict[str, float]) -> dict[str, float]:
    return item | {name: round(item[name] + delay, 3) for name in ("start", "end", "time") if name in item}
