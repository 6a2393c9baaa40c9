"""Cuts written text into the pieces that the homograph model sees, much as the front end would after reading it."""

import re

from parrotlet.text.english.g2p.context import SpokenWord, extend

_PART = re.compile(
    r"(?P<ordinal>\d+(?:st|nd|rd|th)\b)|(?P<number>\d+(?:[.,:]\d+)*(?:s\b)?)|(?P<initial>\b(?:[A-Z]|Mrs?|Dr|St)\.)"
    r"|(?P<word>[^\W\d_]+(?:'[^\W\d_]+)*(?:(?<=s)')?)|(?P<mark>[,.!?;:—…()\[\]]|\s[-–]\s|--)|(?P<symbol>[%&]|(?<=\w)-(?=\w))"
)
_SYMBOLS = {"%": "percent", "&": "and", "-": "-"}


def cut(text: str) -> tuple[list[str], list[int]]:
    """The pieces, and where each starts in the text."""
    pieces: list[str] = []
    starts: list[int] = []
    for part in _PART.finditer(text.replace("’", "'")):
        if part.lastgroup != "mark":
            said = {"ordinal": "tenth", "number": "ten", "symbol": _SYMBOLS.get(part[0])}.get(part.lastgroup or "")
            extend(pieces, SpokenWord(said or part[0].rstrip(".")))
        elif pieces:
            mark = "," if part[0] in "()[]" else part[0] if len(part[0]) == 1 else "—"
            if pieces[-1] in ",.!?;:—…":
                pieces[-1] = mark
            else:
                pieces.append(mark)
        starts += [part.start(), part.end() - 2][: len(pieces) - len(starts)]  # a second piece is a possessive
    return pieces, starts
