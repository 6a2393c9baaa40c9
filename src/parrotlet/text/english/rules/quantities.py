"""Any number that no other rule wants: whole, decimal or fraction."""

from parrotlet.text.english.numbers import AMOUNT, WHOLE, amount, cardinal
from parrotlet.text.english.pieces import say_code
from parrotlet.text.english.rule import Found, Reading, Said, rule
from parrotlet.text.normalisation import DIGITS


@rule(rf"({WHOLE})?\.(\d{{13,}})|\d{{22,}}", starts=DIGITS + ".", cue=r"[\d.,]{14}")
def very_long(found: Found) -> Reading:
    if not found[2]:
        return say_code(found[0], found.start)
    point = found.match.start(2)
    return [
        Said(found.start, point, f"{cardinal(found[1]) if found[1] else ''} point".lstrip()),
        *say_code(found[2], point),
    ]


@rule(r"\d{1,3}(?: \d{3}){1,5}(?![\d/]|[.,]\d)", starts=DIGITS, cue=r"\d+ \d{3}")
def grouped_by_spaces(found: Found) -> Reading:
    """10 000, but not two numbers side by side."""
    is_one_number = " 0" in found[0] or (found[0].count(" ") > 1 and found[0].index(" ") < 3)
    return cardinal(found[0].replace(" ", "")) if is_one_number else None


@rule(r"(\d{1,5})[/⁄](\d{3,7})(?![\d/])", starts=DIGITS, needs="/⁄")
def fine_fraction(found: Found) -> Reading:
    return None if _is_in_a_name(found) else amount(found[0])


@rule(AMOUNT, starts=DIGITS + ".", cue=r"\d|(?<![\w.)])\.\d")
def quantity(found: Found) -> Reading:
    above, slash, below = found[0].replace("⁄", "/").partition("/")
    if not slash:
        return amount(found[0])
    is_division = above.isdecimal() and int(above) >= int(below) and "=" in found.right[:8]
    if is_division or _is_in_a_name(found):
        first = above.replace("-", " ").partition(" ")[0]
        return [Said(found.start, found.start + len(first), cardinal(first))]
    spoken = amount(found[0])
    is_bare = found.comes_after({"a"}) or (
        spoken == "one half" and found.following in ("a", "an", "the", "off", "price")
    )
    return spoken.removeprefix("one ") if is_bare and above == "1" else spoken


def _is_in_a_name(found: Found) -> bool:
    """Where a slash makes no fraction: I-15/90, 1/2/3, Flat 5/12."""
    return found.left_is(r"/|[A-Z]-|\b(?:Unit|Flat|Apt\.?|Suite) ")
