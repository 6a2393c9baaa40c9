"""A dash between two things: a range, a score, a subtraction, or only a joint."""

import re

from parrotlet.text.english.grammar import in_equation
from parrotlet.text.english.names import is_calendar_name
from parrotlet.text.english.rule import Found, Reading, rule, word_set

_MEASURED = ("dates", "times", "measures", "money", "years", "ordinals", "roman")
_SUMS = word_set("calculate compute what what's subtract evaluate solve")


@rule(r"[-–~](?![-–~>])", starts="-–~")
def dash(found: Found) -> Reading:
    if not found.last or found.last.pause or found.start - found.last.end > 1:
        return None
    after = re.split(r"\W", found.right.lstrip())[0]
    is_measured = found.follows_rule(*_MEASURED)
    if not is_measured and not found.left_is(r"\d[kK]? ?"):
        return "to" if _joins_names(found, found.previous.rpartition("[")[2], after) else None
    if after in ("present", "noon", "midnight") or (is_measured and is_calendar_name(after)):
        return "to"
    if found.follows_rule("roman"):
        return "to" if after and not after.upper().strip("IVXLC") else None
    is_sign = found.left.endswith(" ") and not found.right.startswith(" ")
    is_in_a_name = found.follows_rule("web", "maths") or (found.left_is(r"[A-Za-z]-?\d[\d.]*") and not is_measured)
    is_build = found.left_is(r"\d\.\d+\.\d+") and not found.right_is(r"\d+\.\d")  # 5.15.0-1037
    if (
        is_sign
        or is_in_a_name
        or is_build
        or (found.left_is(r"[A-Z]{2}-\d+") and found.right_is(r"\d{3}"))
        or not found.right_is(r" ?['$£€¥]?\.?\d")
    ):
        return None
    return _between_numbers(found, after, is_measured)


def _between_numbers(found: Found, after: str, is_measured: bool) -> str:
    is_asked = found.left.endswith(" ") and found.comes_after(_SUMS, within=4)
    if is_asked or in_equation(found):
        return "minus"
    is_chain = found.left_is(r"\d-\d+") or found.right_is(r"\d+-\d++(?![:/])")
    if found.previous == after or (is_chain and not is_measured):
        return ""  # 4-4-2, a 1-1 draw
    return "and" if found.comes_after({"between"}, within=2) or found.right_is(r"\d+ record") else "to"


def _joins_names(found: Found, first: str, second: str) -> bool:
    """Monday-Friday, A–Z, noon-2pm."""
    if first in ("noon", "midnight"):
        return second[:1].isdecimal()
    if len(first) == len(second) == 1 and not found.left.endswith(" "):
        are_in_order = first.isalpha() and first.isupper() == second.isupper() and first < second
        return are_in_order and (found[0] == "–" or first in "Aa") and found.right[1:2] != "-"
    return is_calendar_name(first) and is_calendar_name(second)
