"""A number with its unit: 5 kg, 72°F, 45%, 5'11", 3/4 cup."""

from parrotlet.text.english.grammar import counts_things, is_name, modifies_noun
from parrotlet.text.english.numbers import AMOUNT, DECIMAL, amount
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, table, word_set
from parrotlet.text.english.rules.codes import LABELS
from parrotlet.text.english.units import several, unit_named

_COMPASS = table("N north, S south, E east, W west")
_SCALES = table("k|K thousand, m|M|mn million, B|bn billion")
_HEAT = word_set("oven preheat heat bake roast temperature temp fever degrees high highs low lows cook reached hit")
_COOKING = word_set("milk flour sugar water cream butter rice oil broth stock beer")
_ELECTRICAL = word_set("fuse current breaker circuit charger supply draws draw rated volts v amp battery outlet output")
_TIMING = word_set("ago wait waited took takes every timeout remaining left later")
_EXTENTS = word_set("long wide tall high deep thick x by of from apart")
_IN_FULL = word_set("cup teaspoon tablespoon pound ounce inch mile gallon quart pint liter acre stick hour second")


def _measure(found: Found, number: str, unit: str, *, singular: bool = False) -> str:
    spoken = amount(number)
    if number.replace("⁄", "/").replace("/", "", 1).isdecimal() and not number.isdecimal() and unit != "percent":
        if singular or modifies_noun(found) or found.comes_after({"a", "an"}):
            return f"{spoken.removeprefix('one ')} {unit}"
        article = "an" if unit.startswith(("a", "e", "i", "o", "hour")) else "a"
        return f"half {article} {unit}" if spoken == "one half" else f"{spoken} of {article} {unit}"
    return f"{spoken} {unit if singular or number == '1' or modifies_noun(found) else several(unit)}"


@rule(
    rf"""(\d{{1,3}})° ?(\d\d?(?:\.\d+)?)'(?: ?(\d\d?(?:\.\d+)?)(?:"|''))?(?: ?([NSEW])\b)?""", starts=DIGITS, needs="°"
)
def coordinate(found: Found) -> Reading:
    parts = [(found[1], "degree"), (found[2], "minute"), (found[3], "second")]
    spoken = [f"{amount(number)} {unit if number == '1' else several(unit)}" for number, unit in parts if number]
    return " ".join([*spoken, _COMPASS.get(found[4], "")]).rstrip()


@rule(rf"({DECIMAL}) ?° ?([NSEW])\b", starts=DIGITS, needs="°")
def bearing(found: Found) -> Reading:
    return f"{amount(found[1])} {'degree' if found[1] == '1' else 'degrees'} {_COMPASS[found[2]]}"


@rule(r"""(\d)'[ -]?(1[01]|\d)(?!\d)(?:"|'')?""", starts=DIGITS, needs="'")
def height(found: Found) -> Reading:
    return f"{amount(found[1])} foot {amount(found[2])}"


@rule(rf"""({AMOUNT})("|''|')(?![a-wyz\d])""", starts=DIGITS, cue=r"""[\d ./⁄-]++["']""")
def feet_or_inches(found: Found) -> Reading:
    mark = found[2][0]
    before = " " + found.match.string[max(0, found.match.start() - 400) : found.match.start()]
    opening = max(before.rfind(lead + mark) for lead in " (—")
    closes_quote = (
        opening >= 0
        and not any(end + mark in before[opening + 2 :] for end in ",.!?")
        and before.count(mark, opening) % 2
    )
    is_year = len(found[1]) == 4 and found[1].isdecimal()
    return None if closes_quote or is_year else _measure(found, found[1], "inch" if mark == '"' else "foot")


