"""Numbers with an ending: 1st, 1,000th, 3/4ths, the 49ers."""

from parrotlet.text.english.grammar import FUNCTION_WORDS, PARTS
from parrotlet.text.english.names import is_calendar_name, month_named
from parrotlet.text.english.numbers import WHOLE, amount, cardinal, ordinal
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.normalisation import DIGITS

_IN_ORDER = PARTS | word_set(
    """day night week month year century time inst instant ult ultimo prox edition ed verse line class floor story
    regiment battalion brigade division corps company lieutenant mate son daughter wife place prize session birthday
    degree person letter row rank street avenue ward district hour attempt voyage visit husband marriage
    reading infantry cavalry"""
)
_PLACED = word_set("came finished placed ranked stood his her")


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


@rule(r"(\d*(?<!1)[23])d\b(?:\.(?= [a-z]|,))?", starts=DIGITS, needs="d")
def old_ordinal(found: Found) -> Reading:
    """The 2d of March, but not "a 2d game", "2d. a pound" or "22d ago"."""
    noun, has_article = found.following, found.comes_after({"the", "his", "her", "their", "our", "my"})
    is_alone = len(found[1]) > 1 or not noun or noun in FUNCTION_WORDS or noun.istitle()
    if month_named(noun):
        return "the " * (not has_article) + ordinal(found[1]) + " of"
    is_listed = found.left_is(r"1st,? (?:\w+,? ){0,2}") or found.right_is(r",? (?:\w+,? ){0,2}\d*4th")
    is_counted = noun.lower() in _IN_ORDER and noun not in ("figure", "scene", "table", "line", "plate")
    return (
        ordinal(found[1])
        if (has_article and is_alone)
        or is_listed
        or is_counted
        or is_calendar_name(found.previous)
        or found.comes_after(_PLACED)
        else None
    )
