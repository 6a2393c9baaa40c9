"""A document as chapters."""

from __future__ import annotations

import html
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from parrotlet.documents import BOOK_FORMATS, markup_of, script_of
from parrotlet.documents.headings import named_level, without_contents
from parrotlet.documents.matter import Matter, gutenberg_notices, matter_titled
from parrotlet.errors import InputError
from parrotlet.extras import missing
from parrotlet.files import PathLike, read_text
from parrotlet.text.dialogue import with_dialogue
from parrotlet.text.han import HAN
from parrotlet.text.reader import read_script
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Sentence, Skipped

if TYPE_CHECKING:
    from parrotlet.documents.epub import Cover
    from parrotlet.text.lexicon import Lexicon

_LONG_CHAPTER_CHARACTERS = 60_000  # about an hour
_LONGEST_TITLE = 200
_WORDS_A_MINUTE, _HAN_A_MINUTE = 175, 250


class Chapter(NamedTuple):
    title: str
    script: Sequence[Cue]
    number: int = 0
    """From 1, among all the book's chapters."""
    matter: str = ""
    """What the book marks it as, if it is left out by default: "the imprint", say."""

    def length(self) -> tuple[int, float]:
        """Its words, and about how many minutes they take. A Chinese character counts as a word."""
        text = "".join(cue.text if isinstance(cue, Passage) else " " for cue in self.script)
        text, han = re.subn(f"[{HAN}]", " ", text)
        words = len(re.findall(r"\w\S*", text))
        return words + han, words / _WORDS_A_MINUTE + han / _HAN_A_MINUTE


class Book(NamedTuple):
    name: str
    """Of its file."""
    title: str
    author: str
    """Empty if the document does not say."""
    source: str
    """What spans point into. For an EPUB, its pages one after another in reading order. For a PDF or a Word file,
    its text."""
    chapters: Sequence[Chapter]
    """Those that are read."""
    contents: Sequence[Chapter]
    """All of them."""
    pages: Sequence[tuple[int, str]] = ()
    """Where each page of an EPUB or a PDF starts in the source, and its name."""
    cover: Cover | None = None

    def place(self, position: int) -> str:
        """A position in the source as a person would look for it: "OPS/three.xhtml, line 12"."""
        start, page = max((each for each in self.pages if each[0] <= position), default=(0, ""))
        if self.name.lower().endswith(".pdf"):
            return page
        line = len(re.findall(r"\r\n?|\n", self.source[start:position])) + 1
        return f"{one_line(page)}, line {line:,}" if page else f"line {line:,}"

    @property
    def text(self) -> str:
        """That of all the chapters, without markup."""
        return " ".join(cue.text for chapter in self.contents for cue in chapter.script if isinstance(cue, Passage))

    def pick(self, chapters: str | Iterable[int] | None) -> Book:
        """The book with only some chapters to be read, in its own order: "4-26,30", "4-", "all" or their numbers.

        None picks all but the front and back matter, which is then reported as skipped.
        """
        if chapters is not None:
            numbers = _numbers(chapters, len(self.contents))
            return self._replace(chapters=[chapter for chapter in self.contents if chapter.number in numbers])
        picked = [chapter for chapter in self.contents if not chapter.matter]
        skipped = [each for chapter in self.contents if chapter.matter for each in _as_skipped(chapter)]
        picked[0] = picked[0]._replace(script=[*skipped, *picked[0].script])
        return self._replace(chapters=picked)

    def sentences(
        self,
        *,
        language: str | None = None,
        prefer: str | None = None,
        lexicon: Lexicon | None = None,
        dialogue_voice: str | None = None,
    ) -> Iterator[Sentence]:
        """The picked chapters, as `read_sentences` would give them."""
        script = (cue for chapter in self.chapters for cue in chapter.script)
        return read_script(with_dialogue(script, dialogue_voice), language, prefer, lexicon)


