"""Figures with a reading of their own, and pairs with a slash that are no fractions."""

from parrotlet.text.english.numbers import amount, in_pairs
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, table, word_set

_IDIOMS = table(
    """24/7|24-7|24x7 twenty four seven, 24/7/365 twenty four seven three sixty five, 9/11 nine eleven
    50/50|50-50 fifty fifty, 20/20 twenty twenty, 7-11 seven eleven, 401(k)|401k|401K|401(K) four oh one k.
    403(b)|403b four oh three b., 501(c)(3)|501c3 five oh one c. three, 1:1 one to one, 4x4 four by four
    802.11 eight oh two dot eleven, 007 double oh seven"""
)
_MARKING = word_set(
    "rate rated rates rating score scored scores scoring gave give gives got grade graded solid stars points marks"
)
_PRESSURE = word_set("pressure bp mmhg")
_METERS = word_set("time meter signature vision")


@rule(
    r"\d[\d/x:.-]*+(?:\(\w\)){0,2}[kKb]?(?<![.:-])(?!\w)|\d[\d/-]*\d(?=[.:](?!\w))", starts="245789", needs="/-x.kKb("
)
def idiom(found: Found) -> Reading:
    is_range = found[0] == "7-11" and not found.comes_after({"the", "a", "at", "to"})
    return None if is_range else _IDIOMS.get(found[0])


@rule(r"(\d{1,3}(?:\.\d)?)/(\d{1,3})(?![\d/]|[.,]\d)", starts=DIGITS, needs="/")
def slashed_pair(found: Found) -> Reading:
    first, second = float(found[1]), int(found[2])
    if found.comes_after(_PRESSURE, within=5) or found.comes_before(_PRESSURE) or first > second >= 50:
        if first + second != 100:
            return f"{in_pairs(found[1]) if found[1].isdecimal() else amount(found[1])} over {amount(found[2])}"
    if first + second == 100 and second % 5 == 0 or found.comes_before(_METERS):
        return f"{amount(found[1])} {amount(found[2])}"
    is_marked = found.comes_after(_MARKING, within=4) or found.comes_before(_MARKING) or not found[1].isdecimal()
    is_page = found.comes_after({"page", "step", "part", "slide", "question", "epoch"})
    if first <= second and found.following != "of" and (is_marked or is_page or first == second):
        return f"{amount(found[1])} {'of' if is_page else 'out of'} {amount(found[2])}"
    return None
