"""Code blocks and the like. Prose and a few lines of code are read; a listing is skipped and reported."""

import re
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_ENDS
from parrotlet.text.script import Cue, Passage, Pause
from parrotlet.text.words import Gap, Skipped

_SAMPLE_CHARACTERS = 2000
_MOST_LINES = 3
_MOST_CHARACTERS = 200


class Preformatted:
    """Takes a block as passages that each lie within a line or are one line end, and judges it by its start."""

    def __init__(self, *, is_code: bool = False) -> None:
        self.is_code = is_code
        self._held: list[Passage] = []
        self._sample = ""
        self._end = 0
        self._is_prose = False
        self._line_is_blank = False

    def add(self, passage: Passage) -> Iterator[Cue]:
        self._end = passage.end
        if self._is_prose:
            yield from self._prose(passage)
        elif len(self._sample) < _SAMPLE_CHARACTERS:
            self._held.append(passage)
            self._sample += passage.text[: _SAMPLE_CHARACTERS - len(self._sample)]
            if len(self._sample) == _SAMPLE_CHARACTERS:
                yield from self._release_if_prose()

    def finish(self) -> Iterator[Cue]:
        if self._sample.strip() and len(self._sample) < _SAMPLE_CHARACTERS:
            yield from self._release_if_prose()
        lines = [line for line in self._sample.splitlines() if line.strip()]
        if self._is_prose or not lines:
            return
        if len(lines) > _MOST_LINES or len(self._sample) > _MOST_CHARACTERS or re.search("[{}]|</", self._sample):
            yield Skipped(self._sample, (self._held[0].start, self._end), "a code listing")
            return
        for passage in self._held:
            yield Pause(Gap.SENTENCE) if passage.text in LINE_ENDS else passage

    def _release_if_prose(self) -> Iterator[Cue]:
        words = self._sample.split()
        odd = [word for word in words if re.search(r"[={}<>|\\/$#@]|\w[(\[]|[a-z][_.][a-z]|^--?\w", word)]
        self._is_prose = not self.is_code and len(words) > 20 and len(odd) < 0.05 * len(words)
        if self._is_prose:
            for passage in self._held:
                yield from self._prose(passage)

    def _prose(self, passage: Passage) -> Iterator[Cue]:
        if passage.text == "\n":
            if self._line_is_blank:
                yield Pause(Gap.PARAGRAPH)
            self._line_is_blank = True
        elif not passage.text.isspace():
            self._line_is_blank = False
        yield passage
