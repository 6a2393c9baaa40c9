"""Figures with a reading of their own, and pairs with a slash that are no fractions."""

from parrotlet.text.english.calendar import is_calendar_name
from parrotlet.text.english.grammar import in_equation, is_plural
from parrotlet.text.english.numbers import amount, in_pairs
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, table, word_set

_IDIOMS = table(
    """24/7|24-7|24x7 twenty four seven, 24/7/365 twenty four seven three sixty five, 9/11 nine eleven
    50/50|50:50 fifty fifty, 20/20 twenty twenty, 401(k)|401k|401K|401(K) four oh one k.
    403(b)|403b four oh three b., 501(c)(3) five oh one c. three, 802.11 eight oh two dot eleven, 007 double oh seven"""
)
_MARKING = word_set("rated rates rating score scored scores scoring graded solid stars points marks correct passed")
_GIVING = word_set("rate gave give gives got")
_PRESSURE = word_set("pressure bp mmhg")
_UNLINKED = word_set("time meter signature vision split")
_PROGRESS = word_set("page step part slide question epoch")


@rule(r"\d++(?:[/x:.-]\d++)*+(?:\(\w\)){0,2}[kKb]?(?!\w)", starts="024589", cue=r"\d+[-/x:.kKb(]|007")
def idiom(found: Found) -> Reading:
    is_code = found[0] == "007" and not (found.previous.istitle() and found.comes_after({"agent", "bond"}))
    return None if is_code else _IDIOMS.get(found[0])


@rule(r"(?<![A-Z]-)([1-9]\d{0,2}(?:\.\d)?)/([1-9]\d{0,2})(?![\w/]|[.,]\d)", starts=DIGITS, needs="/")
def slashed_pair(found: Found) -> Reading:
    first, second = float(found[1]), int(found[2])
    if found.comes_before(_UNLINKED) or (first + second == 100 and second % 5 == 0):
        return f"{amount(found[1])} {amount(found[2])}"
    if found.comes_after(_PRESSURE, within=5) or found.comes_before(_PRESSURE) or first > second >= 50:
        return f"{in_pairs(found[1]) if found[1].isdecimal() else amount(found[1])} over {amount(found[2])}"
    if found.comes_after({"odds"}, within=3) or found.comes_before({"odds", "favorite", "favourite", "outsider"}):
        return f"{amount(found[1])} to {amount(found[2])}"
    if first >= 100 > second and not in_equation(found):
        return f"{amount(found[1])} {'for' if found.comes_before({'overs'}, within=3) else 'over'} {amount(found[2])}"
    if (
        first > second
        or found.following == "of"
        or found.comes_after({"on", "due"})
        or is_calendar_name(found.previous)
    ):
        return None
    if found.comes_after(_PROGRESS):
        return f"{amount(found[1])} of {amount(found[2])}"
    is_share = first == second or found.comes_after(_GIVING, within=4) or (second == 10 and is_plural(found.following))
    is_out_of_ten = second in (5, 10, 20, 100) and is_share
    is_marked = found.comes_after(_MARKING, within=4) or found.comes_before(_MARKING) or "." in found[1]
    is_marked = is_marked or (second in (20, 100) and first > 10)
    return f"{amount(found[1])} out of {amount(found[2])}" if is_out_of_ten or is_marked else None
