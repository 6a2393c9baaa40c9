"""Web and e-mail addresses, file names and paths: their words are English, their marks and digits Chinese."""

from parrotlet.text.mandarin.rules.numerals import digits
from parrotlet.text.mandarin.rules.pieces import Kind, Piece, listed
from parrotlet.text.mandarin.rules.symbols import NAMES
from parrotlet.text.normalisation import DIGITS, LETTERS, Match, Rule, compiled

_SPELLED = listed("www http https ftp cn hk tw uk us io ai edu qq cc tv py js md sh")
_PART = r"[A-Za-z\d][-A-Za-z\d_]{0,62}+"
_REST = r"(?:[-A-Za-z\d_/.~%#?&=+:@]{0,500}[A-Za-z\d/])?"


def _address(match: Match) -> list[Piece]:
    pieces = []
    for part in compiled(r"[A-Za-z]+|\d+|.").finditer(match.string, *match.span()):
        written = part[0]
        if written.isalpha():
            spelled = len(written) == 1 or written.lower() in _SPELLED
            pieces.append(Piece(*part.span(), Kind.LETTERS if spelled else Kind.ENGLISH, written))
        elif written == "@":
            pieces.append(Piece(*part.span(), Kind.ENGLISH, "at"))
        else:
            pieces.append(Piece(*part.span(), Kind.EXPRESSION, NAMES.get(written) or digits(written)))
    return pieces


RULES = (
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
