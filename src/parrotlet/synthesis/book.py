"""Recording a book: a file for each chapter and a playlist, in a folder that remembers what is done."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from parrotlet.documents.books import Book, Chapter
from parrotlet.errors import OutputError
from parrotlet.files import PathLike
from parrotlet.synthesis.book_folder import BookFolder, digest_of
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.recording import record
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.voice import Voice
from parrotlet.text.reader import read_script
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence

if TYPE_CHECKING:
    from parrotlet.text.lexicon import Lexicon

PLAYLIST = "playlist.m3u8"
_LONGEST_NAME = 60


class Progress(NamedTuple):
    """Counts only what this run has to do, so that the time left follows from the rate so far."""

    title: str
    """Of the chapter being recorded."""
    words_done: int
    words_in_all: int


class Recorded(NamedTuple):
    playlist: Path
    written: list[Path]
    """The chapters that this run recorded."""
    kept: list[Path]
    """Those that were already up to date."""


class _Track(NamedTuple):
    chapter: Chapter
    tags: dict[str, str]
    names: list[str]
    """Its files, the audio first."""
    recipe: str
    """A digest of all that its files depend on."""
    words: int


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
    progress: Callable[[Progress], None] = lambda _: None,
) -> Recorded:
    """Record the chapters that `folder` lacks, or whose text or settings have changed."""

    done = total = 0

    def read(chapter: Chapter) -> Iterator[Sentence]:
        return read_script(chapter.script, language, voice.language, lexicon)

    def reporting(chunks: Iterable[Speech], title: str) -> Iterator[Speech]:
        nonlocal done
        progress(Progress(title, done, total))
        for chunk in chunks:
            yield chunk
            done += len(chunk.words)
            progress(Progress(title, done, total))

    delivery.check(voice.speakers)
    settings = repr((digest_of(voice.file.path), tuple(delivery)))
    tracks = _plan(book, read, settings, [audio_format, *subtitles])
    try:
        shelf = BookFolder(Path(folder), book.title, book.text)
        due = [track for track in tracks if not all(shelf.holds(name, track.recipe) for name in track.names)]
        for name in [PLAYLIST, *(name for track in due for name in track.names)]:
            shelf.check_free(name)
        total = sum(track.words for track in due)
        waiting = {track.names[0] for track in due}
        for track in due:
            with shelf.drafts(track.recipe) as drafts:
                chunks = reporting(voice.perform(read(track.chapter), delivery), track.chapter.title)
                audio = drafts / track.names[0]
                record(audio, chunks, voice.rate, tags=track.tags, subtitles=subtitles, source=book.source)
            waiting.remove(audio.name)
            _write_playlist(shelf, [track for track in tracks if track.names[0] not in waiting])
        if not due:
            _write_playlist(shelf, tracks)
        shelf.remove_own_except({Path(name).stem for name in [PLAYLIST, *(track.names[0] for track in tracks)]})
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {folder}: {error.strerror or error}") from error
    written = [shelf.path / track.names[0] for track in due]
    kept = [path for track in tracks if (path := shelf.path / track.names[0]) not in written]
    return Recorded(shelf.path / PLAYLIST, written, kept)


def _plan(
    book: Book, read: Callable[[Chapter], Iterator[Sentence]], settings: str, suffixes: Sequence[str]
) -> list[_Track]:
    """Read the whole book once. What is heard decides whether a chapter has changed, so that an edit to another
    chapter, to the markup, or to a lexicon entry that it does not use changes nothing."""
    tracks: list[_Track] = []
    wordless: list[Sentence] = []
    for chapter in book.chapters:
        number = len(tracks) + 1
        tags = {"title": chapter.title or f"Track {number}", "album": book.title, "tracknumber": str(number)}
        tags |= {"artist": book.author} if book.author else {}
        recipe = hashlib.sha256(ascii((settings, tags)).encode())
        words = 0
        unheard = []
        for sentence in read(chapter):
            heard = [(word.written, word.phones, word.punctuation, word.style) for word in sentence.words]
            spans = [word.span for word in sentence.words] if "json" in suffixes else None
            recipe.update(ascii((heard, spans, sentence.gap, sentence.silence_seconds, sentence.voice)).encode())
            words += len(heard)
            unheard += [] if words else [sentence]
        if not words:
            wordless += unheard
        else:
            name = " ".join(re.sub(r"[^\w'’,-]", " ", tags["title"])[:_LONGEST_NAME].split())
            stem = f"{number:0{max(2, len(str(len(book.chapters))))}} {name}".strip()
            tracks.append(_Track(chapter, tags, [f"{stem}.{suffix}" for suffix in suffixes], recipe.hexdigest(), words))
    list(reporting_skipped(wordless, need_words=not tracks))  # the voice reports for the chapters that it is given
    return tracks


def _write_playlist(shelf: BookFolder, tracks: Sequence[_Track]) -> None:
    # A length of -1 is "unknown": players read it from the file.
    lines = ["#EXTM3U", *(f"#EXTINF:-1,{track.tags['title']}\n{track.names[0]}" for track in tracks), ""]
    with shelf.drafts("playlist") as drafts:
        (drafts / PLAYLIST).write_bytes("\n".join(lines).encode())
