"""The script of a PDF or a Word file, with its words written out as plain text for spans to point into."""

import re

from parrotlet.documents import superscripts
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Skipped


class Extracted:
    def __init__(self, title: str, author: str) -> None:
        self.title, self.author = title, author
        self.script: list[Cue] = []
        self.pages: list[tuple[int, str]] = []
        """Where each starts in the source, and its name."""
        self.outline: list[tuple[int, int, str]] = []
        """The cue, level and title of each entry."""
        self.position = 0
        self._pieces: list[str] = []
        self._tail = ""
        """The last few characters since a pause."""
        self._wants_comma = False

    @property
    def source(self) -> str:
        return "".join(self._pieces)

    def text(self, text: str) -> None:
        if self._wants_comma and text.strip():
            self._wants_comma = False
            self.text(" " if self._tail.rstrip()[-1:] in ",.;:!?…—，。；：！？”" else ", ")
        if text:
            self.script.append(self._passage(text))
            self._tail = (self._tail + text[-12:])[-12:]

    def raised(self, text: str, *, has_note: bool = False) -> None:
        """An exponent, the end of "1st" or a note's marker. With `has_note`, a footnote on its page starts with it."""
        is_marker = has_note and re.search(r"[^\W\d]{2}\W*$|\d{4}$", self._tail)
        if self._wants_comma or not self._tail.strip():  # a note's own number
            self.text(f"{text} ")
        elif is_marker or (superscripts.is_raised_note(text.strip(), self._tail.rstrip()) and len(text) < 80):
            self.skip(text, "raised notes")
        else:
            self.script += superscripts.as_read([self._passage(text)], text, self._tail, self.position - len(text))
            self._tail = (self._tail + text)[-12:]

    def separate(self) -> None:
        """Part what comes next from what came before as a comma would, unless a mark or a pause already does."""
        self._wants_comma = bool(self._tail.strip())

    def skip(self, text: str, reason: str) -> None:
        if any(map(str.isalnum, text)):
            passage = self._passage(text)
            self.script.append(Skipped(text, (passage.start, passage.end), reason))

    def pause(self, gap: Gap) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._passage("\n")
        self.script.append(Pause(gap))
        self._tail, self._wants_comma = "", False

    def end_heading(self, level: int, start: int) -> None:
        self.pause(Gap.PARAGRAPH)
        self.script.append(Heading(level, start))

    def turn_to(self, page: str) -> None:
        if not self.pages or self.pages[-1][1] != page:
            self.pages.append((self.position, page))

    def _passage(self, text: str) -> Passage:
        self._pieces.append(text)
        self.position += len(text)
        return Passage(text, self.position - len(text), self.position)
