"""The options that say what to read and how, which `say` and `read` share."""

from __future__ import annotations

import argparse
import functools
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from parrotlet.cli.streams import tell
from parrotlet.documents import BOOK_FORMATS, MARKUPS, markup_of, read_sentences
from parrotlet.documents.matter import gutenberg_notices
from parrotlet.errors import InputError
from parrotlet.files import PathLike, decode_stream, read_text
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.words import Sentence

if TYPE_CHECKING:
    from parrotlet.documents.books import Book


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the text; without it, standard input is read")
    parser.add_argument(
        "-f", "--file", help="a .txt, .md, .html, .ssml, .epub, .pdf or .docx file, or - for standard input"
    )
    parser.add_argument(
        "--chapters",
        nargs="?",
        const="",
        metavar="4-26,30|all",
        help="which to read (default: all but an imprint, index and the like); `read --chapters` lists them",
    )
    parser.add_argument("--markup", type=str.lower, choices=MARKUPS, help="by default, from the file's name, or plain")
    parser.add_argument("--language", metavar="CODE", help="such as en, en-GB or zh (default: by each sentence)")
    parser.add_argument("--lexicon", metavar="FILE", help="your own pronunciations")
    parser.add_argument(
        "--encoding", metavar="NAME", help="of the text and the lexicon, if not UTF-8: cp1252 or gbk, say"
    )


class Source:
    """The text that the options name."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        if arguments.text and arguments.file:
            raise InputError("give a text or -f FILE, not both")
        self._given = " ".join(arguments.text)
        self.path: str | None = None if arguments.file == "-" else arguments.file
        self.is_piped = self.path is None and arguments.text in ([], ["-"])
        if self.is_piped and not arguments.file and not arguments.text and sys.stdin.isatty():
            raise InputError("no text: give one, or -f FILE, or pipe it in")
        if re.search(r"\.[A-Za-z]+$", self._given) and os.path.isfile(self._given):  # noqa: PTH113 (never raises)
            tell(f"only the name {self._given} is read: for the file, put -f before it")
        self._is_text = self.path is None or markup_of(self.path) not in BOOK_FORMATS
        self._chapters: str | None = arguments.chapters
        if self._chapters == "":
            raise InputError("--chapters needs numbers, such as 4-26,30: `parrotlet read --chapters` lists them")
        self.markup: str = arguments.markup or (markup_of(self.path) if self.path else "plain")
        self.language: str | None = arguments.language
        self._encoding: str | None = arguments.encoding
        self.lexicon = None if arguments.lexicon is None else Lexicon.of(arguments.lexicon, self._encoding)
        self.files: list[PathLike | int | None] = [0 if self.is_piped else self.path, arguments.lexicon]
        """Those that are read. Standard input may come from one."""

    @property
    def is_live(self) -> bool:
        """Whether the text may still be being written. On Windows a pipe claims to be seekable."""
        return self.is_piped and not self._chapters and not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)

    @functools.cached_property
    def is_book(self) -> bool:
        """Whether it must be divided into chapters before any of it is read."""
        return not self._is_text or bool(self._chapters or gutenberg_notices(self.text))

    @functools.cached_property
    def text(self) -> str:
        """What the spans point into."""
        if not self._is_text:
            return self.book.source
        if self.path is not None:
            return read_text(self.path, self._encoding, html=self.markup == "html")
        return "".join(self._decoded([sys.stdin.buffer.read()])) if self.is_piped else self._given

    @property
    def places(self) -> str | Callable[[int], str]:
        """What tells where something was skipped."""
        return self.book.place if self.is_book else self.text

    @functools.cached_property
    def book(self) -> Book:
        from parrotlet.documents.books import book_of, open_book

        if self.path is not None and not self._is_text:
            return open_book(self.path, encoding=self._encoding, chapters=self._chapters)
        name = "speech" if self.path is None else Path(self.path).name
        return book_of(self.text, self.markup, name).pick(self._chapters)

    def sentences(
        self, prefer: str | None, *, live: bool = False, dialogue_voice: str | None = None
    ) -> Iterator[Sentence]:
        """With `live`, standard input is read as it arrives."""
        if not live and self.is_book:
            return self.book.sentences(
                language=self.language, prefer=prefer, lexicon=self.lexicon, dialogue_voice=dialogue_voice
            )
        text = self._decoded(iter(sys.stdin.buffer.read1, b"")) if live else self.text  # type: ignore[union-attr]
        return read_sentences(
            text,
            language=self.language,
            prefer=prefer,
            markup=self.markup,
            lexicon=self.lexicon,
            dialogue_voice=dialogue_voice,
        )

    def _decoded(self, pieces: Iterable[bytes]) -> Iterator[str]:
        return decode_stream(pieces, "standard input", self._encoding, html=self.markup == "html")
