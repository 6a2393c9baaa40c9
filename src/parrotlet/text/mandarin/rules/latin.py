"""Text in Latin letters, whose words English reads. In addresses and paths, the marks and digits are Chinese."""

from parrotlet.text.figures import roman_value
from parrotlet.text.mandarin.rule import LETTER, Kind, Rule, Stretch, follows, listed, precedes
from parrotlet.text.mandarin.rules.numerals import cardinal, digits
from parrotlet.text.mandarin.rules.symbols import NAMES
from parrotlet.text.normalisation import DIGITS, LETTERS, Match, compiled

_SPELLED = listed("www http https ftp cn hk tw uk us io ai edu qq cc tv py js md sh")
_PART = r"[A-Za-z\d][-A-Za-z\d_]{0,62}+"
_REST = r"(?:[-A-Za-z\d_/.~%#?&=+:@]{0,500}[A-Za-z\d/])?"


def _address(match: Match) -> list[Stretch]:
    stretches = []
    for part in compiled(r"[A-Za-z]+|\d+|.").finditer(match.string, *match.span()):
        written = part[0]
        if written.isalpha():
            spelled = len(written) == 1 or written.lower() in _SPELLED
            stretches.append(Stretch(*part.span(), Kind.LETTERS if spelled else Kind.ENGLISH, written))
        elif written == "@":
            stretches.append(Stretch(*part.span(), Kind.ENGLISH, "at"))
        else:
            stretches.append(Stretch(*part.span(), Kind.EXPRESSION, NAMES.get(written) or digits(written)))
    return stretches


ADDRESS_RULES = (
    Rule(rf"[a-zA-Z]{{2,8}}://{_REST}", _address, LETTERS, needs=":"),
    Rule(rf"[A-Za-z\d][-A-Za-z\d_.+]{{0,63}}+@{_PART}(?:\.{_PART}){{1,8}}", _address, LETTERS + DIGITS, needs="@"),
    # A lower-case ending tells example.com from two sentences with no space between them.
    Rule(
        rf"(?:{_PART}\.){{1,8}}(?:[a-z]{{2}}[a-z\d]{{0,6}}|COM|CN)(?![A-Za-z\d])(?<!\d\.[a-z]{{3}}(?<!com|net|org|txt|jpg|png|pdf))(?:(?=[/?]|:\d){_REST})?",
        _address,
        LETTERS + DIGITS,
        needs=".",
    ),
    Rule(
        r"(?<![A-Za-z\d])(?:[A-Z]:(?=\\)|~|\.\.?)?(?:[/\\]\.?[A-Za-z][-A-Za-z\d_.]{0,62}(?<!\.)){2,16}",
        _address,
        LETTERS + "~./\\",
        needs="/\\",
    ),
)


_WORD = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f])*+"


def _english(match: Match) -> list[Stretch]:
    return [Stretch(*match.span(), Kind.ENGLISH, match[0])]


def _roman(match: Match) -> str | None:
    is_numeral = precedes(match, "期 级 类 世") or (len(match[0]) > 1 and precedes(match, "型 代 号 卷 区 度"))
    value = roman_value(match[0]) if match[0] != "X" and not match[0].startswith("XX") else None  # also "some"
    return cardinal(value) if value and (is_numeral or follows(match, "第")) else None


def _to(match: Match) -> list[Stretch]:
    """B2B and P2P, where the 2 is a pun."""
    start = match.start()
    parts = ((Kind.LETTERS, match[0][0]), (Kind.ENGLISH, "to"), (Kind.LETTERS, match[0][2]))
    return [Stretch(start + index, start + index + 1, *part) for index, part in enumerate(parts)]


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
