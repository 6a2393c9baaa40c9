"""A document as chapters."""

from __future__ import annotations

import html
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from parrotlet.documents import markup_of, script_of
from parrotlet.documents.headings import named_level, without_contents
from parrotlet.files import PathLike, read_text
from parrotlet.text.reader import read_script
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Sentence

if TYPE_CHECKING:
    from parrotlet.documents.epub import Cover
    from parrotlet.text.lexicon import Lexicon

_LONG_CHAPTER_CHARACTERS = 60_000  # about an hour
_LONGEST_TITLE = 200


class Chapter(NamedTuple):
    title: str
    script: Sequence[Cue]


class Book(NamedTuple):
    name: str
    """Of its file."""
    title: str
    author: str
    """Empty if the document does not say."""
    source: str
    """What spans point into. For an EPUB, its pages one after another in reading order."""
    chapters: Sequence[Chapter]
    pages: Sequence[tuple[int, str]] = ()
    """Where each page of an EPUB starts in the source, and its name."""
    cover: Cover | None = None

    def place(self, position: int) -> str:
        """A position in the source as a person would look for it: "OPS/three.xhtml, line 12"."""
        start, page = max((each for each in self.pages if each[0] <= position), default=(0, ""))
        line = len(re.findall(r"\r\n?|\n", self.source[start:position])) + 1
        return f"{one_line(page)}, line {line:,}" if page else f"line {line:,}"

    @property
    def text(self) -> str:
        """What is read, without markup."""
        return " ".join(cue.text for chapter in self.chapters for cue in chapter.script if isinstance(cue, Passage))

    def sentences(
        self, *, language: str | None = None, prefer: str | None = None, lexicon: Lexicon | None = None
    ) -> Iterator[Sentence]:
        """The whole book, as `read_sentences` would give it."""
        return read_script((cue for chapter in self.chapters for cue in chapter.script), language, prefer, lexicon)


class ChapterStart(NamedTuple):
    """A place where a chapter might start."""

    cue: int
    level: int
    title: str
    certain: bool = False


def open_book(path: PathLike, markup: str | None = None, encoding: str | None = None) -> Book:
    """Read a file of any kind. Its name tells its markup, unless that is given."""
    if markup_of(path) == "epub":
        return _epub_book(Path(path), encoding)
    markup = markup or markup_of(path)
    return book_of(read_text(path, encoding, html=markup == "html"), markup, Path(path).name)


def _epub_book(path: Path, encoding: str | None) -> Book:
    from parrotlet.documents.epub import read_epub

    epub = read_epub(path, encoding)
    # An author who gave an entry a file of its own meant a chapter, however deep it is in the contents.
    entries = [
        ChapterStart(cue, level, one_line(title), is_first_on_page or named_level(one_line(title)) is not None)
        for level, title, cue, is_first_on_page in epub.contents
    ]
    title = one_line(epub.title or path.stem)
    chapters = divide(epub.script, entries if len(entries) > 1 else heading_starts(epub.script) or entries, title)
    starts = accumulate((len(source) for _, source in epub.pages), initial=0)
    pages = [(start, name) for start, (name, _) in zip(starts, epub.pages, strict=False)]
    source = "".join(source for _, source in epub.pages)
    return Book(path.name, title, ", ".join(map(one_line, epub.authors)), source, chapters, pages, epub.cover)


def book_of(source: str, markup: str, name: str) -> Book:
    """Divide a text at its headings. Its file's `name` gives it a title if it has none of its own."""
    script = without_contents(list(script_of(source, markup)), source)
    entries = heading_starts(script)
    top = [entry.title for entry in entries if entry.level == 1]
    heads_all = markup != "plain" and len(top) == 1 and entries[0].level == 1 and not entries[0].certain
    title = _stated("title", source, markup) or (top[0] if heads_all else one_line(Path(name).stem))
    return Book(name, title, _stated("author", source, markup), source, divide(script, entries, title))


def heading_starts(script: Sequence[Cue]) -> list[ChapterStart]:
    entries = []
    for index, heading in enumerate(script):
        if not isinstance(heading, Heading):
            continue
        first, texts = index, []
        for earlier in range(index - 1, -1, -1):
            cue = script[earlier]
            if isinstance(cue, Heading) or (isinstance(cue, Passage) and cue.start < heading.start):
                break
            if isinstance(cue, Passage):
                first = earlier
                texts.append(cue.text)
        if title := one_line("".join(reversed(texts))):
            entries.append(ChapterStart(first, heading.level, title, certain=named_level(title) is not None))
    return entries


def divide(script: Sequence[Cue], entries: Sequence[ChapterStart], title: str) -> list[Chapter]:
    """Chapters that start at the entries worth a track. What comes before the first takes the book's `title`."""
    characters = [0]
    for cue in script:
        characters.append(characters[-1] + (len(cue.text.strip()) if isinstance(cue, Passage) else 0))
    starts = {0: title}
    for entry in _chosen(sorted(entries, key=lambda entry: entry.cue), 0, len(script), characters):
        starts[entry.cue] = entry.title

    chapters: list[Chapter] = []
    held = 0  # a title page or a part's heading joins the chapter after it
    for start, end in pairwise([*sorted(starts), len(script)]):
        if has_body(script[start:end]) or (end == len(script) and not chapters):
            chapters.append(Chapter(starts[start], [Pause(Gap.SECTION), *script[held:end]]))
            held = end
    if held < len(script):
        chapters[-1] = chapters[-1]._replace(script=[*chapters[-1].script, *script[held:]])
    return chapters


def one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_TITLE]


def _chosen(
    entries: Sequence[ChapterStart], start: int, end: int, characters: Sequence[int], depth: int = 0
) -> Iterator[ChapterStart]:
    """The highest entries of a stretch, and lower ones under an entry that stands alone or would be very long."""
    if not entries:
        return
    highest = min(entry.level for entry in entries)
    chosen = [entry for entry in entries if entry.level == highest or entry.certain]
    yield from chosen
    places = [entry.cue for entry in entries]
    for left, right in pairwise([start, *(entry.cue for entry in chosen), end]):
        is_whole_book = not depth and len(chosen) == 1
        if depth < 6 and (is_whole_book or characters[right] - characters[left] > _LONG_CHAPTER_CHARACTERS):
            inner = entries[bisect_left(places, left + 1) : bisect_left(places, right)]
            yield from _chosen(inner, left, right, characters, depth + 1)


def has_body(script: Sequence[Cue]) -> bool:
    """Whether there is a word outside headings."""
    heading_start = math.inf
    for cue in reversed(script):
        if isinstance(cue, Heading):
            heading_start = cue.start
        elif isinstance(cue, Passage) and cue.start < heading_start and any(map(str.isalnum, cue.text)):
            return True
    return False


def _stated(field: str, source: str, markup: str) -> str:
    """The title or author from a page's head, from front matter, or from a header like Project Gutenberg's."""
    if markup == "html":
        pattern = r"<title>([^<]*)<" if field == "title" else r"""<meta\s+name=.?author.?\s+content=["']([^"<>]*)["']"""
        found = re.search(pattern, source[:20_000], re.IGNORECASE)
        return one_line(html.unescape(found[1])) if found else ""
    found = re.search(rf"(?im)^{field}[ \t]*[:=](.*)", source[:2000])
    return one_line(found[1]).strip("\"'") if found else ""
