"""Recording a book: a file for each chapter and a playlist, in a folder that remembers what is done."""

import collections
import contextlib
import hashlib
import itertools
import re
import threading
import zlib
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parrotlet.audio.files import save_audio
from parrotlet.audio.mastering import TARGET_LUFS, mastered
from parrotlet.audio.samples import Samples
from parrotlet.documents.books import Book, Chapter
from parrotlet.errors import OutputError
from parrotlet.files import Inputs, PathLike
from parrotlet.synthesis.book_folder import BookFolder
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.narration import Narration, Reader
from parrotlet.synthesis.output_folder import OutputFolder
from parrotlet.synthesis.subtitles import SUBTITLE_FORMATS, TimedMark, TimedWord, save_subtitles
from parrotlet.synthesis.voice import Voice
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.script import Passage
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence

_LONGEST_NAME = 60


class Track:
    def __init__(self, chapter: Chapter, tags: dict[str, str], names: list[str], read: Reader, settings: str) -> None:
        self.tags, self.title = tags, tags["title"]
        self.names = names
        """Its files, the audio first."""
        passages = [cue for cue in chapter.script if isinstance(cue, Passage)]
        self.extent = range(passages[0].start, passages[-1].end)
        """In the book's source."""
        self._chapter, self._read, self._settings = chapter, read, settings
        self._recipe = ""
        self.mastering = ""
        """Stands for its loudness and its cover. Empty if it is left at the voice's own level."""

    def sentences(self) -> Iterator[Sentence]:
        """Going through them works out the recipe too, so that a new chapter is read only once."""
        recipe = hashlib.sha256(ascii((self._settings, self.tags)).encode())
        has_spans = any(name.endswith(".json") for name in self.names)
        for sentence in self._read(self._chapter.script):
            heard = [(word.written, word.phones, word.punctuation, word.style) for word in sentence.words]
            spans = [word.span for word in sentence.words] if has_spans else None
            voice = sentence.voice or sentence.gender
            recipe.update(ascii((heard, spans, sentence.gap, sentence.silence_seconds, voice)).encode())
            yield sentence
        self._recipe = recipe.hexdigest()

    def recipe(self) -> str:
        """A digest of what is heard. An edit to another chapter, to the markup, or to a lexicon entry that this one
        does not use leaves it as it was."""
        if not self._recipe:
            collections.deque(self.sentences(), maxlen=0)
        return self._recipe + self.mastering


def tracks_of(
    book: Book, read: Reader, settings: str, suffixes: Sequence[str], *, count_matter: bool = False
) -> list[Track]:
    """One for each picked chapter that has a word. `settings` stands for all else that the sound depends on.

    A chapter keeps its number whichever others are picked. Front matter that is left out has none, unless
    `count_matter`.
    """
    tracks: list[Track] = []
    wordless: list[Sentence] = []
    picked = {chapter.number: chapter for chapter in book.chapters}
    counted = [picked.get(c.number, c) for c in book.contents if count_matter or not c.matter or c.number in picked]
    number = 0
    for chapter in counted:
        if not any(sentence.words for sentence in read(chapter.script)):
            wordless += read(chapter.script) if chapter.number in picked else ()
            continue
        number += 1
        if chapter.number not in picked:
            continue
        tags = {"title": chapter.title or f"Track {number}", "album": book.title, "tracknumber": str(number)}
        tags |= {"artist": book.author} if book.author else {}
        stem = f"{number:0{max(2, len(str(len(counted))))}} {_name_of(tags['title'])}".strip()
        tracks.append(Track(chapter, tags, [f"{stem}.{suffix}" for suffix in suffixes], read, settings))
    if not count_matter:
        list(reporting_skipped(wordless, need_words=not tracks, source=book.place))  # the voice reports the rest
    return tracks


def _name_of(title: str) -> str:
    return " ".join(re.sub(r"[^\w'’,-]", " ", title)[:_LONGEST_NAME].split())


