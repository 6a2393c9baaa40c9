"""Words that are run together or mixed with digits: camelCase, snake_case, MP3, 4f9a2c, R&D."""

from parrotlet.text.english.pieces import by_character, say_pieces
from parrotlet.text.english.rule import LETTER, Found, Reading, rule, spelled, table
from parrotlet.text.english.sounds import is_listed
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
    return say_pieces(found, with_marks=False)


@rule(r"[^\W_Α-ω]++(?:_++[^\W_Α-ω]++)*+", starts=LETTERS + DIGITS)
def identifier(found: Found) -> Reading:
    written = found[0]
    if written in _CHAT:
        return _CHAT[written]
    is_plain = written.islower() or written.istitle() or written.removesuffix("s").isupper()
    is_surname = written.startswith("Mc") and written[2:].istitle()
    if written.isdecimal() or (written.isalpha() and (is_plain or is_surname or is_listed(written))):
        return None
    return say_pieces(found, with_marks=False)
