"""Arithmetic and algebra. Most operators are other things too, so each looks for its operands."""

import re

from parrotlet.text.english.grammar import FUNCTION_WORDS, in_equation
from parrotlet.text.english.names import several, unit_named
from parrotlet.text.english.numbers import DECIMAL, amount, in_pairs, ordinal
from parrotlet.text.english.rule import Found, Reading, Said, rule, spelled, table, word_set
from parrotlet.text.normalisation import DIGITS

_RELATIONS = table(
    """< less than, > greater than, <=|≤ less than or equal to, >=|≥ greater than or equal to, !=|≠ not equal to
    ≈ approximately"""
)
_FUNCTIONS = table("sin sine, cos cosine, tan tangent, log log, ln the natural log, sqrt the square root")
_UNIT = r"(?: (?P<unit>[A-Za-zμ]{1,4})\b(?!['^-]))?"
_SIZES = word_set("inches feet foot inch meters pixels room grid pan board screen matrix photo print resolution rug")
_AFTER_A_MAGNIFICATION = word_set("is and speed zoom optical magnification")


def _is_operand(term: str) -> bool:
    """A number, a variable, or both: 5, x, 2x, (n."""
    core = term.strip("()|.,;:?!$%").partition("^")[0]
    return core[:1].isdecimal() or (core[:1].isalpha() and (len(core) == 1 or core[1:].isdecimal()))


def _left_term(found: Found) -> str:
    return re.split("[ =+*/<>(-]", found.left.rstrip())[-1]


def _between_operands(found: Found) -> bool:
    right = re.split("[ =+*/<>]", found.right.lstrip(" -"))[0]
    is_balanced = found.left.endswith(" ") == found.right.startswith(" ")
    return is_balanced and _is_operand(_left_term(found)) and _is_operand(right)


def _power(sign: str, exponent: str) -> str:
    if sign in ("-", "−") or not exponent.isdecimal() or exponent == "0":
        spoken = spelled(exponent) if exponent.isalpha() else amount(exponent)
        return f"to the power of {'minus ' * (sign in ('-', '−'))}{spoken}"
    return {"2": "squared", "3": "cubed"}.get(exponent) or f"to the {ordinal(exponent)}"


def _with_unit(found: Found, spoken: str, *, is_quantity: bool) -> Reading:
    """A power of ten may have a unit after it. Any other word is left to be read next."""
    written = found["unit"]
    if is_quantity and written not in ("in", "A", "d", "v") and (unit := unit_named(written)):
        return f"{spoken} {several(unit)}"
    return [Said(found.start, found.end - len(written) - bool(written), spoken)]


@rule(rf"(\d(?:\.\d{{1,12}})?)[eE]([-+−]?)(\d{{1,3}})(?!\w){_UNIT}", starts=DIGITS, needs="eE")
def scientific(found: Found) -> Reading:
    return _with_unit(found, f"{amount(found[1])} times ten {_power(found[2], found[3])}", is_quantity=True)


@rule(
    rf"(?:\^|(?<=\w)\*\*(?=\d))([-+−]?)(\d{{1,6}}(?:\.\d{{1,6}})?(?!\d)|[a-z]\b){_UNIT}", starts="^*", cue=r"\^|\*\*\d"
)
def power(found: Found) -> Reading:
    base = _left_term(found)
    is_footnote = not (base.endswith(")") or _is_operand(base) or len(base) == 2)
    is_charge = base[:1].isupper() and found.right_is(r"[-+−](?![\w(])")  # Ca²⁺
    spoken = _power(found[1], found[2])
    return None if is_footnote or is_charge else _with_unit(found, spoken, is_quantity=base.endswith("10"))


@rule(r"(?<! )\^(?= ?[^\W_]|[({])", starts="^")
def power_of_more(found: Found) -> Reading:
    """e^(x + 1)."""
    is_footnote = found.right[:1].isdecimal()
    return "to the power of" if not is_footnote and (_is_operand(_left_term(found)) or found.left_is(r"\)")) else None


@rule(r"(\d{3,4}) ?[x×] ?(\d{3,4})(?!\d|[.,]\d| ?[cm]m)", starts=DIGITS, cue=r"\d{3,4} ?[x×]")
def resolution(found: Found) -> Reading:
    return None if in_equation(found) else f"{in_pairs(found[1])} by {in_pairs(found[2])}"


@rule(rf"({DECIMAL})(?=[xX]\d)(?<!\b0)", starts=DIGITS, needs="xX")
def first_factor(found: Found) -> Reading:
    """Keeps 2x4 from being read as a code."""
    return amount(found[1])


@rule(rf"({DECIMAL})[x×](?!\w| ?[-+=^])", starts=DIGITS, needs="x×")
def multiple(found: Found) -> Reading:
    """10x faster."""
    return f"{amount(found[1])} {'x.' if in_equation(found) or found.following in _AFTER_A_MAGNIFICATION else 'times'}"


