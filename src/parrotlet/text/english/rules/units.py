"""Units with no figure straight before them: "two TB", "per kWh", "mol⁻¹"."""

from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.numbers import ONES, SCALES, TENS
from parrotlet.text.english.rule import LETTERS, Found, Reading, rule, word_set
from parrotlet.text.english.units import several, unit_named

_COUNTS = word_set("hundred few several many couple") | {*ONES[2:], *TENS, *SCALES}
_SINGLE = word_set("one per")


@rule(r"(?:[kKMGT](?:i?B|Wh?|Hz|bps)|mmHg|mAh|mL|dB)\b(?![-&])", starts="kKMGTmd", cue=r"\w\w?[A-Z]|\wbps")
def unit_alone(found: Found) -> Reading:
    """One in capitals could be a name or a disease, so it needs a count."""
    unit, is_sure = unit_named(found[0]), not found[0].isupper()
    if unit and found.comes_after(_SINGLE | {"a"} if is_sure else _SINGLE):
        return unit
    is_counted = found.comes_after(_COUNTS) and not counts_things(found.right)
    return unit and several(unit) if is_sure or is_counted else None


@rule(r"([A-Za-zμ]{1,4})\^[-−]([123])\b", starts=LETTERS, needs="^")
def inverse(found: Found) -> Reading:
    unit = unit_named(found[1]) if len(found[1]) > 1 or found.follows_rule("measures", "maths") else None
    return unit and f"per {unit}" + {"1": "", "2": " squared", "3": " cubed"}[found[2]]
