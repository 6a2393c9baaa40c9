"""Years, decades and eras, and how a year is told from a count."""

import re

from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS, counts_things, starts_sentence
from parrotlet.text.english.names import MONTHS, month_named, say_date, unit_named
from parrotlet.text.english.numbers import cardinal, in_pairs, pair, plural
from parrotlet.text.english.rule import Found, Reading, Said, rule, spelled, word_set
from parrotlet.text.normalisation import DIGITS

_BEFORE_A_YEAR = word_set(
    """in since until till during circa c ca year years born died spring summer fall autumn winter early late mid
    pre post class copyright © est fiscal fy ad a.d before after by r fl reigned"""
)
_COMPARING = word_set("over under than nearly almost least most approximately approx roughly only just")
_BEFORE_A_COUNT = word_set(
    """exactly some total totals equals plus minus times counted count sum score scored population answer costs cost
    paid weighs holds contains + = × * ÷ add subtract multiply divide multiplied divided reached value result limit size
    balance number"""
)
_HAVING = word_set("have has had were are got")
_LINKS = word_set("and to or is was")
# Nouns that make even "in 1500 ..." a count.
_MEASURES = word_set(
    """words pages miles meters metres kilometers kilometres feet yards acres years months weeks days hours minutes
    seconds dollars pounds euros calories steps times characters lines bytes pieces degrees tons points votes copies
    pixels units"""
)
# Nouns that a year dates: "above 1990 levels".
_DATED = word_set(
    "levels prices figures results sales earnings profits rates totals numbers values standards highs lows"
)
_MODERN = range(1900, 2040)


def _is_year(found: Found, year: int) -> bool:
    # A range shares its cues: "from 1990 to 2010", "between 1200 and 1500 soldiers".
    earlier = [word for word in found.before(4) if not word[:1].isdecimal() and word not in _LINKS]
    cue = earlier[-1].rstrip("-") if earlier else ""
    rest = re.sub(r"^(?: ?[-–] ?| (?:and|to|or) )[\d,]+", "", found.right)
    if month_named(cue) and (cue != "may" or "May" in found.left):
        return year < 3000
    if _is_measured(rest):
        return False
    if cue in _BEFORE_A_YEAR:
        is_operand = cue == "by" and found.comes_after(_BEFORE_A_COUNT, within=4)
        is_round_count = year % 100 == 0 and year not in _MODERN and counts_things(rest) and len(earlier) > 1
        return cue == "year" or (year < 2200 and not is_operand and not is_round_count)
    if not 1010 < year < 2100 or year in (1024, 2048) or cue in _BEFORE_A_COUNT:
        return False
    if (found.following in _DATED and year in _MODERN) or (cue != "of" and found.comes_after({"years"}, within=2)):
        return True
    if cue in _COMPARING:  # a count that is only compared is round, or says what it counts
        is_compared = "%" in found.left or (cue == "than" and not found.comes_after({"more", "less", "fewer"}, 2))
        is_round = year % 100 == 0 and not (is_compared and year in _MODERN)
        is_counted = counts_things(rest) or rest.startswith(" of ") or found.comes_after(_BEFORE_A_COUNT, within=3)
        return not (is_round or (is_counted and "%" not in found.left) or (year < 1700 and not is_compared))
    if cue in DETERMINERS or cue.endswith("'s") or (cue in ("from", "between") and year in _MODERN and year % 100):
        return True
    follows_a_verb = found.previous.islower() and found.previous.isalpha() and cue not in FUNCTION_WORDS
    is_object = found.previous in _HAVING or (
        follows_a_verb and year not in _MODERN and (year < 1700 or year % 50 == 0)
    )
    return not (is_object or counts_things(rest) or rest.startswith((" of them", " of those", " of these")))


def _is_measured(rest: str) -> bool:
    word = re.split("[ ,.;-]", rest.lstrip(" -"))[0]
    if word in ("+", "=", "×", "*", "÷") or word in _MEASURES or (rest.startswith("-") and word + "s" in _MEASURES):
        return True
    return word not in ("in", "A", "d", "s", "v") and unit_named(word) is not None


@rule(r"(\d{1,4}) ?(B\.?C\.?E|B\.?C|A\.?D|C\.?E)\b(?:(?<=\.\w)\.)?", starts=DIGITS, cue=r"\d+ ?[ABC]")
def era_last(found: Found) -> Reading:
    return f"{in_pairs(found[1])} {spelled(found[2])}"


@rule(r"(AD|A\.D\.) ?(\d{1,4})\b", starts="A", cue=r"A\.?D")
def era_first(found: Found) -> Reading:
    return f"ad. {in_pairs(found[2])}"


@rule(r"(?<![^\Wx])'?(\d{1,7})(?:'?[sS]|(?<=\d{3}0) s)\b", starts=DIGITS + "'", cue=r"'?\d+[ ']?[sS]\b")
def decade(found: Found) -> Reading:
    """The 1970s, the '80s; and any other number's plural: 747s, 100s."""
    number = found[1]
    if number.rstrip("0") == "1" and len(number) > 2:
        return plural(cardinal(number).removeprefix("one "))
    if found[0].endswith("'s") and not number.endswith("0"):
        return in_pairs(number) + "'s"
    return "two thousands" if number == "00" else plural(in_pairs(number))


@rule(r"(?<!\w)'(\d\d)(?![\w']|[.,]\d)", starts="'", cue=r"'\d")
def short_year(found: Found) -> Reading:
    return pair(found[1])


@rule(r"([12]\d{3})( ?[-–] ?|/)([12]\d{3}|\d\d)(?![\w%]|[.,/-]\d)", starts="12", cue=r"\d{4} ?[-–/]")
def span_of_years(found: Found) -> Reading:
    first, last = found[1], found[3]
    is_lifetime = 1100 < int(first) < int(last) < min(2100, int(first) + 110) and not first.endswith("0")
    if not (_is_year(found, int(first)) or (is_lifetime and not _is_measured(found.right))):
        return None
    is_month = len(last) == 2 and not 0 < (int(last) - int(first)) % 100 <= 10
    if is_month and (date := say_date(last, year=first)):
        return date
    return f"{in_pairs(first)} to {pair(last) if len(last) == 2 else in_pairs(last)}"


@rule(r"(?:1[5-9]|20)\d\d(?=\.\d\d? ([A-Z][a-z]*))", starts="12", cue=r"\d{4}\.")
def before_footnote(found: Found) -> Reading:
    """In 1850.3 The roof came later."""
    if not (starts_sentence(found[1]) and found.comes_after(_BEFORE_A_YEAR | set(MONTHS), within=2)):
        return None
    note = found.right[1:].partition(" ")[0]
    end = found.end + 1 + len(note)
    return [Said(found.start, found.end, in_pairs(found[0]), "."), Said(found.end + 1, end, cardinal(note), ".")]


@rule(r"[1-9]\d{3}(?!\w|,\d{3}|\.\d)", starts=DIGITS, cue=r"\d{4}")
def year(found: Found) -> Reading:
    is_signed = found.last is not None and found.last.words in ("minus", "plus")
    return in_pairs(found[0]) if not is_signed and _is_year(found, int(found[0])) else None