def _files_not_picked(book: Book, folder: Path) -> list[str]:
    """They are not out of date, only not asked for."""
    picked = {chapter.number for chapter in book.chapters}
    names = {_name_of(chapter.title) for chapter in book.contents if chapter.number not in picked}
    return [path.name for path in folder.iterdir() if path.stem.partition(" ")[2] in names]


PLAYLIST = "playlist.m3u8"
_REPORT_SECONDS = 0.25


class Progress(NamedTuple):
    """Counts characters, and only those that this run has to go through, so that the rate tells the time left."""

    stage: str
    """First "checking", for the chapters that the folder has already, then "recording", and for an M4B "joining"."""
    title: str
    """Of the first chapter that is not done."""
    done: int
    total: int


class Recorded(NamedTuple):
    playlist: Path
    written: list[Path]
    """The chapters that this run recorded."""
    kept: list[Path]
    """Those that were already up to date."""


def record_book(
    book: Book,
    folder: PathLike,
    voice: Voice,
    delivery: Delivery,
    *,
    audio_format: str = "mp3",
    subtitles: Sequence[str] = (),
    language: str | None = None,
    lexicon: Lexicon | None = None,
    dialogue_voice: str | None = None,
    rate: int | None = None,
    origin: PathLike | None = None,
    inputs: Inputs = (),
    progress: Callable[[Progress], None] = lambda _: None,
) -> Recorded:
    """Record the chapters that `folder` lacks, or whose text or settings have changed.

    `origin` is the book's file, if it has one. `progress` is called on the caller's thread.
    """
    narration = Narration(voice, delivery, rate or voice.rate, language, lexicon, dialogue_voice)
    output = BookFolder(Path(folder), book, origin, inputs)
    with recorded_tracks(book, output, narration, [audio_format, *subtitles], progress) as (_, recorded):
        return recorded


@contextlib.contextmanager
def recorded_tracks(
    book: Book,
    output: OutputFolder,
    narration: Narration,
    suffixes: Sequence[str],
    progress: Callable[[Progress], None],
    pause_seconds: float = 0.0,
) -> Iterator[tuple[list[Track], Recorded]]:
    """Brings a folder up to date, and holds it until the block ends. The pause follows each chapter."""
    narration.delivery.check(narration.voice.speakers)
    settings = narration.settings()
    tracks = tracks_of(book, narration.read, settings, suffixes)
    try:
        with output.held():
            if any(chapter.matter for chapter in book.contents):  # a folder that has it keeps its numbers
                other = tracks_of(book, narration.read, settings, suffixes, count_matter=True)
                tracks = max(tracks, other, key=lambda some: sum(output.knows(track.names[0]) for track in some))
            # A folder that was begun at the voice's own level stays at it, so that its chapters match.
            if all("LUFS" in recipe for name in output.names if name != PLAYLIST for recipe in output.recipes_of(name)):
                mastering = f" {TARGET_LUFS} LUFS {zlib.crc32(book.cover.data) if book.cover else ''}"
                for track in tracks:
                    track.mastering = mastering
            kept = dict.fromkeys(_up_to_date(tracks, output, progress))
            due = [track for track in tracks if track not in kept]
            for name in [PLAYLIST, *(name for track in due for name in track.names)]:
                output.check_free(name)
            with output.drafts() as drafts, _Recorder(book, narration, drafts, pause_seconds) as recorder:
                ready = set(kept)
                for finished in recorder.record(due, progress) if due else [[]]:
                    ready.update(finished)
                    (drafts / PLAYLIST).write_bytes(_playlist(tracks, ready).encode())
                    recipes = {name: track.recipe() for track in finished for name in track.names}
                    output.take(drafts, recipes | {PLAYLIST: "playlist"})
            spare = {f"{Path(track.names[0]).stem}.{kind}": track for track in kept for kind in SUBTITLE_FORMATS}
            fitting = [name for name, t in spare.items() if name not in t.names and output.holds(name, t.recipe())]
            fitting += _files_not_picked(book, output.path)
            output.remove_own_except({PLAYLIST, *fitting, *(name for track in tracks for name in track.names)})
            written, unchanged = ([output.path / track.names[0] for track in some] for some in (due, kept))
            yield tracks, Recorded(output.path / PLAYLIST, written, unchanged)
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {output.path}: {error.strerror or error}") from error


