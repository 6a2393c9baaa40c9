"""A script is a document reduced to what a listener hears. Each markup is turned into one, and one reader reads all."""

from typing import Final, NamedTuple

from parrotlet.text.languages import Given
from parrotlet.text.words import Gap, Mark, Skipped, Style


class Manner(NamedTuple):
    """How markup asks for its text to be said."""

    style: Style = Style()
    language: str | None = None
    """A language that we have, which the text must be read in."""
    voice: str | None = None
    declared: str | None = None
    """Any BCP 47 tag, as the document gives it. Templates often give a wrong one, so it is weighed against the text."""
    gender: str | None = None
    sentence_seconds: float | None = None
    """The pause between sentences, in place of the natural one."""

    @property
    def speaker(self) -> tuple[str | None, ...]:
        """A sentence is cut where this changes."""
        return self.language, self.voice, self.gender


class Passage(NamedTuple):
    """Text to be read, cut anywhere. Line ends in it are only white space.

    If it is as long as its stretch of the source, the two agree character for character. Otherwise, as with `&amp;`,
    each of its characters stands for the whole stretch.
    """

    text: str
    start: int
    end: int
    manner: Manner = Manner()
    given: Given | None = None
    """The reading of the whole passage, which is then never cut. The reader fills in its span."""

    @property
    def is_verbatim(self) -> bool:
        return self.end - self.start == len(self.text)


class Pause(NamedTuple):
    """Ends the sentence. Of several in a row, the widest gap counts and the seconds add up."""

    gap: Gap
    seconds: float | None = None


class Flush(str):
    """A fragment of a text, and the cue that it gives. As a string it is empty, so fragments can be joined."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "parrotlet.FLUSH"

    def __reduce__(self) -> str:
        return "FLUSH"  # a copy, or one from another process, is the same object


FLUSH: Final = Flush()
"""As a fragment of a streamed text: speak what has come so far, without waiting for the end of its sentence.

Markup that is open stays open. Inside a tag, a link's address or a block of code, it takes effect after that.
"""


class Heading(NamedTuple):
    """Says that the text from `start` to here was a heading. It comes last because an underline does."""

    level: int
    start: int


Cue = Passage | Pause | Flush | Heading | Mark | Skipped
