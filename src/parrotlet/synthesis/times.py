"""Places in the text, with the times at which they are spoken, in seconds."""

from typing import NamedTuple

from parrotlet.text.words import Span


class TimedWord(NamedTuple):
    written: str
    span: Span
    start: float
    end: float
    spoken: str
    punctuation: str
    """The pause mark that was read after it, if any."""


class TimedMark(NamedTuple):
    """An SSML `mark`."""

    name: str
    time: float
