"""A document as the page shows it: one text without markup, with a script that points into that text.

The page names a place only by its offset in the text, so it can listen from any word of any kind of document.
"""

import asyncio
import contextlib
import pickle
import re
import sys
import tempfile
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from parrotlet.documents import markup_of, script_of
from parrotlet.documents.books import Chapter, one_line, open_book
from parrotlet.errors import InputError, NothingToSayError, ParrotletWarning
from parrotlet.server.settings import MOST_WARNINGS
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Skipped

MAX_CHARACTERS = 5_000_000
OPENING_SECONDS = 120
_CHAPTER_CHARACTERS = 100_000  # a browser lays out a chapter all at once
_CUE_CHARACTERS = 25  # an ordinary book has more than this for each cue
_STOPS = (r"""(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)[.!?]["'”’)]*\s+|[。！？][”’」』]*""", r"\s+")
_TOO_LONG = f"a document may have at most {MAX_CHARACTERS:,} characters: open it in parts"
_CHILD = "from parrotlet.server.page_document import _open_here; _open_here()"


class Document:
    def __init__(self, chapters: Sequence[Chapter], title: str = "", author: str = "") -> None:
        self.title, self.author = title, author
        self.warnings: list[str] = []
        self._cues: list[Passage | Pause] = []
        self._places: list[int] = []
        """Of each cue."""
        self._levels: dict[int, int] = {}
        """Where each paragraph starts, with its level as a heading or 0."""
        self._skipped: list[dict[str, Any]] = []
        self._length = 0
        pieces: list[str] = []
        starts = []
        for chapter in chapters:
            starts.append(self._length)
            for piece in self._laid_out(chapter.script):
                pieces.append(piece)
                self._length += len(piece)
            if self._length > MAX_CHARACTERS:
                raise InputError(_TOO_LONG)
        self.text = "".join(pieces)
        if not self.text.strip():
            reasons = ", ".join(dict.fromkeys(each["reason"] for each in self._skipped))
            raise NothingToSayError(f"nothing to say: {f'skipped {reasons}' if reasons else 'the text has no words'}")
        self._paragraphs = list(self._levels)
        self._chapters = [
            (f"{chapter.title} ({number})" if number > 1 else chapter.title, start)
            for chapter, extent in zip(chapters, pairwise([*starts, self._length]), strict=True)
            for number, (start, _) in enumerate(self.parts(*extent, _CHAPTER_CHARACTERS), 1)
        ]

    @property
    def size(self) -> int:
        """In characters of an ordinary book, since pauses and what is skipped take memory too."""
        return max(len(self.text), _CUE_CHARACTERS * (len(self._cues) + len(self._skipped)))

    def _laid_out(self, script: Sequence[Cue]) -> Iterator[str]:
        """The text of a chapter, in pieces that the caller counts as they come."""
        gap: Gap | None = Gap.SECTION
        starts: list[tuple[int, int]] = []  # of each paragraph, in the source and in the text
        for cue in script:
            if isinstance(cue, Pause):
                self._add(cue)
                gap = max(gap or cue.gap, cue.gap)
            elif isinstance(cue, Skipped):
                self._skipped.append({"at": self._length, "written": one_line(cue.written), "reason": cue.reason})
            elif isinstance(cue, Heading):
                while starts and starts[-1][0] >= cue.start:
                    self._levels[starts.pop()[1]] = cue.level
            elif isinstance(cue, Passage) and (gap is None or cue.text.strip()):
                if gap and gap >= Gap.SENTENCE:
                    starts.append((cue.start, self._length))
                    self._levels[self._length] = 0
                if gap:
                    yield "\n" if gap >= Gap.SENTENCE else " "
                self._add(cue._replace(start=self._length, end=self._length + len(cue.text)))
                yield cue.text
                gap = None
        yield "\n"  # so that a closing pause lies inside the chapter

    def _add(self, cue: Passage | Pause) -> None:
        self._cues.append(cue)
        self._places.append(self._length)

    def parts(self, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
        """Stretches of at most `size` characters, cut between paragraphs, or else sentences, or else words."""
        while start < end:
            cut = end if end - start <= size else self._last_cut(start, start + size)
            yield start, cut
            start = cut

    def _last_cut(self, start: int, end: int) -> int:
        after = bisect_right(self._paragraphs, end)
        if after and self._paragraphs[after - 1] > start:
            return self._paragraphs[after - 1]
        for stop in _STOPS:
            if cuts := [found.end() for found in re.compile(stop).finditer(self.text, (start + end) // 2, end)]:
                return cuts[-1]
        return end

    def script(self, start: int, end: int) -> list[Passage | Pause]:
        """A passage with a given reading is never cut: it goes with the stretch that it starts in."""
        first = bisect_left(self._places, start)
        if first and isinstance(cut := self._cues[first - 1], Passage) and cut.end > start and not cut.given:
            first -= 1
        cues = self._cues[first : bisect_left(self._places, end)]
        for index, cue in enumerate(cues):
            if isinstance(cue, Passage) and not cue.given and (cue.start < start or cue.end > end):
                left, right = max(cue.start, start), min(cue.end, end)
                cues[index] = cue._replace(text=self.text[left:right], start=left, end=right)
        return cues

    def pauses_at(self, place: int) -> list[Pause]:
        return [cue for cue in self.script(place, place + 1) if isinstance(cue, Pause)]

    def described(self) -> dict[str, Any]:
        """For the page."""
        chapters = []
        for (title, start), (_, end) in pairwise([*self._chapters, ("", self._length)]):
            cuts = self._paragraphs[bisect_right(self._paragraphs, start) : bisect_left(self._paragraphs, end)]
            paragraphs = [
                {"start": left, "text": self.text[left:right], "level": self._levels.get(left, 0)}
                for left, right in pairwise([start, *cuts, end])
            ]
            chapters.append({"title": title, "start": start, "end": end, "paragraphs": paragraphs})
        about = {"title": self.title, "author": self.author, "warnings": self.warnings}
        return about | {"chapters": chapters, "skipped": self._skipped}


def typed_document(text: str) -> Document:
    """Read as the speech endpoint reads its input, and not divided at headings."""
    return Document([Chapter("", list(script_of(text, "markdown")))])


async def open_upload(data: bytes | bytearray, name: str, encoding: str = "") -> Document:
    """Reads in a process of its own, which can be stopped, and neither slows the server nor takes it down.

    Of the name, only a plain suffix reaches the file system.
    """
    suffix = re.search(r"\.[A-Za-z0-9]{1,12}\Z", name)
    stem = one_line(name[: suffix.start()] if suffix else name)
    with tempfile.TemporaryDirectory(prefix="parrotlet-") as folder:
        path = Path(folder, Path(folder).name + (suffix[0] if suffix else ""))
        await asyncio.to_thread(path.write_bytes, data)
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-c", _CHILD, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
        )
        try:
            async with asyncio.timeout(OPENING_SECONDS):
                output, _ = await child.communicate(pickle.dumps((path, stem, encoding)))
        except TimeoutError:
            raise InputError(f"{one_line(name)} took over {OPENING_SECONDS} seconds to open") from None
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    child.kill()
                await child.communicate()
    if child.returncode:
        raise InputError(f"cannot read {one_line(name)}: its reader failed, so it may be damaged")
    opened: Document | InputError = await asyncio.to_thread(pickle.loads, output)
    if isinstance(opened, InputError):
        raise opened
    return opened


def _open_here() -> None:
    path, stem, encoding = pickle.load(sys.stdin.buffer)

    def renamed(text: object) -> str:
        return str(text).replace(str(path), path.name).replace(path.stem, stem)

    opened: Document | InputError
    try:
        if markup_of(path) in ("plain", "markdown") and path.stat().st_size > 4 * MAX_CHARACTERS:  # in any encoding
            raise InputError(_TOO_LONG)
        with warnings.catch_warnings(record=True, action="always", category=ParrotletWarning) as caught:
            book = open_book(path, encoding=encoding or None)
        chapters = [chapter._replace(title=renamed(chapter.title)) for chapter in book.chapters]
        opened = Document(chapters, renamed(book.title), book.author)
        messages = dict.fromkeys(renamed(each.message) for each in caught if each.category is ParrotletWarning)
        opened.warnings = [*messages][:MOST_WARNINGS]
    except InputError as error:
        opened = InputError(renamed(error))
    pickle.dump(opened, sys.stdout.buffer)
