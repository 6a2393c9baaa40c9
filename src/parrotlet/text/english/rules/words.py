"""Any word that no other rule wants, with its apostrophes and hyphens."""

from parrotlet.text.english.calendar import is_calendar_name
from parrotlet.text.english.numbers import NUMBER_WORDS
from parrotlet.text.english.rule import LETTER, Found, Reading, Said, rule, spelled
from parrotlet.text.english.units import SHORT_UNITS
from parrotlet.text.normalisation import LETTERS

_WORD = rf"{LETTER}{{1,40}}+(?:'{LETTER}{{1,20}}+){{0,3}}+(?:(?<=in)'(?!\w)|'(?=-))?"


@rule(rf"({LETTER}{{2,40}})\((e?s)\)", starts=LETTERS, needs="(")
def optional_plural(found: Found) -> Reading:
    is_call = found[1] in ("len", "str", "int", "print") or found.right_is(" ?[=<>]") or found.left.endswith(".")
    return None if is_call else found[1] + found[2]


@rule(rf"({_WORD})(?:-{_WORD}(?![\d_]|\.[A-Za-z])){{1,5}}", starts=LETTERS, needs="-")
def hyphenated(found: Found) -> Reading:
    first, *others = found[0].split("-")
    stems = [part.partition("'")[0] for part in others]
    is_measure = first.lower() in NUMBER_WORDS and others[-1] in SHORT_UNITS  # a ten-lb. bag
    is_range = is_calendar_name(others[0]) or (len(others) == 1 and len(first) == len(others[0]) == 1)
    if not is_range and not is_measure and all(stem.islower() or stem.istitle() or stem.isupper() for stem in stems):
        return found[0]
    return [Said(found.start, found.start + len(first), spelled(first) if first in ("a", "A") else first)]


@rule(_WORD, starts=LETTERS)
def word(found: Found) -> Reading:
    is_variable = found[0] in ("a", "A") and found.right_is(r"[-–/^#]| ?[+=<>*]")
    return spelled(found[0]) if is_variable else found[0]
