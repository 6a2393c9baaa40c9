"""Plain text, Markdown, HTML, SSML and EPUB, read as sentences whose words point back into the source."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from parrotlet.documents.cursor import Cursor
from parrotlet.errors import InputError
from parrotlet.text.languages import language_named
from parrotlet.text.reader import read_script

if TYPE_CHECKING:
    from parrotlet.files import PathLike
    from parrotlet.text.lexicon import Lexicon
    from parrotlet.text.script import Cue
    from parrotlet.text.words import Sentence

__all__ = ["MARKUPS", "markup_of", "read_sentences", "script_of"]

MARKUPS = ("plain", "markdown", "html", "ssml")
"""Each is a module of this package with a function `script`, imported on first use."""

_SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".ssml": "ssml",
    ".epub": "epub",
}
_OTHER_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".pptx", ".mobi", ".azw3", ".djvu", ".mhtml")


def read_sentences(
    text: str | Iterable[str],
    *,
    language: str | None = None,
    prefer: str = "en",
    markup: str = "plain",
    lexicon: Lexicon | None = None,
) -> Iterator[Sentence]:
    """The sentences of a text, or of its fragments as they arrive, each as soon as it is certain.

    With no `language`, each sentence's letters choose one. A sentence with none is read like the one before it, or
    else in the language to `prefer`.
    """
    if language is not None:
        language_named(language)  # refuses an unknown one now, not at the first sentence
    return read_script(script_of(text, markup), language, prefer, lexicon)


def script_of(text: str | Iterable[str], markup: str) -> Iterator[Cue]:
    if markup not in MARKUPS:
        raise InputError(f"unknown markup {markup!r}: choose from {', '.join(MARKUPS)}")
    return _script(Cursor(text), markup)


def markup_of(path: PathLike) -> str:
    """What a file's name says that it holds: one of `MARKUPS`, or "epub"."""
    suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122 (pathlib is slow to import)
    if suffix in _OTHER_DOCUMENTS:
        raise InputError(f"cannot read {path}: convert it from {suffix} to .txt, .md, .html or .epub")
    return _SUFFIXES.get(suffix, "plain")


def _script(cursor: Cursor, markup: str) -> Iterator[Cue]:
    if cursor.peek() == "\ufeff":
        cursor.take(1)
    if markup in ("plain", "markdown") and _opens_ssml(cursor):
        markup = "ssml"
    yield from importlib.import_module(f"{__name__}.{markup}").script(cursor)


def _opens_ssml(cursor: Cursor) -> bool:
    head = cursor.peek_through(re.compile(r"\S"), 1000)
    if not head.endswith("<"):
        return False
    for _ in range(2):  # an XML declaration may come first
        head = cursor.peek_through(re.compile(">"), 2000, len(head))
        if re.match(r"(?i)\s*(<\?xml[^>]*>\s*)?<speak[\s>/]", head):
            return True
    return False
