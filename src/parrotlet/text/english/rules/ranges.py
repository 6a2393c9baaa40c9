"""A dash between two things: a range, a score, a subtraction, or only a joint."""

import re

from parrotlet.text.english.calendar import is_calendar_name
from parrotlet.text.english.rule import Found, Reading, rule, word_set

_RANGED = ("dates", "times", "measures", "money", "years", "ordinals", "roman")
_SUMS = word_set("calculate compute what what's subtract evaluate solve")


@rule(r"[-–~](?![-–~])", starts="-–~")
def dash(found: Found) -> Reading:
    last = found.last
    if last is None or last.pause or found.match.start() - last.end > 1:
        return None
    left, right = found.left.removesuffix(" "), found.right.removeprefix(" ")
    spaces = (left != found.left) + (right != found.right)
    next_word = re.match(r"\w*", right)[0]  # type: ignore[index]
    if not (left[-1:].isdecimal() or last.kind in _RANGED):
        return "to" if _joins_names(found, found.previous, next_word, spaces) else None
    if next_word in ("present", "noon", "midnight") or (is_calendar_name(next_word) and last.kind in _RANGED):
        return "to"
    if last.kind == "roman":
        return "to" if next_word and not next_word.strip("IVXLC") else None
    if not re.match(r"['$£€¥]?\.?\d", right) or last.kind in ("identifiers", "web"):
        return None
    if spaces == 1 and left != found.left:
        return None  # the sign of the next number
    if (
        "=" in found.right[:20]
        or "=" in found.left[-20:]
        or found.comes_before({"equals"}, within=2)
        or (spaces and found.comes_after(_SUMS, within=4))
    ):
        return "minus"
    is_chain = re.search(r"[\w]-\d+$", left) or re.match(r"\d+-\d+(?![:/])", right)
    return None if is_chain and found[0] == "-" and last.kind not in _RANGED else "to"


def _joins_names(found: Found, first: str, second: str, spaces: int) -> bool:
    """Monday-Friday, A–Z, noon-2pm."""
    if first in ("noon", "midnight"):
        return second[:1].isdecimal()
    if len(first) == len(second) == 1 and not spaces:
        is_spelling = found.right[1:2] == "-" or found.left[-2:-1] == "-"
        return (
            first.isalpha()
            and first.isupper() == second.isupper()
            and first < second
            and not is_spelling
            and (found[0] == "–" or first in "Aa")
        )
    return is_calendar_name(first) and is_calendar_name(second)
