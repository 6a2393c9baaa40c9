"""Postal addresses: house numbers, compass points, American states and Canadian provinces."""

import itertools

from parrotlet.text.english.grammar import is_name
from parrotlet.text.english.names import COMPASS, unit_named
from parrotlet.text.english.numbers import in_pairs
from parrotlet.text.english.rule import Found, Reading, rule, spelled, word_set
from parrotlet.text.english.rules.abbreviations import STATES, STREETS
from parrotlet.text.normalisation import CAPITALS, DIGITS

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


_ALSO_WORDS = word_set("HI ID IN ME OH OK ON OR AL LA BC Miss. Pa. Ill. Cal.")
_ALSO_DEGREES = word_set("MA MD MS PA")
_BEFORE_A_TOWN = word_set("in to from near at of outside visit visited")


@rule(
    r"[A-Z](?:[A-Z]\b(?![-&/])|[a-z]{1,4}\.|\.[A-Z]a?\.)", starts=CAPITALS, cue=r"(?<=, )|[A-Z]{2} \d{5}", kind="states"
)
def state(found: Found) -> Reading:
    written = found[0]
    is_a_road = found.right_is(r" \d{1,3}\b")
    if written not in STATES or not found.previous.istitle() or is_a_road:
        return None
    before = found.left.split()[-4:]
    town = list(itertools.takewhile(str.istitle, reversed(before)))
    lead = before[-len(town) - 1] if 0 < len(town) < len(before) else ""
    is_address = found.right_is(r",? \d{5}") or lead[:1].isdecimal()
    is_place = lead in _BEFORE_A_TOWN or found.comes_after({"in"}, within=3)
    if written in _ALSO_WORDS:
        ends_a_phrase = not found.following and written not in ("OK", "HI", "ID", "LA") and written.isupper()
        is_place = (is_place or ends_a_phrase) and not found.following.isupper() and found.right[:1] not in ("?", "!")
    elif written in _ALSO_DEGREES:
        is_place = is_place or len(town) == 1  # "Baltimore, MD", but "Jane Roe, MD"
    else:
        is_place = True
    return STATES[written] if is_address or is_place else None


@rule(r"([DRI])-([A-Z][A-Za-z.]{1,5})(?=[),])", starts="DRI", needs="-", kind="states")
def party_and_state(found: Found) -> Reading:
    """Sen. Warren (D-Mass.)."""
    return f"{spelled(found[1])} {STATES[found[2]]}" if found[2] in STATES and found.left_is(r"\(|, ") else None


@rule(r"(?:Ariz|Calif|Colo|Fla|Minn|Okla|Tenn|Wyo)\.", starts="ACFMOTW", needs=".", kind="states")
def state_alone(found: Found) -> Reading:
    """These can be nothing else."""
    return STATES[found[0]]