def _numbers(chapters: str | Iterable[int], count: int) -> set[int]:
    if not isinstance(chapters, str):
        chapters = ",".join(map(str, chapters))
    numbers: set[int] = set()
    for item in ["1-"] if chapters.strip().lower() == "all" else chapters.strip(", ").split(","):
        found = re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{0,9})\s*)?", item)
        if not found:
            raise InputError(f"cannot pick chapters {chapters!r}: give numbers and ranges, such as 4-26,30, or all")
        first, last = int(found[1]), int(found[3] or count if found[2] else found[1])
        if not 1 <= first <= last <= count:
            raise InputError(f"cannot pick chapters {item.strip()}: the book's chapters run from 1 to {count}")
        numbers.update(range(first, last + 1))
    return numbers


def _as_skipped(chapter: Chapter) -> Iterator[Skipped]:
    passages = [cue for cue in chapter.script if isinstance(cue, Passage)]
    yield Skipped(chapter.title, (passages[0].start, passages[-1].end), f"chapter {chapter.number}, {chapter.matter}")
    yield from (cue for cue in chapter.script if isinstance(cue, Skipped))


class ChapterStart(NamedTuple):
    """A place where a chapter might start."""

    cue: int
    level: int
    title: str
    certain: bool = False


def open_book(
    path: PathLike, markup: str | None = None, encoding: str | None = None, chapters: str | Iterable[int] | None = None
) -> Book:
    """Read a file of any kind. Its name tells its markup, unless that is given. `chapters` is as for `Book.pick`."""
    kind = markup_of(path)
    if kind in BOOK_FORMATS:
        book = _epub_book(Path(path), encoding) if kind == "epub" else _extracted_book(Path(path), kind)
    else:
        book = book_of(read_text(path, encoding, html=(markup or kind) == "html"), markup or kind, Path(path).name)
    return book.pick(chapters)


def _extracted_book(path: Path, kind: str) -> Book:
    try:
        if kind == "pdf":
            from parrotlet.documents.pdf import read_pdf as read
        else:
            from parrotlet.documents.word import read_word as read
    except ModuleNotFoundError as error:
        raise InputError(f"cannot read {path}: {missing(error.name, 'documents')}") from error
    found = read(path)
    source, title = found.source, one_line(found.title) or one_line(path.stem)
    entries = [
        ChapterStart(cue, level, one_line(name), named_level(one_line(name)) is not None)
        for cue, level, name in found.outline
    ]
    entries = entries if len(entries) > 1 else heading_starts(found.script) or entries
    matter = gutenberg_notices(source)
    for chapter in divide(found.script, entries, title, ()):
        if passages := [cue for cue in chapter.script if isinstance(cue, Passage)]:
            matter += matter_titled(chapter.title, passages[0].start, passages[-1].end, source)
    chapters = divide(found.script, entries, title, matter)
    return Book(path.name, title, one_line(found.author), source, chapters, chapters, found.pages)


def _epub_book(path: Path, encoding: str | None) -> Book:
    from parrotlet.documents.epub import read_epub

    epub = read_epub(path, encoding)
    # An author who gave an entry a file of its own meant a chapter, however deep it is in the contents.
    entries = [
        ChapterStart(cue, level, one_line(title), is_first_on_page or named_level(one_line(title)) is not None)
        for level, title, cue, is_first_on_page in epub.contents
    ]
    title = one_line(epub.title or path.stem)
    entries = entries if len(entries) > 1 else heading_starts(epub.script) or entries
    starts = accumulate((len(source) for _, source in epub.pages), initial=0)
    pages = [(start, name) for start, (name, _) in zip(starts, epub.pages, strict=False)]
    source = "".join(source for _, source in epub.pages)
    chapters = divide(epub.script, entries, title, epub.matter + gutenberg_notices(source))
    return Book(path.name, title, ", ".join(map(one_line, epub.authors)), source, chapters, chapters, pages, epub.cover)


