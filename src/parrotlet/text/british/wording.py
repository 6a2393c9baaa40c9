"""British wording for what the American rules have read from figures: dates, "and", nought and oh, pence, scores."""

import re
from collections.abc import Sequence

from parrotlet.text.english.names import MONTHS, month_named
from parrotlet.text.english.numbers import ONES, SCALES, TENS, WHOLE, cardinal, ordinal
from parrotlet.text.english.rule import word_set

_MONTH = "|".join(MONTHS)
_DAY = "|".join(ordinal(day) for day in range(31, 0, -1))
_DIGIT = "|".join(ONES[:10])
_LAST_PART = rf"(?<=\w) ({'|'.join(SCALES)}) (?!.*(?:hundred|thousand|illion))"
_RESULTS = word_set(
    """won win wins winning lost lose loses losing loss beat beats beaten beating drew draw draws drawn defeat defeated
    victory lead led leading trailed trailing thrashed score scoreline"""
)


def reworded(spoken: str, written: str, before: Sequence[str], after: Sequence[str], *, is_ordered: bool) -> str:
    """`before` and `after` are the nearest spoken words. `is_ordered` says that the user gave a date's order."""
    if _is_score(written, before, after):
        return spoken.replace(" to ", " ").replace("zero", "nil")
    spoken = _day_first(spoken, written, before[-1] if before else "", is_ordered)
    for number in {*re.findall(WHOLE, written), re.sub(r"\D", "", written)}:
        if len(number) > 2:
            for american in (cardinal(number), ordinal(number)):
                if (british := _with_and(american)) != american:
                    spoken = re.sub(rf"\b{american}\b", british, spoken)
    if "." in written:
        spoken = re.sub(rf"(pounds? (?:{'|'.join([*ONES[10:], *TENS])})(?: \w+)?) pence\b", r"\1", spoken)
    if written.endswith(("pt", "pts")) and after[:1] == ["of"] and spoken.endswith(("point", "points")):
        spoken = re.sub("point(?=s?$)", "pint", spoken)
    return _with_noughts(spoken) if "zero" in spoken else spoken


def _is_score(written: str, before: Sequence[str], after: Sequence[str]) -> bool:
    pair = re.fullmatch(r"(\d\d?)[-–](\d\d?)", written)
    if not pair or _RESULTS.isdisjoint([*before, *after]):
        return False
    return int(pair[1]) >= int(pair[2]) or not any(word.endswith("s") for word in after)  # not "lost 2-3 pounds"


def _with_and(number: str) -> str:
    return re.sub(_LAST_PART, r" \1 and ", re.sub("hundred (?!thousand|\\w+illion)", "hundred and ", number))


def _day_first(spoken: str, written: str, previous: str, is_ordered: bool) -> str:
    if month_named(previous) and re.match(rf"(?:{_DAY})\b", spoken):
        return f"the {spoken}"  # April the third
    if not re.search(_MONTH, spoken):
        return spoken
    for first, second in () if is_ordered else re.findall(r"(?<![\d/.])(?<!\d{4}-)(\d\d?)[-/.](\d\d?)(?!\d)", written):
        if 0 < int(first) <= 12 and 0 < int(second) <= 12:
            american = f"{MONTHS[int(first) - 1]} {ordinal(second)}"
            spoken = spoken.replace(american, f"the {ordinal(first)} of {MONTHS[int(second) - 1]}", 1)
    spoken = re.sub(rf"(?<!of )\b({_MONTH}) ({_DAY})\b", r"the \2 of \1", spoken)
    return spoken.removeprefix("the ") if previous == "the" else spoken


def _with_noughts(spoken: str) -> str:
    """Zero is "nought" before a decimal point and "oh" among digits or letters. Alone, it stays."""
    spoken = re.sub(r"^zero (five|eight) zero zero$", r"oh \1 hundred", spoken)  # a free telephone number
    words = spoken.split()
    said = []
    for previous, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word == "zero" and previous != "point" and not re.fullmatch(_DIGIT, previous) and following == "point":
            said.append("nought")
        elif word == "zero" and any(re.fullmatch(f"{_DIGIT}|point|[a-z]", near) for near in (previous, following)):
            said.append("oh")
        else:
            said.append(word)
    return " ".join(said)
