"""Units of measure: after a figure, as in 5 kg, 72°F, 45% and 3/4 cup, or without one, as in per kWh."""

import re

from parrotlet.text.english.grammar import DETERMINERS, LABELS, counts_things, modifies_noun
from parrotlet.text.english.names import COMPASS, SHORT_UNITS, several, unit_named
from parrotlet.text.english.numbers import AMOUNT, DECIMAL, NUMBER_WORDS, SCALES, amount, counted
from parrotlet.text.english.rule import Found, Reading, rule, table, word_set
from parrotlet.text.normalisation import DIGITS, LETTERS

_SCALES = table("k|K thousand, m|M|mn million, B|bn billion")
_HEAT = word_set("oven preheat heat bake roast temperature temp fever degrees high highs low lows cook outside")
_FOODS = word_set("milk flour sugar water cream butter rice oil broth stock beer salt pepper vanilla baking ground")
_ELECTRICAL = word_set("fuse current breaker circuit charger supply draws draw rated volts battery outlet output")
_TIMING = word_set("ago wait waited took takes every timeout delay timer interval remaining later ms")
_EXTENTS = word_set("long wide tall high deep thick x by of from apart")
_TAKING_IN = word_set("let lets put puts bring brought take took turn turned hand handed send sent fit get got")
_IN_FULL = word_set("cup teaspoon tablespoon pound ounce inch mile gallon quart pint liter acre stick hour second")


def _measure(found: Found, number: str, unit: str, *, singular: bool = False) -> str:
    spoken = amount(number)
    singular = singular or number == "1" or modifies_noun(found)
    if not _is_fraction(number) or unit == "percent":
        return f"{spoken} {unit if singular else several(unit)}"
    if found.comes_after({"a", "an"}):
        return f"{spoken.removeprefix('one ')} {unit}"
    article = "an" if unit.startswith(("a", "e", "i", "o", "hour")) else "a"
    if spoken == "one half":
        return f"half {unit}" if singular else f"half {article} {unit}"
    return f"{spoken} {unit}" if singular or spoken.startswith("one ") else f"{spoken} of {article} {unit}"


def _is_fraction(number: str) -> bool:
    """With no whole part."""
    return not number.isdecimal() and number.replace("⁄", "").replace("/", "").isdecimal()


@rule(
    rf"""({DECIMAL}) ?°(?: ?(\d\d?(?:\.\d+)?)'(?: ?(\d\d?(?:\.\d+)?)(?:"|''))?)?(?: ?([NSEW])\b(?:\.(?=,| [a-z]))?)?""",
    starts=DIGITS,
    needs="°",
)
def coordinate(found: Found) -> Reading:
    if not found[2] and not found[4]:
        return None
    parts = [(found[1], "degree"), (found[2], "minute"), (found[3], "second")]
    return " ".join([*(counted(number, unit) for number, unit in parts if number), COMPASS.get(found[4], "")]).rstrip()


@rule(r"(\d\d?) ?(?:yo|y/o|y\.o\.?)(?!\w)", starts=DIGITS, cue=r"\d+ ?y")
def age(found: Found) -> Reading:
    is_noun = found.comes_after(DETERMINERS)
    return f"{amount(found[1])} year old" if is_noun else f"{counted(found[1], 'year')} old"


@rule(r"(\d\d?)W-(\d0)\b", starts=DIGITS, needs="W")
def grade_of_oil(found: Found) -> Reading:
    return f"{amount(found[1])} w. {amount(found[2])}"


@rule(r"""(\d)'[ -]?(1[01]|\d)(?!\d)(?:"|'')?""", starts=DIGITS, needs="'")
def height(found: Found) -> Reading:
    return f"{amount(found[1])} foot {amount(found[2])}"


@rule(rf"""({AMOUNT})("|''|')(?![a-wyzA-Z\d])""", starts=DIGITS, cue=r"""[\d ./⁄-]{1,12}["']""")
def feet_or_inches(found: Found) -> Reading:
    mark, text = found[2][0], found.match.string
    earlier = text.rfind(mark, max(0, found.start - 600), found.start)
    while earlier > 0 and text[earlier - 1].isalpha() and text[earlier + 1].isalpha():  # an apostrophe
        earlier = text.rfind(mark, max(0, found.start - 600), earlier)
    closes_a_quote = earlier >= 0 and not text[earlier - 1 : earlier].isalnum() and text[earlier + 1] != " "
    is_year = len(found[1]) == 4 and found[1].isdecimal()
    return None if closes_a_quote or is_year else _measure(found, found[1], "inch" if found[2] != "'" else "foot")


@rule(
    rf"(?P<number>{AMOUNT})(?P<scale> [mb]illion)?(?P<gap>[ -]?)"
    r"(?P<unit>[%‰]|(?:°|deg(?:rees?)?\.?) ?[CFK]\b|°(?:[cf]\b)?|"
    r"(?:(?:sq|cu|fl)\.? ?)?[A-Za-zμΩÅ]{1,10}+(?:\^?[23])?(?:(?![\w'&]|\.\w)|(?<=m)(?=x\d)))"
    r"(?P<stop>\.(?= [a-z(\d]|,))?",
    starts=DIGITS + ".",
    cue=r"\.?\d",
)
def with_unit(found: Found) -> Reading:
    written, number = found["unit"], found["number"]
    if len(written) == 1 and written.isalpha() and _is_name(found):
        return None
    if written in _SCALES and not found["scale"] and _is_scale(found):
        return f"{amount(number)} {_SCALES[written]}"
    unit = _unit_in_context(found)
    if not unit:
        return None
    if found["scale"]:
        return f"{amount(number)}{found['scale']} {several(unit)}"
    return _measure(found, number, unit, singular=found["gap"] == "-")


