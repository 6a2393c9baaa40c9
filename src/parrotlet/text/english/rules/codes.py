"""Numbers that name and do not count: codes are said digit by digit, and rooms, flights and models in pairs."""

from parrotlet.text.english.grammar import counts_things, is_name
from parrotlet.text.english.numbers import digits, in_pairs
from parrotlet.text.english.rule import DIGITS, Found, Reading, Said, rule, word_set

LABELS = word_set(
    """room rooms rm suite ste apartment apt flat unit flight flights gate seat row platform route rte highway hwy
    interstate bus model form error status http port exit figure fig table section class grade level box terminal
    size studio building block boeing airbus"""
)
_CODES = word_set(
    """code codes pin passcode password otp zip postcode postal id serial isbn ssn cvv extension ext account acct
    confirmation verification tracking reference ref combination digits ending ends card routing badge license"""
)
_NUMBERED = word_set(
    "order ticket invoice case booking policy phone member patient customer employee part call dial text"
)
_LINKS = word_set("is was number no num in with at of to reads be will your my the me us on ")
_EMERGENCY = ("911", "999", "112", "411", "311", "211", "988", "111")
_GROUP = 4  # digits, where a long run is broken up


def say_code(found: Found) -> list[Said]:
    """Digit by digit, in groups, so that a sentence can be cut inside a very long one."""
    start, end = found.match.span()
    return [
        Said(at, min(at + _GROUP, end), digits(found.match.string[at : min(at + _GROUP, end)]))
        for at in range(start, end, _GROUP)
    ]


@rule(r"\d++(?![.,]\d)", starts=DIGITS)
def code(found: Found) -> Reading:
    number = found[0]
    if (number.startswith("0") and len(number) > 1) or len(number) > 15:
        return say_code(found)
    if len(number) < 3:
        return None
    before = [word for word in found.before(4) if word not in _LINKS]
    cue = before[-1] if before else ""
    if found.comes_after(LABELS) and len(number) < 5 and not found.previous.endswith((",", ";")):
        return in_pairs(number) if found.previous.istitle() or not counts_things(found) else None
    if number in _EMERGENCY and (
        cue.startswith(("call", "dial")) or found.following.startswith(("call", "operator", "dispatch"))
    ):
        return say_code(found)
    if counts_things(found):
        return None
    is_numbered = cue in _NUMBERED and (len(number) > 4 or found.comes_after({"number", "no"}, within=2))
    is_postal = (
        len(number) == 5
        and found.last is not None
        and (
            found.last.kind == "states" or is_name(found.previous) and found.left.count(",") > 0 and number[-2:] != "00"
        )
    )
    if cue in _CODES or is_numbered or is_postal or (len(number) > 6 and not number.endswith("000")):
        is_status = len(number) == 3 and found.comes_after({"error", "status", "http", "response"}, within=3)
        return in_pairs(number) if is_status else say_code(found)
    is_model = (
        found.left[-1:] == "-"
        and found.left[-2:-1].isalpha()
        or found.previous.isupper()
        and found.previous.isalpha()
        and len(found.previous) > 1
    )
    return (
        in_pairs(number)
        if is_model or found.following in ("error", "errors", "page", "Not") and len(number) == 3 and number[0] in "45"
        else None
    )