@rule(
    rf"(?P<number>{AMOUNT})(?P<scale> [mb]illion)?(?P<gap>[ -]?)"
    r"(?P<unit>[%‰]|°(?: ?[CFKcf]\b)?|(?:(?:sq|cu|fl)\.? ?|deg )?[A-Za-zμΩÅ]{1,6}(?:\^?[23])?(?![\w'&]|\.\w))"
    r"(?P<stop>\.(?= [a-z(\d]|,))?",
    starts=DIGITS + ".",
)
def with_unit(found: Found) -> Reading:
    written, number = found["unit"], found["number"]
    if len(written) == 1 and written.isalpha():
        if found.comes_after(LABELS) or (
            found["gap"] and written.isupper() and found.right[:1] == "." and is_name(found.right[2:3])
        ):
            return None
    if written in _SCALES and not found["scale"] and _is_scale(found):
        return f"{amount(number)} {_SCALES[written]}"
    unit = _unit_in_context(found)
    if not unit:
        return None
    if found["scale"]:
        return f"{amount(number)}{found['scale']} {several(unit)}"
    return _measure(found, number, unit, singular=found["gap"] == "-")


def _is_scale(found: Found) -> bool:
    """ "10k users" and "3m people", but "a 10k run", "4K screens" and "3m of rope"."""
    written = found["unit"]
    if written in ("bn", "mn"):
        return True
    if found["gap"] or found.comes_after({"a", "an"}) and written != "B":
        return False
    if written in ("M", "B"):
        return counts_things(found) or "." in found["number"] or len(found["number"]) > 1
    return (
        counts_things(found)
        and found[0] not in ("4K", "8K", "4k", "8k")
        and not (written == "m" and modifies_noun(found))
    )


def _unit_in_context(found: Found) -> str | None:
    """Most of the short abbreviations are other things as well."""
    written, number, is_attached = found["unit"], found["number"], not found["gap"]
    match written:
        case "F" | "C":
            is_heat = found.comes_after(_HEAT, within=5) or len(number) > 2 or found.left.endswith(("-", "−"))
            return unit_named("°" + written) if is_heat else None
        case "in":
            is_unit = (
                is_attached
                or found["stop"]
                or found.following in _EXTENTS
                or " x " in found.left[-12:]
                and not found.following
            )
            return "inch" if is_unit and not found.right.startswith("-") else None
        case "m" if is_attached and (found.comes_after(_TIMING, within=2) or found.comes_before(_TIMING)):
            return "minute"
        case "s" if is_attached and "." not in number:
            return "second" if _is_seconds(found) else None
        case "A":
            is_current = found.comes_after(_ELECTRICAL, within=4) or found.comes_before(_ELECTRICAL) or "." in number
            return "amp" if is_current or found.previous.rstrip(",/").endswith("V") else None
        case "K":
            return "kelvin" if not is_attached else None
        case "pt" if found.comes_before(_COOKING, within=2):
            return "pint"
        case "c":
            return "cup" if found.comes_before(_COOKING, within=2) else None
        case "d":
            return "day" if is_attached and number not in ("2", "3") or found.comes_before(_TIMING) else None
        case "v" | "w" | "t" | "N" | "J" | "st" | "ac" if (
            written in "vw" and not is_attached or found.following[:1].isdecimal() and written != "st"
        ):
            return None
        case "pm" | "um" | "ha" if written != "ha" and not is_attached:
            return None
    if written in _IN_FULL and ("/" in number or "⁄" in number) and " " not in number and "-" not in number:
        return written
    return unit_named(written)


def _is_seconds(found: Found) -> bool:
    """Not a decade or a plural: "in her 20s", "747s", "1s and 0s"."""
    number = found["number"]
    if found.comes_after(_TIMING, within=3) or found.comes_before(_TIMING | {"delay", "timer", "interval"}):
        return not found.comes_after({"the", "his", "her", "their"})
    is_plural = found.comes_after({"the", "and", "of", "two", "three", "four"}) or found.following in ("and", "of")
    return (
        not is_plural
        and len(number) < 3
        and (not number.endswith("0") or found.comes_after({"for", "after", "within", "in"}))
    )