def book_of(source: str, markup: str, name: str) -> Book:
    """Divide a text at its headings. Its file's `name` gives it a title if it has none of its own."""
    script = list(script_of(source, markup))
    if markup == "plain":  # elsewhere, markup tells a heading from an entry in the contents
        script = without_contents(script, source)
    entries = heading_starts(script)
    top = [entry.title for entry in entries if entry.level == 1]
    heads_all = markup != "plain" and len(top) == 1 and entries[0].level == 1 and not entries[0].certain
    title = _stated("title", source, markup) or (top[0] if heads_all else one_line(Path(name).stem))
    chapters = divide(script, entries, title, gutenberg_notices(source))
    return Book(name, title, _stated("author", source, markup), source, chapters, chapters).pick(None)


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


def divide(
    script: Sequence[Cue], entries: Sequence[ChapterStart], title: str, matter: Sequence[Matter]
) -> list[Chapter]:
    """Chapters that start at the entries worth a track, and around `matter`.

    What comes before the first entry takes the book's `title`.
    """
    characters = [0]
    for cue in script:
        characters.append(characters[-1] + (len(cue.text.strip()) if isinstance(cue, Passage) else 0))
    starts = {0: title}
    for entry in _chosen(sorted(entries, key=lambda entry: entry.cue), 0, len(script), characters):
        starts[entry.cue] = entry.title
    kinds = _set_apart(matter, script, starts, title) if matter else {}

    chapters: list[Chapter] = []
    held = 0  # a title page or a part's heading joins the chapter after it
    for start, end in pairwise([*sorted(starts), len(script)]):
        if has_body(script[start:end]) or (end == len(script) and not chapters):
            if start in kinds and chapters:  # "The End" is no part of a licence
                chapters[-1], held = chapters[-1]._replace(script=[*chapters[-1].script, *script[held:start]]), start
            cues = [Pause(Gap.SECTION), *script[held:end]]
            chapters.append(Chapter(starts[start], cues, len(chapters) + 1, kinds.get(start, "")))
            held = end
    if held < len(script):
        chapters[-1] = chapters[-1]._replace(script=[*chapters[-1].script, *script[held:]])
    is_all_matter = all(chapter.matter for chapter in chapters)
    return [chapter._replace(matter="") for chapter in chapters] if is_all_matter else chapters


def _set_apart(matter: Sequence[Matter], script: Sequence[Cue], starts: dict[int, str], title: str) -> dict[int, str]:
    """Change `starts` so that each piece of matter is a chapter. Gives their kinds, by where they start."""
    inked = [at for at, cue in enumerate(script) if isinstance(cue, Passage) and cue.text.strip()]
    positions = list(accumulate((cue.end for cue in script if isinstance(cue, Passage) and cue.text.strip()), max))
    inked.append(len(script))
    old, titles = sorted(starts), dict(starts)
    kinds, done = {}, 0
    for piece in sorted(matter, key=lambda piece: (piece.start, -piece.end)):
        first, after = max(done, bisect_right(positions, piece.start)), bisect_right(positions, piece.end)
        if first < after and isinstance(cue := script[inked[first]], Passage) and cue.is_verbatim:
            first += bool(cue.text[: max(0, piece.start - cue.start)].strip())  # it starts with the book's own words
        if first >= after or not has_body(script[inked[first] : inked[after]]):
            continue
        # An entry may point anywhere between the words before it and its own.
        inner = old[bisect_right(old, inked[first - 1]) if first else 0 : bisect_right(old, inked[after - 1])]
        opening = [cue for cue in inner if cue <= inked[first]]
        for at in inner:
            del starts[at]
        start = inked[first] if first else 0
        starts[start] = titles[opening[-1]] if opening else piece.kind[0].upper() + piece.kind[1:]
        kinds[start], done = piece.kind, after
        following = bisect_right(old, inked[after])
        if after < len(positions) and old[following - 1] <= inked[after - 1]:  # the text goes on with no entry
            starts[inked[after]] = title if opening[-1:] == inner[-1:] != [] else titles[old[following - 1]]
    return kinds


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
