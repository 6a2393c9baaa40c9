"""Numbers with an ending: 1st, 1,000th, 3/4ths, the 49ers."""

from parrotlet.text.english.numbers import WHOLE, amount, cardinal, ordinal
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule


@rule(rf"({WHOLE})(?i:st|nd|rd|th)(s)?\b", starts=DIGITS, needs="tdTD")
def ordinal_number(found: Found) -> Reading:
    if found[0].endswith("st") and not found[1].endswith("1"):
        return None  # a weight in stone
    spoken = ordinal(found[1]) + found[2]
    return spoken.removeprefix("one ") if found.comes_after({"a", "one"}) else spoken


@rule(r"((?:\d{1,3} )?\d\d?/\d{1,4})(?i:st|nd|rd|th)s?\b", starts=DIGITS, cue=r"[\d ]+/\d+\w")
def fraction_with_ending(found: Found) -> Reading:
    return amount(found[1])


@rule(r"(\d\d)(ers?)\b", starts=DIGITS, needs="r")
def team(found: Found) -> Reading:
    return cardinal(found[1]).removesuffix("e") + found[2]
