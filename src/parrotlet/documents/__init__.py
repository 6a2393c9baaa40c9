"""Plain text, Markdown, HTML, SSML, subtitles, EPUB, PDF and Word, read as sentences that point into the source."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from parrotlet.documents.cursor import LINE_END, Cursor
from parrotlet.errors import InputError
from parrotlet.text.languages import language_named
from parrotlet.text.reader import read_script

if TYPE_CHECKING:
    from parrotlet.files import PathLike
    from parrotlet.text.lexicon import Lexicon
    from parrotlet.text.script import Cue
    from parrotlet.text.words import Sentence

__all__ = ["BOOK_FORMATS", "MARKUPS", "is_ssml", "markup_of", "read_sentences", "script_of"]

MARKUPS = ("plain", "markdown", "html", "ssml", "subtitles")
"""Each is a module of this package with a function `script`, imported on first use."""
BOOK_FORMATS = ("epub", "pdf", "docx")
"""These are not text, and only `books.open_book` reads them."""

_SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
    ".ssml": "ssml",
    **{f".{name}": name for name in BOOK_FORMATS},
}
_OTHER_SUFFIXES = (
    ".doc .odt .rtf .pages .ppt .pptx .odp .xls .xlsx .ods .mobi .azw .azw3 .djvu .fb2 .chm .mht .mhtml "
    ".webarchive .eml .ipynb .tex .ass .ssa .sub .sbv .smi .ttml .dfxp .lrc"
).split()
# How a document starts, whatever its file is called.
_OTHER_OPENINGS = {
    "{\\rtf": "RTF",
    "%pdf-": "PDF",
    "%!ps": "PostScript",
    "\\documentclass": "LaTeX",
    "[script info]": "SubStation Alpha (.ass)",
    "<fictionbook": "FictionBook (.fb2)",
    "from: <saved by": "MHTML (.mht)",
    "mime-version: 1": "MIME (.mht or .eml)",
}
_LONGEST_PROLOG = 100_000
_LONGEST_GAP = 1000
_MOST_PROLOG_ITEMS = 100
_PROLOG_ITEMS = {"<!--": re.compile("-->"), "<?": re.compile(r"\?>"), "<!doctype": re.compile(r"[>\[]")}
_NOT_SPACE = re.compile(r"\S")


def read_sentences(
    text: str | Iterable[str],
    *,
    language: str | None = None,
    prefer: str | None = None,
    markup: str = "plain",
    lexicon: Lexicon | None = None,
    dialogue_voice: str | None = None,
    eager: bool = False,
) -> Iterator[Sentence]:
    """The sentences of a text, or of its fragments as they arrive, each as soon as it is certain.

    With no `language`, each sentence's script chooses one, and a sentence with no letters is read like the one before
    it. `prefer` is the voice's language, which wins within its script and gives its accent. Quoted speech asks
    for `dialogue_voice`.
    """
    if language is not None:
        language_named(language)  # refuses an unknown one now, not at the first sentence
    script: Iterable[Cue] = script_of(text, markup, eager=eager)
    if dialogue_voice is not None:
        from parrotlet.text.dialogue import with_dialogue

        script = with_dialogue(script, dialogue_voice)
    return read_script(script, language, prefer, lexicon, eager=eager)


def script_of(text: str | Iterable[str], markup: str, *, eager: bool = False) -> Iterator[Cue]:
    if markup not in MARKUPS:
        raise InputError(f"unknown markup {markup!r}: choose from {', '.join(MARKUPS)}")
    return _script(Cursor(text, eager=eager), markup)


def markup_of(path: PathLike) -> str:
    """What a file's name says that it holds: one of `MARKUPS`, or of `BOOK_FORMATS`."""
    suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122 (pathlib is slow to import)
    if suffix in _OTHER_SUFFIXES:
        raise InputError(f"cannot read {path}: convert it from {suffix} to .txt, .md, .html, .epub, .docx or .pdf")
    return _SUFFIXES.get(suffix, "plain")


