"""Units with no figure straight before them: "seven lb.", "two TB", "per kWh", "mol⁻¹"."""

import re

from parrotlet.text.english.grammar import counts_things, modifies_noun
from parrotlet.text.english.numbers import NUMBER_WORDS, SCALES
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.english.units import SHORT_UNITS, several, unit_named
from parrotlet.text.normalisation import LETTERS

_SINGLE = word_set("one per")
_NUMBER = rf"(?i)(?:\b(?:{'|'.join(sorted(NUMBER_WORDS))})[ -])+$"
_ONE = r"(?<![-\w])(?<!ty )(?<!ed and )(?:[Oo]ne|(?<!and a )half) "  # not twenty one, or two and a half
_ALSO_WORDS = word_set("gal gals sec min")


@rule(
    r"((?:(?:sq|cu|fl)\.? ?)?[a-z]{1,4})(?![\w'/^-]|\.\w)(\.(?!\.))?",
    starts="bcdfghiklmopqrstwy",
    cue=r"(?<=[a-z][ -])",
)
def after_number_word(found: Found) -> Reading:
    written, number = found[1], found.previous.lower().rstrip("-").rpartition("-")[2]
    is_part = number in ("a", "an") and found.comes_after({"half", "of"}, within=2) and written not in _ALSO_WORDS
    if not (number in NUMBER_WORDS or is_part) or not (unit := unit_named(written)):
        return None
    is_doubtful = written in ("gal", "gals") or (written not in SHORT_UNITS and len(written) < 3)
    goes_on = found.right_is(r",| [a-z(]") or found.comes_after({"ft", "feet", "foot", "by"}, within=2)
    if is_doubtful and not (found[2] and goes_on) and not (written in ("m", "g", "ms") and number != "one"):
        return None  # "Let two in."
    unit = "pint" if unit == "point" and found.following == "of" else unit
    is_single = is_part or found.left.endswith("-") or found.left_is(_ONE)
    found.left = re.sub(_NUMBER, "", found.left)  # so that the article before the number is seen
    is_counted = found.left_is(r"\b[Aa] ") and number in ("few", "couple", "dozen", "hundred", "half", *SCALES)
    return unit if is_single or (modifies_noun(found) and not is_counted) else several(unit)


@rule(r"(?:[kKMGT](?:i?B|Wh?|Hz|bps)|mmHg|mAh|mL|dB)\b(?![-&])", starts="kKMGTmd", cue=r"\w\w?[A-Z]|\wbps")
def unit_alone(found: Found) -> Reading:
    """One in capitals could be a name or a disease, so it needs a count."""
    unit, is_sure = unit_named(found[0]), not found[0].isupper()
    if unit and found.comes_after(_SINGLE | {"a"} if is_sure else _SINGLE):
        return unit
    is_counted = found.comes_after(NUMBER_WORDS) and not counts_things(found.right)
    return unit and several(unit) if is_sure or is_counted else None


@rule(r"([A-Za-zμ]{1,4})\^[-−]([123])\b", starts=LETTERS, needs="^")
def inverse(found: Found) -> Reading:
    unit = unit_named(found[1]) if len(found[1]) > 1 or found.follows_rule("measures", "maths") else None
    return unit and f"per {unit}" + {"1": "", "2": " squared", "3": " cubed"}[found[2]]
