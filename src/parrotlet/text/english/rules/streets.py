"""House numbers, which are said in pairs, and the compass points after them."""

from parrotlet.text.english.grammar import is_name
from parrotlet.text.english.numbers import in_pairs
from parrotlet.text.english.rule import Found, Reading, rule, spelled, word_set
from parrotlet.text.english.rules.abbreviations import STREETS
from parrotlet.text.english.signs import COMPASS
from parrotlet.text.english.units import unit_named
from parrotlet.text.normalisation import DIGITS

_STREETS = {*STREETS, *STREETS.values(), *word_set("way loop row plaza alley broadway")}


@rule(r"(\d{1,5})([A-Za-z])?(?: ([NSEW]|[NS][EW])\.?)?(?=,? [A-Z\d])", starts=DIGITS, cue=r"\w+,? [A-Z\d]")
def house_number(found: Found) -> Reading:
    is_year = len(found[1]) == 4 and (found.comes_after({"in", "since", "by", "until"}) or found.right[0] == ",")
    is_measure = not found.following.istitle() and unit_named(found.following) is not None  # a 2 TB drive
    if is_year or is_measure or not _names_a_street(found.right.lstrip(",").split()[:4]):
        return None
    return " ".join(filter(None, [in_pairs(found[1]), found[2] and spelled(found[2]), COMPASS.get(found[3])]))


def _names_a_street(words: list[str]) -> bool:
    for index, word in enumerate(words):
        bare = word.rstrip(".,;:!?)\"'").lower()
        if bare in _STREETS and (index or bare == "broadway"):
            return True
        is_ordinal = word[0].isdecimal() and word.endswith(("st", "nd", "rd", "th"))
        if word.endswith(",") or not (is_name(word) or is_ordinal):
            break
    return False
