"""Any number that no other rule wants: a label, as in room 101, or else a whole number, decimal or fraction."""

from parrotlet.text.english.grammar import LABELS, counts_things, is_name
from parrotlet.text.english.numbers import AMOUNT, WHOLE, amount, cardinal, in_pairs
from parrotlet.text.english.rule import Found, Reading, Said, rule, word_set
from parrotlet.text.english.splitting import say_code
from parrotlet.text.normalisation import DIGITS

_COUNTED = word_set("chapter page psalm volume episode number day level sonnet article top")


@rule(r"(7\d7)-(\d00)\b", starts="7", needs="-", kind="labels")
def airliner(found: Found) -> Reading:
    is_named = found.comes_after({"boeing", "a", "the"})
    return f"{in_pairs(found[1])} {in_pairs(found[2])}" if is_named and not counts_things(found.right) else None


@rule(r"\d{3,4}(?!\d|[.,/]\d)", starts=DIGITS, cue=r"\d{3}", kind="labels")
def model(found: Found) -> Reading:
    previous = found.previous
    is_labelled = previous.lower().removesuffix(".") in LABELS
    is_labelled = is_labelled or (found.comes_after(LABELS, within=2) and found.left_is(r"\d{3}[-–]"))
    is_status = found[0][0] in "45" and len(found[0]) == 3 and found.following in ("error", "Not", "status")
    if is_status or found.left_is("[A-Z][A-Za-z]*-") or (is_labelled and previous.istitle()):
        return in_pairs(found[0])
    # The first word of a sentence has a capital whatever it is.
    is_product = is_name(previous) and previous.isalpha() and (" " in found.left.strip() or not previous.istitle())
    is_score = found.right_is(r"[-–]\d")  # beat the Celtics 112-108
    is_product = (is_product and previous.lower() not in _COUNTED and not is_score) or previous in ("Boeing", "Xbox")
    return in_pairs(found[0]) if (is_labelled or is_product) and not counts_things(found.right) else None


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