@rule(r"[xX×](?= ?\.?\d)", starts="xX×")
def times_or_by(found: Found) -> Reading:
    is_measured = found.follows_rule("measures")
    if not is_measured and not found.left_is(r"\d ?"):
        return None
    factor, noun = [*found.after(2), ""][:2]
    if in_equation(found) or "^" in factor or found.comes_after({"what", "what's", "calculate"}, within=3):
        return "times"
    if found.right_is(r" ?[\d.]+ ?[x×] ?[\d.]+ ?(?:[cm]?m|in|ft)"):
        return "by"
    has_unit = not factor[-1:].isdecimal() or (unit_named(noun) is not None and noun != "in")
    is_size = found.comes_before(_SIZES, within=4) or found.comes_after(_SIZES | {"a", "an"}, within=3)
    return "by" if is_measured or has_unit or is_size or not found.left.endswith(" ") else "times"


@rule(r"[*·]", starts="*·")
def product(found: Found) -> Reading:
    is_emphasis = not found.left.endswith(" ") and "*" in found.left + found.right and not in_equation(found)
    is_spacedin_equation = found.left.endswith(" ") and found.right.startswith(" ") and in_equation(found)
    return "times" if (_between_operands(found) and not is_emphasis) or (is_spacedin_equation and found.last) else None


@rule(r"/", starts="/")
def quotient(found: Found) -> Reading:
    if not _between_operands(found) or found.follows_rule("measures", "money"):
        return None
    if in_equation(found) or (found.left_is(r"[\d)] ") and not found.follows_rule("years")):
        return "divided by"
    if found.left_is(r"\bf") and found.right[:1].isdecimal():  # a lens's f/1.8
        return ""
    return "over" if found.left_is(r"\b[a-z]") and found.right[:1].isdecimal() else None


@rule(r"[-–]", starts="-–")
def minus(found: Found) -> Reading:
    is_sign = found.left_is(r"^|[ (\[=:,/*×^<>~\"'?]|UTC|GMT") and found.right_is(r"[$£€¥]?\.?\d|[π∞]")
    is_negation = (found.left_is("= ?") and found.right[:1].isalpha()) or (
        found.left_is(r"\(") and found.right_is(r"[a-z]\b") and in_equation(found)
    )
    is_grade = found.left_is(r"\b(?:[A-DO]|AB)") and found.right[:1] in " .,;)"
    is_algebra = found.follows_rule("maths") or (found.left_is(r"\b\d*[b-z] ") and found.right.startswith(" "))
    is_difference = (is_algebra or in_equation(found)) and _between_operands(found)
    return "minus" if is_sign or is_negation or is_grade or is_difference else None


@rule(r"[<>!]=|[<>≤≥≠≈](?![<>])", starts="<>!≤≥≠≈", cue="[^!]|!=")
def relation(found: Found) -> Reading:
    if (
        found[0] == "<"
        and found.right_is(r"3(?: you| u\b|[ !.]*$)")
        and found.left_is(r"(?:\b(?:I|[Ww]e|you|u)|[!.]) ")
    ):
        return [Said(found.start, found.end + 1, "love" if found.comes_after({"i", "we"}) else "heart")]
    has_operands, before_number = _between_operands(found), found.right_is(r" ?[-$£€]?\.?\d")
    if found[0] == ">" and (
        (not found.last and not found.right_is(r"[$£€]?\.?\d")) or found.left_is(r"[>-]|<[^ >\d][^>]*")
    ):
        return None  # it marks a quotation, or ends a tag
    if found[0] in ("<", ">") and not (has_operands or before_number):
        return found.pause() if found.left.endswith(" ") and found.right.startswith(" ") else None
    has_subject = found.previous.lower() not in FUNCTION_WORDS and found.previous[-1:] not in ":,;.("
    is_verb = has_operands or (has_subject and found.left.endswith(" ") == found.right.startswith(" "))
    return "is " * is_verb + _RELATIONS[found[0]]


@rule(r"([fghOP])\((?:([A-Za-z]|\d{1,3})\)|(?=[A-Za-z\d][ ,^]))", starts="fghOP", cue=r".\(")
def function(found: Found) -> Reading:
    argument = found[2] and (amount(found[2]) if found[2].isdecimal() else spelled(found[2]))
    return f"{spelled(found[1])} of {argument}".rstrip()


@rule(r"(sin|cos|tan|log|ln|sqrt)\((?=[\dπθ]|[a-z]\b)", starts="sctl", needs="(")
def named_function(found: Found) -> Reading:
    return None if found.right.startswith("s)") else f"{_FUNCTIONS[found[1]]} of"


@rule(r"(?<=[\dn])!(?= ?=)", starts="!", cue="! ?=")
def factorial(found: Found) -> Reading:
    return "factorial"


@rule(r"([fghuvxy])('{1,3})(?:(?=\()|(?= ?[=+]))", starts="fghuvxy", needs="'")
def derivative(found: Found) -> Reading:
    primes = ["prime", "double prime", "triple prime"][len(found[2]) - 1]
    return f"{spelled(found[1])} {primes}" + " of" * found.right.startswith("(")


@rule(r"(?<![^ (=])\|(?=-?\w{1,2}(?: ?[-+] ?\w{1,2})?\|(?![\w|]))", starts="|", cue=r"\|[-\w]")
def absolute_value(found: Found) -> Reading:
    return "the absolute value of" if re.search("[=<>≤≥]| is ", found.left[-24:] + found.right[:24]) else None
