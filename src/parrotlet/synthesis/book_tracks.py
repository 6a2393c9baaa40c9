"""A book's chapters as tracks: their names, their tags, and what their sound depends on."""

import collections
import hashlib
import re
from collections.abc import Callable, Iterator, Sequence

from parrotlet.documents.books import Book, Chapter
from parrotlet.text.script import Passage
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence

Reader = Callable[[Chapter], Iterator[Sentence]]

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

    def sentences(self) -> Iterator[Sentence]:
        """Going through them works out the recipe too, so that a new chapter is read only once."""
        recipe = hashlib.sha256(ascii((self._settings, self.tags)).encode())
        has_spans = any(name.endswith(".json") for name in self.names)
        for sentence in self._read(self._chapter):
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
        return self._recipe


def tracks_of(book: Book, read: Reader, settings: str, suffixes: Sequence[str]) -> list[Track]:
    """One for each chapter that has a word. `settings` stands for all else that the sound depends on."""
    tracks: list[Track] = []
    wordless: list[Sentence] = []
    for chapter in book.chapters:
        if not any(sentence.words for sentence in read(chapter)):
            wordless += read(chapter)
            continue
        number = len(tracks) + 1
        tags = {"title": chapter.title or f"Track {number}", "album": book.title, "tracknumber": str(number)}
        tags |= {"artist": book.author} if book.author else {}
        name = " ".join(re.sub(r"[^\w'’,-]", " ", tags["title"])[:_LONGEST_NAME].split())
        stem = f"{number:0{max(2, len(str(len(book.chapters))))}} {name}".strip()
        tracks.append(Track(chapter, tags, [f"{stem}.{suffix}" for suffix in suffixes], read, settings))
    list(reporting_skipped(wordless, need_words=not tracks, source=book.place))  # the voice reports the rest
    return tracks
