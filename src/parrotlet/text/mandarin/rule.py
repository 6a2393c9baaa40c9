"""What a rule is, what it gives, and how it looks at the text around its match."""

import enum
import functools
from typing import NamedTuple

from parrotlet.text import normalisation
from parrotlet.text.normalisation import Match

LETTER = "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿﬀ-ﬆ]"
_CLAUSE_MARKS = str.maketrans("，。；;!?", "\n\n\n\n\n\n")


class Kind(enum.Enum):
    CHARACTERS = enum.auto()
    """Chinese as it is written, still to be cut into words."""
    EXPRESSION = enum.auto()
    """Chinese that stands for digits or symbols, with spaces between its spoken words."""
    ENGLISH = enum.auto()
    LETTERS = enum.auto()
    """Latin letters to be spelled."""
    PAUSE = enum.auto()
    """A mark, whose text is the pause that it makes, or empty for none."""
    SKIPPED = enum.auto()


class Stretch(NamedTuple):
    start: int
    end: int
    kind: Kind
    text: str = ""


Rule = normalisation.Rule[Match, str | list[Stretch]]
"""A rule gives an expression for the whole match, or its stretches."""


@functools.cache
def listed(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def follows(match: Match, words: str) -> bool:
    """Whether the match comes straight after one of these space-separated words."""
    return match.string.endswith(listed(words), 0, match.start())


def precedes(match: Match, words: str) -> bool:
    return match.string.startswith(listed(words), match.end())


def before(match: Match, reach: int = 1) -> str:
    """Up to `reach` characters before the match, within its clause."""
    return match.string[max(match.start() - reach, 0) : match.start()].translate(_CLAUSE_MARKS).rpartition("\n")[2]


def after(match: Match, reach: int = 1) -> str:
    return match.string[match.end() : match.end() + reach].translate(_CLAUSE_MARKS).partition("\n")[0]


def around(match: Match, reach: int) -> str:
    """The match and the text on both sides of it, across clauses."""
    return match.string[max(match.start() - reach, 0) : match.end() + reach]


def mentions(text: str, words: str) -> bool:
    return any(word in text for word in listed(words))


def near(match: Match, words: str, reach: int = 8) -> bool:
    return mentions(f"{before(match, reach)}\n{after(match, reach)}", words)


def is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


def table(rows: str) -> dict[str, str]:
    """Names by symbol, from rows such as "公里 km KM", parted by bars or line ends."""
    fields = [row.split() for row in rows.replace("\n", "|").split("|") if row.strip()]
    return {symbol: name for name, *symbols in fields for symbol in symbols}
