"""Any word that no other rule wants, with its apostrophes and hyphens."""

from parrotlet.text.english.calendar import is_calendar_name
from parrotlet.text.english.rule import LETTER, LETTERS, Found, Reading, Said, rule, spelled

_WORD = rf"{LETTER}{{1,40}}+(?:'{LETTER}{{1,20}}+){{0,3}}+"


@rule(rf"({LETTER}{{2,40}})\((e?s)\)", starts=LETTERS, needs="(")
def optional_plural(found: Found) -> Reading:
    return found[1] + found[2]


@rule(rf"({_WORD})((?:-{_WORD}(?![\d_]|\.[a-z])){{0,5}})((?<=in)'(?!\w))?", starts=LETTERS)
def word(found: Found) -> Reading:
    first, *others = found[0].split("-")
    is_range = len(others) == 1 and (is_calendar_name(others[0]) or len(first) == len(others[0]) == 1)
    if is_range or any(not (part.islower() or part.istitle() or part.isupper()) for part in others):
        return [Said(*found.match.span(1), first if len(first) > 1 or first == "I" else spelled(first))]
    is_letter = found[0] in ("a", "A") and (
        found.right[:1] in "+-–/*^=#" or found.right[:2] in (" +", " =", " <", " >", " *")
    )
    return spelled(first) if is_letter else found[0]
