"""Words in Latin letters, which the English front end reads."""

from parrotlet.text.figures import roman_value
from parrotlet.text.mandarin.rules.numerals import cardinal
from parrotlet.text.mandarin.rules.pieces import LETTER, Kind, Piece, follows, precedes
from parrotlet.text.normalisation import DIGITS, LETTERS, Match, Rule

_WORD = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f])*+"


def _english(match: Match) -> list[Piece]:
    return [Piece(*match.span(), Kind.ENGLISH, match[0])]


def _roman(match: Match) -> str | None:
    is_numeral = precedes(match, "期 级 类 世") or (len(match[0]) > 1 and precedes(match, "型 代 号 卷 区 度"))
    value = roman_value(match[0]) if match[0] != "X" and not match[0].startswith("XX") else None  # also "some"
    return cardinal(value) if value and (is_numeral or follows(match, "第")) else None


def _to(match: Match) -> list[Piece]:
    """B2B and P2P, where the 2 is a pun."""
    start = match.start()
    parts = ((Kind.LETTERS, match[0][0]), (Kind.ENGLISH, "to"), (Kind.LETTERS, match[0][2]))
    return [Piece(start + index, start + index + 1, *part) for index, part in enumerate(parts)]


MIXED_RULES = (
    Rule(r"(?<![A-Za-z\d])(?i:[bc]2[bcgm]|o2o|p2p)(?![A-Za-z\d])", _to, LETTERS, needs="2"),
    Rule(r"(?<![A-Za-z\d])[IVX]{1,4}(?![A-Za-z])", _roman, starts="IVX"),
    Rule(
        r"(?:\d{1,3}(?:st|nd|rd|th)|[CF]#|(?:Mrs?|Ms|Dr|Prof|St|vs|etc)\.|(?:[A-Za-z]\.){2,6}|\.NET)(?![A-Za-z]{2}(?<![A-Z].))",
        _english,
        LETTERS + DIGITS + ".",
        needs=".#td",
    ),
    Rule(r"N[Oo]\. ?(?=\d)", lambda match: "第", starts="N"),
)
"""For those that hold digits or marks, or stand for a number."""
RULES = (Rule(rf"{_WORD}(?:['’&_-]{_WORD})*+", _english, LETTERS),)
