"""Takes apart what is written with no spaces: identifiers, addresses, paths and codes."""

import re

from parrotlet.text.english.numbers import cardinal, digits, in_pairs
from parrotlet.text.english.rule import Found, Said, spelled, table, word_set
from parrotlet.text.english.signs import GREEK, SIGNS
from parrotlet.text.english.sounds import is_word

MARKS = SIGNS | table(
    r". dot, / slash, \ backslash, - dash, _ underscore, : colon, ~ tilde, # hash, ? question mark, * star"
)
_SAID_OTHERWISE = table(
    """jpg jpeg, py pie, pypi pie p. i., ipynb i. pie nb., docx doc x., xlsx xlsx., usr user, tmp temp, cfg config
    utf utf., url url., urls URLs, api api., cli cli., www www., edu edu., etc etc., exe exe., ini ini., uri uri.
    uuid uuid., ios i. os., aws aws., gpu gpu., cpu cpu., usb usb., src source, pkg package, img image, str string"""
)
_TWO_LETTER_WORDS = word_set("am an as at be by co do go he hi if in is it me my no of oh on or ox re so to up we")
_LONGEST_PIECE = 8  # of what is spelled, so that a sentence can be cut inside a long code


def say_pieces(found: Found, marks: dict[str, str]) -> list[Said]:
    """The match, piece by piece. `marks` names the characters between them; others are silent."""
    offset = found.match.start()
    parts = []
    for run in re.finditer(r"[^\W_Α-ω]+|.", found[0]):
        start = offset + run.start()
        if run[0] in GREEK or not run[0].isalnum():
            parts.append(Said(start, start + 1, GREEK.get(run[0]) or marks.get(run[0], "")))
            continue
        for written, spoken in _pieces(run[0], in_address=bool(marks)):
            parts.append(Said(start, start + len(written), spoken))
            start += len(written)
    return parts


def by_character(code: str) -> str:
    return " ".join(digits(run) or spelled(run) for run in re.findall(r"\d+|[^\W\d_]+", code))


def _pieces(run: str, *, in_address: bool) -> list[tuple[str, str]]:
    if run.isalpha() and (run.islower() or run.isupper() or run.istitle() or is_word(run)):
        return [(run, _letters(run, beside_digits=False))]
    pieces = re.findall(r"\d+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\dA-Z])|[A-Z]?[^\dA-Z]+", run)
    numbers = sum(map(str.isdecimal, pieces))
    is_random = numbers > 1 and len(run) > 5 and not any(len(piece) > 3 and is_word(piece) for piece in pieces)
    if is_random or any(len(piece) > _LONGEST_PIECE and piece.isdecimal() for piece in pieces):
        groups = [run[start : start + _LONGEST_PIECE] for start in range(0, len(run), _LONGEST_PIECE)]
        return [(group, by_character(group)) for group in groups]
    return [
        (piece, _number(piece, in_address) if piece.isdecimal() else _letters(piece, beside_digits=numbers > 0))
        for piece in pieces
    ]


def _number(number: str, in_address: bool) -> str:
    if number.startswith("0") or number in "123456789" or len(number) > 4:
        return digits(number) if len(number) != 2 or number[0] == "0" else cardinal(number)
    is_year = len(number) == 4 and number.startswith(("19", "20"))
    return digits(number) if in_address and len(number) > 2 and not is_year and number[-1] != "0" else in_pairs(number)


def _letters(letters: str, *, beside_digits: bool) -> str:
    lower = letters.lower()
    if lower in _SAID_OTHERWISE:
        return _SAID_OTHERWISE[lower]
    if (
        len(letters) <= 2
        and letters.isascii()
        and (lower not in _TWO_LETTER_WORDS or (beside_digits and letters.isupper()))
    ):
        return spelled(lower)
    return letters
