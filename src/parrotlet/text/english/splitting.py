"""Takes apart what is written with no spaces: identifiers, addresses, paths and codes."""

import re

from parrotlet.text.english.g2p import familiarity, is_listed, is_word
from parrotlet.text.english.names import GREEK, SIGNS
from parrotlet.text.english.numbers import digits, in_pairs, plural
from parrotlet.text.english.rule import Found, Said, spelled, table, word_set

MARKS = SIGNS | table(
    r". dot, / slash, \ backslash, - dash, _ underscore, : colon, ~ tilde, # hash, ? question mark, * star"
)
_SPELLED = word_set("api aws cli cpu edu etc exe gpu ini ios uri url usb usr utf uuid www xlsx")
_TWO_LETTER_WORDS = word_set("am an as at be by co do ex go he hi if in is it me my no of on or py re so to up us we")
_PIECE = r"(?<![a-z])\d+s$|\d+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\dA-Z])|[A-Z]?[^\dA-Z]+"
_GROUP = 4  # characters of a long code that go together, so that a sentence can be cut inside it


def say_parts(found: Found, *, with_marks: bool) -> list[Said]:
    """The match, piece by piece. The marks between the pieces are named in an address, and silent in a name."""
    parts = []
    for run in re.finditer(r"[^\W_Α-ω]+|__+|.", found[0]):
        start = found.start + run.start()
        if run[0] in GREEK or not run[0].isalnum():
            name = GREEK.get(run[0]) or MARKS.get(run[0], "") * with_marks
            parts.append(Said(start, start + len(run[0]), name))
        else:
            parts += _say_run(run[0], start, in_address=with_marks)
    return parts


def by_character(code: str) -> str:
    return " ".join(digits(run) or spelled(run) for run in re.findall(r"\d+|[^\W\d_]+", code))


def say_code(code: str, start: int) -> list[Said]:
    groups = [(start + at, code[at : at + _GROUP]) for at in range(0, len(code), _GROUP)]
    return [Said(at, at + len(group), by_character(group)) for at, group in groups]


def _say_run(run: str, start: int, *, in_address: bool) -> list[Said]:
    is_whole = run.isalpha() and (run.islower() or run.isupper() or run.istitle() or is_listed(run))
    pieces = [run] if is_whole else _cut(run)
    numbers = [piece for piece in pieces if piece[0].isdecimal()]
    is_random = len(numbers) > 1 and len(run) > 5 and not any(len(piece) > 3 and is_word(piece) for piece in pieces)
    if is_random or any(len(number) > 8 for number in numbers):
        return say_code(run, start)
    parts = []
    for piece in pieces:
        spoken = _number(piece, in_address) if piece[0].isdecimal() else _letters(piece, beside_digits=bool(numbers))
        parts.append(Said(start, start + len(piece), spoken))
        start += len(piece)
    return parts


def _cut(run: str) -> list[str]:
    """The last of several capitals starts the next word (XMLParser), unless that is whole without it (XMLparser)."""
    pieces: list[str] = []
    for piece in re.findall(_PIECE, run):
        follows_capitals = pieces and pieces[-1].isupper() and piece.istitle() and len(piece) > 3
        if follows_capitals and familiarity(piece[1:]) > familiarity(piece):
            pieces[-1], piece = pieces[-1] + piece[0], piece[1:]
        pieces.append(piece)
    return pieces


def _number(number: str, in_address: bool) -> str:
    if number.endswith("s"):
        return plural(in_pairs(number[:-1]))
    is_year_or_round = (len(number) == 4 and number.startswith(("19", "20"))) or number.endswith("0")
    return digits(number) if in_address and len(number) > 2 and not is_year_or_round else in_pairs(number)


def _letters(letters: str, *, beside_digits: bool) -> str:
    is_short_word = letters.lower() in _TWO_LETTER_WORDS and not (beside_digits and letters.isupper())
    is_spelled = letters.lower() in _SPELLED or (len(letters) <= 2 and not is_short_word)
    return spelled(letters.lower()) if is_spelled and letters.isascii() else letters