def _is_name(found: Found) -> bool:
    """Seat 12F, B-29s, 2x4s, over-65s, or a number before someone's initial."""
    is_plural = found["unit"] == "s" and found.left_is("x|[a-z]{3}-")
    is_initial = found["gap"] and found["unit"].isupper() and found.right_is(r"\. [A-Z]")
    return bool(is_initial) or found.comes_after(LABELS) or found.left_is("[A-Z]-") or is_plural


def _is_scale(found: Found) -> bool:
    """As in "10k users" and "3m people", but not "a 10k run", "4K screens" or "3m of rope"."""
    written = found["unit"]
    if written in ("bn", "mn"):
        return True
    if found["gap"] or found[0].upper() in ("4K", "8K"):
        return False
    if written in ("M", "B"):
        return counts_things(found.right) or "." in found["number"] or found.following in ("model", "parameter")
    return counts_things(found.right) and not modifies_noun(found)


def _unit_in_context(found: Found) -> str | None:
    """Most of the short abbreviations are other things as well."""
    written, number, is_attached = found["unit"], found["number"], not found["gap"]
    match written:
        case "F" | "C" | "f" | "c" if _is_temperature(found):
            return unit_named("°" + written)
        case "c" | "C" | "t" | "T" | "pt" if found.comes_before(_FOODS, within=2):
            return {"t": "teaspoon", "T": "tablespoon", "pt": "pint"}.get(written, "cup")
        case "in":
            ends_a_phrase = not found.following and not found.comes_after(_TAKING_IN, within=2)
            is_unit = is_attached or found["stop"] or found.following in _EXTENTS or ends_a_phrase
            return "inch" if is_unit and not found.right.startswith("-") else None
        case "w" | "y" if found.following == "ago":
            return "week" if written == "w" else "year"
        case "HRs" | "pp" if not is_attached:  # home runs, pages
            return None
        case "ac" if is_attached:
            return None
        case "m" if is_attached and (found.comes_after(_TIMING, within=2) or found.comes_before(_TIMING)):
            return "minute"
        case "s" if "." not in number and not _is_seconds(found):
            return None
        case "A":
            is_current = found.comes_after(_ELECTRICAL, within=4) or found.comes_before(_ELECTRICAL) or "." in number
            return "amp" if is_current or found.left_is(r"\d ?V[,/]? ?") else None
        case "bps" if "%" in found.left + found.right or found.comes_after({"by", "up", "down", "rates"}, within=2):
            return "basis point"
        case "d":
            is_days = number not in ("2", "3") if is_attached else found.comes_after({"for", "after"})
            return "day" if is_days or found.comes_before(_TIMING) else None
        case "K" if is_attached:
            return None
        case "v" | "w" | "pm" | "um" if not is_attached:
            return None
    if written.lower() in _IN_FULL and _is_fraction(number):
        return written.lower()
    return unit_named(re.sub(r"^deg\w*?\.? ?(?=[CFK])", "°", written))


def _is_temperature(found: Found) -> bool:
    is_oven_heat = found["unit"].isupper() and len(found["number"]) == 3
    is_weather = found["unit"].isupper() and found.comes_before({"today", "tonight", "tomorrow", "outside", "heat"})
    return is_oven_heat or is_weather or found.comes_after(_HEAT, within=6) or found.left.endswith((" -", "−"))


def _is_seconds(found: Found) -> bool:
    """Not a decade or a plural: "in her 20s", "747s", "1s and 0s"."""
    number = found["number"]
    if found.comes_after({"the", "his", "her", "their", "my", "your", "our", "early", "late"}) or len(number) > 3:
        return False
    if found["gap"] or found.comes_after(_TIMING, within=6) or found.comes_before(_TIMING):
        return True
    is_plural = found.comes_after({"and", "of", "two", "three", "four"}) or found.following in ("and", "of")
    is_round = number.endswith("0") and not found.comes_after({"for", "after", "within", "in"})
    return not (is_plural or is_round or len(number) > 2)


_SINGLE = word_set("one per")
_NUMBER = rf"(?i)(?:\b(?:{'|'.join(sorted(NUMBER_WORDS))})[ -])+$"
_ONE = r"(?<![-\w])(?<!ty )(?<!ed and )(?:[Oo]ne|(?<!and a )half) "  # not twenty one, or two and a half
_ALSO_WORDS = word_set("gal gals sec min")


@rule(
    r"((?:(?:sq|cu|fl)\.? ?)?[a-z]{1,4})(?![\w'/^-]|\.\w)(\.(?!\.))?",
    starts="bcdfghiklmopqrstwy",
    cue=r"(?<=[a-z][ -])",
    kind="units",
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


@rule(
    r"(?:[kKMGT](?:i?B|Wh?|Hz|bps)|mmHg|mAh|mL|dB)\b(?![-&])", starts="kKMGTmd", cue=r"\w\w?[A-Z]|\wbps", kind="units"
)
def unit_alone(found: Found) -> Reading:
    """One in capitals could be a name or a disease, so it needs a count."""
    unit, is_sure = unit_named(found[0]), not found[0].isupper()
    if unit and found.comes_after(_SINGLE | {"a"} if is_sure else _SINGLE):
        return unit
    is_counted = found.comes_after(NUMBER_WORDS) and not counts_things(found.right)
    return unit and several(unit) if is_sure or is_counted else None


@rule(r"([A-Za-zμ]{1,4})\^[-−]([123])\b", starts=LETTERS, needs="^", kind="units")
def inverse(found: Found) -> Reading:
    unit = unit_named(found[1]) if len(found[1]) > 1 or found.follows_rule("measures", "maths") else None
    return unit and f"per {unit}" + {"1": "", "2": " squared", "3": " cubed"}[found[2]]
