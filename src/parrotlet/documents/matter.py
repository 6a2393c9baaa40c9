"""Front and back matter that a book itself marks as such, and that few people want to hear."""

import re
from typing import NamedTuple

INDEX = "the index"

# As EPUB's `epub:type`, its landmarks, its older guide and ARIA's roles name them.
_KINDS = {
    **dict.fromkeys(("titlepage", "title-page", "halftitlepage"), "the title page"),
    **dict.fromkeys(("toc", "toc-brief"), "the contents"),
    **dict.fromkeys(("loi", "lot"), "the list of pictures or tables"),
    "imprint": "the imprint",
    "copyright-page": "the copyright page",
    "colophon": "the colophon",
    "index": INDEX,
}
_GUTENBERG = r"\*\*\* ?{} OF (?:THE|THIS) PROJECT GUTENBERG[^*]{{0,300}}\*\*\*[* \t]*\r?\n?"
_LONGEST_NOTICE = 50_000


class Matter(NamedTuple):
    start: int
    """In the source."""
    end: int
    kind: str


def matter_named(types: str) -> str | None:
    return next(filter(None, (_KINDS.get(name.removeprefix("doc-")) for name in types.split())), None)


def matter_titled(title: str, start: int, end: int, source: str) -> list[Matter]:
    """In print, a title and a page number on most lines are all that mark the contents or the index."""
    found = re.fullmatch(r"(?i)(?:table of )?(contents)|(?:\w+ ){0,3}index", title)
    lines = [line for line in source[start:end].splitlines() if len(line) > 3] if found else []
    if found and 2 * sum(line.rstrip()[-1:].isdecimal() for line in lines) > len(lines):
        return [Matter(start, end, _KINDS["toc" if found[1] else "index"])]
    return []


def gutenberg_notices(source: str) -> list[Matter]:
    """What stands before Project Gutenberg's START line, and after its END line."""
    notices = []
    if "PROJECT GUTENBERG" not in source[:_LONGEST_NOTICE] + source[-_LONGEST_NOTICE:]:
        return []
    line = r"(?<![^\r\n>\ufeff])[ \t]{0,20}"
    if start := re.compile(line + _GUTENBERG.format("START")).search(source, 0, _LONGEST_NOTICE):
        notices.append(Matter(0, start.end(), "Project Gutenberg's header"))
    older = r"(?:End of (?:the )?Project Gutenberg[^*]{0,300})?"
    if end := re.compile(line + older + _GUTENBERG.format("END")).search(source, max(0, len(source) - _LONGEST_NOTICE)):
        notices.append(Matter(end.start(), len(source), "Project Gutenberg's licence"))
    return notices