def is_ssml(text: str, markup: str) -> bool:
    """Whether a text is read as SSML, because `markup` says so or because of how it starts."""
    return _recognised(Cursor(text), markup) == "ssml"


def _script(cursor: Cursor, markup: str) -> Iterator[Cue]:
    yield from importlib.import_module(f"{__name__}.{_recognised(cursor, markup)}").script(cursor)


def _recognised(cursor: Cursor, markup: str) -> str:
    """Plain text and Markdown are defaults, so a text that starts as another format is read as that, or refused."""
    if cursor.peek() == "\ufeff":
        cursor.take(1)
    if markup not in ("plain", "markdown") or _starts_as_prose(cursor):
        return markup
    prolog = _peek_prolog(cursor)
    start = len(prolog)
    for opening, name in _OTHER_OPENINGS.items():
        if cursor.sees(opening, start):
            raise InputError(f"cannot read {name}: convert it to plain text, Markdown, HTML or EPUB")
    if cursor.sees("<speak", start) and _opens_ssml(cursor, start):
        return "ssml"
    if re.search(r"(?i)<!doctype\s+html", prolog) or _opens_html(cursor, start):
        return "html" if markup == "plain" else markup
    if prolog.lstrip().startswith("<?xml") and cursor.sees("<", start) and markup == "plain":
        raise InputError("cannot read XML other than SSML and XHTML: convert it to plain text, Markdown, HTML or EPUB")
    return "subtitles" if _opens_subtitles(cursor, start) else markup


def _starts_as_prose(cursor: Cursor) -> bool:
    """Most texts do, and are spared the other tests."""
    first = cursor.peek()
    return first.isalpha() and (first not in "FMW" or not any(map(cursor.sees, ("from:", "mime-", "webvtt"))))


def _peek_prolog(cursor: Cursor) -> str:
    """White space, and what XML allows before its root: declarations, comments and a DOCTYPE."""
    end = 0
    for _ in range(_MOST_PROLOG_ITEMS):
        end = max(end, len(cursor.peek_through(_NOT_SPACE, end + _LONGEST_GAP, end)) - 1)
        closing = next((closing for opening, closing in _PROLOG_ITEMS.items() if cursor.sees(opening, end)), None)
        found = closing and cursor.search(closing, _LONGEST_PROLOG, end)
        if found and found[0] == "[":  # a DOCTYPE's own declarations
            found = cursor.search(re.compile(r"\]\s{0,9}>"), _LONGEST_PROLOG, found.end())
        if not found:
            break
        end = found.end()
    return cursor.peek(end)


def _opens_ssml(cursor: Cursor, start: int) -> bool:
    """Not "<speak up> she said", nor "<speak> is the root element"."""
    tag = cursor.peek_through(re.compile("[=>]"), start + _LONGEST_GAP, start)
    if not re.fullmatch(r"(?i)<speak(?:\s*/?>|\s+[\w:.-]+\s*=)", tag[start:]):
        return False
    if start or not tag.endswith(">") or not cursor.sees(" ", len(tag)):
        return True
    return cursor.peek_through(re.compile("<"), _LONGEST_PROLOG, len(tag)).endswith("<")


def _opens_html(cursor: Cursor, start: int) -> bool:
    if not cursor.sees("<html", start):
        return False
    head = cursor.peek_through(re.compile("[<=]"), start + _LONGEST_GAP, start + 1)
    return bool(re.fullmatch(r"(?i)<html(?:>\s*<|\s+[\w:]+=)", head[start:]))


def _opens_subtitles(cursor: Cursor, start: int) -> bool:
    if cursor.sees("webvtt", start):
        return bool(re.fullmatch(r"WEBVTT(\s+[^a-z].*)?\s*", cursor.peek_through(LINE_END, start + 80, start)[start:]))
    head = (
        cursor.peek_through(re.compile(r"[^\d\s:.,-]"), start + 40, start)
        if cursor.peek(start + 1)[start:].isdecimal()
        else ""
    )
    return bool(re.fullmatch(r"\s*(\d+\s+)?(\d+:)+\d+[.,]\d+\s*-->", head))
