"""Words that are run together or mixed with digits (camelCase, MP3, R&D), and any word that no other rule wants."""

from parrotlet.text.english.g2p import is_listed
from parrotlet.text.english.names import SHORT_UNITS, is_calendar_name
from parrotlet.text.english.numbers import NUMBER_WORDS
from parrotlet.text.english.rule import LETTER, Found, Reading, Said, rule, spelled, table
from parrotlet.text.english.splitting import by_character, say_parts
from parrotlet.text.normalisation import CAPITALS, DIGITS, LETTERS

_CHAT = table("gr8 great, l8r later, l8 late, w8 wait, 2day today, 2morrow tomorrow, 2nite tonight")


@rule(r"0x[\dA-Fa-f]{1,16}\b", starts="0", needs="x")
def hexadecimal(found: Found) -> Reading:
    return by_character(found[0])


@rule(r"([A-Z]{1,2})&([A-Z]{1,2})(s?)\b", starts=CAPITALS, needs="&")
def with_ampersand(found: Found) -> Reading:
    ending = "'s" if found[3] else ""
    return f"{spelled(found[1])} and {spelled(found[2] + ending)}"


@rule(rf"{LETTER}++(?=\d++\.\d)", starts=LETTERS, needs=DIGITS)
def before_version(found: Found) -> Reading:
    """python3.11, whose number is read whole."""
    return say_parts(found, with_marks=False)


@rule(r"[^\W_Α-ω]++(?:_++[^\W_Α-ω]++)*+", starts=LETTERS + DIGITS)
def identifier(found: Found) -> Reading:
    written = found[0]
    if written in _CHAT:
        return _CHAT[written]
    is_plain = written.islower() or written.istitle() or written.removesuffix("s").isupper()
    is_surname = written.startswith("Mc") and written[2:].istitle()
    if written.isdecimal() or (written.isalpha() and (is_plain or is_surname or is_listed(written))):
        return None
    return say_parts(found, with_marks=False)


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
