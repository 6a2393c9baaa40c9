"""House numbers, which are said in pairs, and the compass points after them."""

from parrotlet.text.english.grammar import is_name
from parrotlet.text.english.numbers import in_pairs
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, spelled, word_set
from parrotlet.text.english.rules.abbreviations import COMPASS, STREETS

_STREETS = {*STREETS, *STREETS.values(), *word_set("st street dr drive way loop row plaza alley broadway park")}


@rule(r"(\d{1,5})([A-Za-z])?(?: ([NSEW]|[NS][EW])\.?)?(?= [A-Z\d])", starts=DIGITS)
def house_number(found: Found) -> Reading:
    for index, word in enumerate(found.right.split()[:4]):
        bare = word.rstrip(".,;:!?)").lower()
        if bare in _STREETS and (index or bare == "broadway"):
            is_year = len(found[1]) == 4 and found.comes_after({"in", "since", "by", "until"})
            letter = f" {spelled(found[2])}" if found[2] else ""
            return None if is_year else in_pairs(found[1]) + letter + (f" {COMPASS[found[3]]}" if found[3] else "")
        if not (is_name(word) or word.endswith(("st", "nd", "rd", "th"))) or word.endswith(","):
            break
    return None
