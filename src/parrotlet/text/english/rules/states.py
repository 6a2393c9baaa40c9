"""American states and Canadian provinces after the name of a town."""

import itertools

from parrotlet.text.english.rule import CAPITALS, Found, Reading, rule, table, word_set

_STATES = table(
    """AL|Ala. alabama, AK alaska, AZ|Ariz. arizona, AR|Ark. arkansas, CA|Calif.|Cal. california, CO|Colo. colorado
    CT|Conn. connecticut, DE|Del. delaware, FL|Fla. florida, GA|Ga. georgia, HI hawaii, ID idaho, IL|Ill. illinois
    IN|Ind. indiana, IA iowa, KS|Kan. kansas, KY|Ky. kentucky, LA|La. louisiana, ME maine, MD|Md. maryland
    MA|Mass. massachusetts, MI|Mich. michigan, MN|Minn. minnesota, MS|Miss. mississippi, MO|Mo. missouri
    MT|Mont. montana, NE|Neb. nebraska, NV|Nev. nevada, NH|N.H. new hampshire, NJ|N.J. new jersey, NM|N.M. new mexico
    NY|N.Y. new york, NC|N.C. north carolina, ND|N.D. north dakota, OH ohio, OK|Okla. oklahoma, OR|Ore. oregon
    PA|Pa.|Penn. pennsylvania, RI|R.I. rhode island, SC|S.C. south carolina, SD|S.D. south dakota, TN|Tenn. tennessee
    TX|Tex. texas, UT utah, VT|Vt. vermont, VA|Va. virginia, WA|Wash. washington, WV|W.Va. west virginia
    WI|Wis. wisconsin, WY|Wyo. wyoming, ON|Ont. ontario, QC quebec, BC british columbia"""
)
_ALSO_WORDS = word_set("HI ID IN ME OH OK ON OR AL LA BC Miss. Pa. Ill. Cal.")
_ALSO_DEGREES = word_set("MA MD MS PA")
_BEFORE_A_TOWN = word_set("in to from near at of outside visit visited")


@rule(r"[A-Z](?:[A-Z]\b(?![-&/])|[a-z]{1,4}\.|\.[A-Z]a?\.)", starts=CAPITALS, cue=r"(?<=, )|[A-Z]{2} \d{5}")
def state(found: Found) -> Reading:
    written = found[0]
    is_a_road = found.right_is(r" \d{1,3}\b")
    if written not in _STATES or not found.previous.istitle() or is_a_road:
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
    return _STATES[written] if is_address or is_place else None