def _up_to_date(tracks: Sequence[Track], output: OutputFolder, progress: Callable[[Progress], None]) -> Iterator[Track]:
    known = [track for track in tracks if all(map(output.knows, track.names))]
    starts = [0, *itertools.accumulate(len(track.extent) for track in known)]
    for track, done in zip(known, starts, strict=False):
        progress(Progress("checking", track.title, done, starts[-1]))
        if all(output.holds(name, track.recipe()) for name in track.names):
            yield track


def _playlist(tracks: Sequence[Track], ready: Container[Track]) -> str:
    """As far as a listener can get without missing a chapter."""
    # A length of -1 is "unknown": players read it from the file.
    entries = (f"#EXTINF:-1,{t.title}\n{t.names[0]}\n" for t in itertools.takewhile(ready.__contains__, tracks))
    return "".join(["#EXTM3U\n", *entries])


class _Recorder:
    """Records chapters side by side, so that no core waits for an encoder, or for a chapter to start or end."""

    def __init__(self, book: Book, narration: Narration, drafts: Path, pause_seconds: float) -> None:
        self._book, self._narration, self._drafts, self._pause_seconds = book, narration, drafts, pause_seconds
        self._at_once = narration.voice.threads if narration.voice.is_light else 1
        self._pool = ThreadPoolExecutor(self._at_once)
        self._stopped = threading.Event()

    def __enter__(self) -> "_Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def record(self, tracks: Sequence[Track], progress: Callable[[Progress], None]) -> Iterator[list[Track]]:
        """Yields those whose drafts are finished. Short ones come together, so the folder is updated less often."""
        done, total = dict.fromkeys(tracks, 0), sum(len(track.extent) for track in tracks)
        jobs, left = {}, total
        for track in tracks:
            # One that is most of what is left will soon be alone, and gets more of the threads.
            share = max(1 / self._at_once, len(track.extent) / left)
            jobs[self._pool.submit(self._record, track, share, done)] = track
            left -= len(track.extent)
        while jobs:
            progress(Progress("recording", next(iter(jobs.values())).title, sum(done.values()), total))
            ended = wait(jobs, _REPORT_SECONDS, FIRST_EXCEPTION).done
            if finished := [jobs.pop(job) for job in ended if job.exception() is None]:
                yield finished
            for job in ended:
                job.result()
        progress(Progress("recording", tracks[-1].title, total, total))

    def _record(self, track: Track, share: float, done: dict[Track, int]) -> None:
        book, (voice, delivery, rate, *_) = self._book, self._narration
        audio, *subtitles = (self._drafts / name for name in track.names)
        words: list[TimedWord] = []
        marks: list[TimedMark] = []

        def pieces() -> Iterator[Samples]:
            for chunk in voice.synthesize(track.sentences(), delivery, share=share, source=book.place, rate=rate):
                if self._stopped.is_set():
                    raise CancelledError
                yield chunk.samples
                if subtitles:
                    words.extend(chunk.words)
                    marks.extend(chunk.marks)
                if chunk.words:
                    done[track] = chunk.words[-1].span[1] - track.extent.start
            yield np.zeros(round(self._pause_seconds * rate), np.float32)

        samples = mastered(pieces(), rate, delivery.volume) if track.mastering else pieces()
        save_audio(audio, samples, rate, track.tags, book.cover.data if book.cover else None)
        for path in subtitles:
            save_subtitles(path, words, marks, book.source)
        done[track] = len(track.extent)
