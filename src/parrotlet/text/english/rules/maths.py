"""Arithmetic and algebra. Most operators are other things too, so each looks for its operands."""

import re

from parrotlet.text.english.grammar import FUNCTION_WORDS
from parrotlet.text.english.numbers import DECIMAL, amount, in_pairs, ordinal
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, table, word_set
from parrotlet.text.english.signs import GREEK
from parrotlet.text.english.units import unit_named

_RELATIONS = table(
    """< less than, > greater than, <=|≤ less than or equal to, >=|≥ greater than or equal to, !=|≠ not equal to
    ≈ approximately"""
)
_SIZES = word_set("inches feet foot inch meters pixels room grid pan board screen matrix photo print resolution rug")


def _is_operand(word: str) -> bool:
    core = word.strip("()|.,;:?!").partition("^")[0]
    return core[:1].isdecimal() or core[-1:].isdecimal() or (len(core) == 1 and (core.isalpha() or core in GREEK))


def _between_operands(found: Found) -> bool:
    left, right = re.split("[ =+*/<>-]", found.left.rstrip())[-1], re.split("[ =+*/<>]", found.right.lstrip(" -$"))[0]
    return _is_operand(left) and _is_operand(right) and found.left.endswith(" ") == found.right.startswith(" ")


def _in_equation(found: Found) -> bool:
    near = f"{found.left[-24:]} {found.right[:24]}"
    return "=" in near or " equals " in near


def _power(sign: str, exponent: str) -> str:
    if sign in ("-", "−") or not exponent.isdecimal() or exponent == "0":
        return f"to the power of {'minus ' * (sign in ('-', '−'))}{amount(exponent) if exponent[-1].isdecimal() else exponent + '.'}"
    return {"2": "squared", "3": "cubed"}.get(exponent) or f"to the {ordinal(exponent)}"


@rule(r"(\d(?:\.\d{1,12})?)[eE]([-+−]?)(\d{1,3})(?!\w)", starts=DIGITS, needs="eE")
def scientific(found: Found) -> Reading:
    return f"{amount(found[1])} times ten {_power(found[2], found[3])}"


@rule(rf"(?:\^|(?<=\w)\*\*(?=\d))([-+−]?)({DECIMAL}|[a-z]\b)", starts="^*")
def power(found: Found) -> Reading:
    if (
        found.left.endswith(")")
        or _is_operand(re.split("[ =+*/(-]", found.left)[-1])
        or found.previous[-2:].isalpha()
        and len(found.previous.split("=")[-1]) <= 2
    ):
        return _power(found[1], found[2])
    return None  # a footnote's number


@rule(r"(\d{3,4}) ?[x×] ?(\d{3,4})(?![\d.,]\d|\d)", starts=DIGITS, cue=r"\d+ ?[x×]")
def resolution(found: Found) -> Reading:
    return None if _in_equation(found) else f"{in_pairs(found[1])} by {in_pairs(found[2])}"


@rule(rf"({DECIMAL})(?=[xX]\d)(?<!\b0)", starts=DIGITS, needs="xX")
def before_times_sign(found: Found) -> Reading:
    """Keeps 2x4 from being read as a code."""
    return amount(found[1])


@rule(rf"({DECIMAL})[x×](?!\w| ?[-+=^])", starts=DIGITS, needs="x×")
def multiple(found: Found) -> Reading:
    """10x faster."""
    return None if _in_equation(found) else f"{amount(found[1])} times"


@rule(r"[xX×](?= ?\.?\d)", starts="xX×")
def times_or_by(found: Found) -> Reading:
    last = found.last
    if last is None or last.pause or not (found.left.rstrip()[-1:].isdecimal() or last.kind == "measures"):
        return None
    second, *later = [*found.after(4), ""]
    is_measured = last.kind == "measures" or not second[-1:].isdecimal() and second != "" and "^" not in second
    has_unit = unit_named(later[0]) is not None and later[0] not in FUNCTION_WORDS if later else False
    is_size = (
        is_measured
        or has_unit
        or not _SIZES.isdisjoint([*later, *found.before(4)])
        or found.before(2)[0] in ("a", "an")
    )
    if _in_equation(found) or "^" in second:
        return "times"
    return "by" if is_size or not found.left.endswith(" ") else "times"


@rule(r"[*·]", starts="*·")
def product(found: Found) -> Reading:
    is_emphasis = not found.left.endswith(" ") and "*" in found.left + found.right and not _in_equation(found)
    return "times" if _between_operands(found) and not is_emphasis else None


@rule(r"/", starts="/")
def quotient(found: Found) -> Reading:
    return (
        "divided by"
        if _between_operands(found)
        and (_in_equation(found) or found.left[-2:-1].isdecimal() and found.left.endswith(" "))
        else None
    )


@rule(r"[-–]", starts="-–")
def minus(found: Found) -> Reading:
    is_sign = found.left[-1:] in " ([=:,/*×^<>~\"'" and re.match(r"[$£€¥]?\.?\d|[π∞]", found.right)
    is_negation = found.left[-2:] in ("= ", " =") and found.right[:1].isalpha()
    is_grade = re.search(r"\b(?:[A-DO]|AB)$", found.left) and found.right[:1] in " .,;)"
    return "minus" if is_sign or is_negation or is_grade or (_between_operands(found) and _in_equation(found)) else None


@rule(r"[<>!]=|[<>≤≥≠≈](?![<>])", starts="<>!≤≥≠≈")
def relation(found: Found) -> Reading:
    has_subject = (
        bool(found.last) and found.previous.lower() not in FUNCTION_WORDS and found.previous[-1:] not in ":,;.("
    )
    before_number = re.match(r" ?[-$£€]?\.?\d", found.right)
    if found[0] in "<>" and not _between_operands(found):
        is_markup = found[0] == ">" and (
            not found.last
            or found.left.endswith((">", "-"))
            or "<" in found.left[-30:]
            and not found.left.endswith(" ")
        )
        if not before_number or is_markup or (found[0] + found.right[:2]).rstrip(" .!") == "<3":
            return None
    is_verb = has_subject and (_between_operands(found) or _is_operand(found.previous) or not before_number)
    return ("is " if is_verb else "") + _RELATIONS[found[0]]


@rule(r"[fgh]\((?=\w(?:, ?\w)*\))", starts="fgh", needs="(")
def function(found: Found) -> Reading:
    return f"{found[0][0]}. of"
