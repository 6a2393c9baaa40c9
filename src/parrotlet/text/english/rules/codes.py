"""Numbers that name and do not count, said digit by digit: PINs, order numbers, postal codes, 911."""

import re

from parrotlet.text.english.grammar import PARTS, counts_things
from parrotlet.text.english.numbers import cardinal, in_pairs
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.english.splitting import say_code
from parrotlet.text.normalisation import DIGITS, LETTERS

_CODES = word_set(
    """code codes pin passcode password otp zip postcode postal id serial isbn ssn cvv extension ext account acct
    confirmation verification tracking reference ref combination digits routing badge license plate licence ein tin
    sku docket passport permit registration identifier"""
)
_NUMBERED = word_set("order ticket invoice case booking policy phone member patient customer employee part card")
_NUMBERED |= word_set("claim file item lot batch receipt membership student certificate contract parcel")
_IN_ORDER = PARTS | word_set("season track step day week level disc module session stage phase round issue exercise")
_IN_ORDER |= word_set("question problem slide lecture task tip rule example version chap fig ep pt sec letter verse")
_RANGES = word_set("range ranges from between pages pp lines ports numbers nos items about won lost beat")
_DIALING = word_set("call calls called calling dial dialed dialing text")
_LINKS = word_set("is was number no num reads be will me us on at") | {""}
_SERVICES = word_set("911 999 112 411 311 211 988 111")
_STATUSES = word_set("error status http response")


def _cue(found: Found) -> str:
    """The noun that says what the number is, looking past "is" and any earlier groups of digits."""
    before = [word for word in found.before(5) if word not in _LINKS and not word.isdecimal()]
    if before[-2:-1] in (["ending"], ["ends"]) and before[-1] in ("in", "with"):
        return "code" if found.comes_after(_CODES | _NUMBERED | {"number", "visa"}, within=5) else ""
    return before[-1] if before else ""


@rule(r"0{1,2}([1-9]\d?)(?!\w|[.,:]\d)", starts="0")
def padded(found: Found) -> Reading:
    """Chapter 03, and a heading's "03. The Storm"."""
    is_heading = not found.last and len(found[0]) == 2 and found.right_is(r"[.,:)]? (?:[-–—] )?[A-Z]|\.?$")
    is_listed = found.left_is(r"\b0\d(?:,| and| to| of|[-–]) ?") and found.comes_after(_IN_ORDER, within=3)
    return cardinal(found[1]) if is_heading or is_listed or found.comes_after(_IN_ORDER) else None


@rule(r"(?<![\w-])(\d{1,12})-(\d{1,12})(?![\w%°]|[-.,:/]\d)", starts=DIGITS, needs="-", cue=r"[-\d]{5}")
def in_two_groups(found: Found) -> Reading:
    """An account's 37-4829156. A range rises, and if it rises far, its ends are round."""
    first, second = found[1], found[2]
    if found.comes_after(_RANGES) or counts_things(found.right):
        return None
    low, high = int(first), int(second)
    is_years = 1000 < low < 2100 and (low < high < 2100 or len(second) < 3)
    is_called_a_number = found.left.endswith("#") or (
        len(found[0]) > 5 and found.comes_after({"number", "no"}, within=2)
    )
    is_range = low < high and (high < 2 * low or low < 2 or second.endswith(("00", "99")))
    is_named = _cue(found) in _CODES or is_called_a_number or (_cue(found) in _NUMBERED and not is_range)
    is_long = len(second) > 4 or (len(second) == 4 and len(first) < 3) or (len(first) > 4 and len(second) != 2)
    if is_years or not (is_named or (not is_range and (is_long or len(first) > 5))):
        return None
    groups = say_code(first, found.start)
    groups[-1].pause = ","
    return groups + say_code(second, found.match.start(2))


@rule(r"\d{2,}+(?!\w|[.,]\d)", starts=DIGITS, cue=r"0\d|\d{3}")
def in_digits(found: Found) -> Reading:
    number, cue = found[0], _cue(found)
    is_emergency = number in _SERVICES and (cue in _DIALING or found.following.startswith(("call", "operat", "dispat")))
    is_prefixed = len(number) > 4 and found.left_is(r"\b[A-Z]+\d*-(?:\d+-)?")  # CVE-2021-32765
    if number.startswith("0") or len(number) > 15 or is_emergency or is_prefixed:
        return None if found.left_is(r"\d ") and number == "000" else say_code(number, found.start)
    if counts_things(found.right) and not found.left.endswith("#"):
        return None
    if len(number) == 3 and found.comes_after(_STATUSES, within=3):
        return in_pairs(number)
    is_called_a_number = found.left.endswith("#") or found.comes_after({"number", "no"}, within=2)
    is_long = len(number) > 4
    is_numbered = (cue in _NUMBERED or cue in _DIALING) and (is_long or is_called_a_number)
    is_typed = cue in ("enter", "entered", "type", "typed", "press") and len(number) > 3 and not number.endswith("00")
    is_unrounded = not number.endswith("000") and (len(number) > 9 or (is_long and is_called_a_number))
    is_postal = len(number) == 5 and (found.follows_rule("states") or found.left_is(r", [A-Z][A-Za-z.]+,? "))
    return (
        say_code(number, found.start) if cue in _CODES or is_numbered or is_typed or is_unrounded or is_postal else None
    )


@rule(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b", starts=LETTERS + DIGITS, needs="-", cue=r"\w{8}-\w{4}-")
def uuid(found: Found) -> Reading:
    return [part for run in re.finditer(r"\w+", found[0]) for part in say_code(run[0], found.start + run.start())]


@rule(r"[A-Za-z\d]{4,16}\b", starts=LETTERS + DIGITS, cue=r"[A-Za-z]{1,3}\d|\d+[A-Za-z]+\d")
def in_letters_and_digits(found: Found) -> Reading:
    return say_code(found[0], found.start) if _cue(found) in _CODES | _NUMBERED else None
