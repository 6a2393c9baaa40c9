"""Years, decades and eras, and how a year is told from a count."""

from parrotlet.text.english.calendar import month_named
from parrotlet.text.english.grammar import DETERMINERS, counts_things
from parrotlet.text.english.numbers import cardinal, in_pairs, pair, plural
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, spelled, word_set

_BEFORE_A_YEAR = word_set(
    """in since until till during circa c ca year years born died spring summer fall autumn winter early late mid
    class copyright © est fiscal fy ad a.d before after by"""
)
_BEFORE_A_COUNT = word_set(
    """over under nearly almost than least most exactly approximately approx roughly only just some total totals
    equals plus minus times counted count sum score scored population answer costs cost paid weighs holds contains
    + = × * ÷ add subtract multiply divide multiplied divided reached value result limit size balance"""
)
# Nouns that make even "in 1500 ..." a count.
_MEASURES = word_set(
    """words pages miles meters metres kilometers feet yards acres years months weeks days hours minutes seconds dollars
    pounds euros calories steps times characters lines bytes pieces degrees tons points votes copies pixels units"""
)


def _is_year(found: Found, year: int) -> bool:
    before = [word for word in found.before(3) if not word[:1].isdecimal() and word not in ("and", "to", "or")]
    cue = before[-1] if before else ""
    if month_named(cue) and (cue != "may" or "May" in found.left):
        return year < 3000
    if (
        found.following in _MEASURES
        or found.following in ("+", "=", "×", "*")
        or found.right[:1] == "-"
        and found.right[1:].split("-")[0].partition(" ")[0] + "s" in _MEASURES
    ):
        return False
    if cue in _BEFORE_A_YEAR:
        is_divisor = cue == "by" and found.comes_after(_BEFORE_A_COUNT, within=4)
        return year < 2200 or cue == "year" if not is_divisor else False
    if not 1010 < year < 2100 or cue in _BEFORE_A_COUNT:
        return False
    return cue in DETERMINERS or cue.endswith("'s") or not counts_things(found)


@rule(r"(\d{1,4}) ?(B\.?C\.?E|B\.?C|A\.?D|C\.?E)\b(?:(?<=\.\w)\.)?", starts=DIGITS, cue=r"\d+ ?[ABC]")
def with_era(found: Found) -> Reading:
    return f"{in_pairs(found[1])} {spelled(found[2])}"


@rule(r"(?<!\w)'?(\d{1,6}0|\d{1,4}) ?'?[sS]\b(?<! s)(?<! S)", starts=DIGITS + "'", needs="sS")
def decade(found: Found) -> Reading:
    """The 1970s, the '80s; and any other number's plural: 747s, 100s."""
    number = found[1]
    if number.rstrip("0") == "1" and len(number) > 2:
        return plural(cardinal(number).removeprefix("one "))
    if found[0].endswith("'s") and not number.endswith("0"):
        return in_pairs(number) + "'s"
    return "two thousands" if number == "00" else plural(in_pairs(number))


@rule(r"(?<!\w)'(\d\d)(?![\w']|[.,]\d)", starts="'")
def short_year(found: Found) -> Reading:
    return pair(found[1])


@rule(r"([12]\d{3})(?: ?[-–] ?|/)([12]\d{3}|\d\d)(?![\w%]|[.,/-]\d)", starts="12", cue=r"\d{4} ?[-–/]")
def span_of_years(found: Found) -> Reading:
    from parrotlet.text.english.units import unit_named

    if (
        not _is_year(found, int(found[1]))
        or (len(found.following) > 2 or found.following in ("m", "g", "kg", "km", "ft", "mm", "cm", "ml", "mg"))
        and unit_named(found.following)
    ):
        return f"{cardinal(found[1])} to {cardinal(found[2])}"
    return f"{in_pairs(found[1])} to {pair(found[2]) if len(found[2]) == 2 else in_pairs(found[2])}"


@rule(r"[1-9]\d{3}(?![\w]|[.,]\d{3}|\.\d)", starts=DIGITS)
def year(found: Found) -> Reading:
    is_signed = found.last is not None and found.last.words in ("minus", "plus")
    return in_pairs(found[0]) if not is_signed and _is_year(found, int(found[0])) else None
