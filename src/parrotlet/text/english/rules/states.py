"""American states and Canadian provinces after the name of a town."""

from parrotlet.text.english.rule import CAPITALS, Found, Reading, rule, table, word_set

_STATES = table(
    """AL|Ala. alabama, AK alaska, AZ|Ariz. arizona, AR|Ark. arkansas, CA|Calif. california, CO|Colo. colorado
    CT|Conn. connecticut, DE|Del. delaware, FL|Fla. florida, GA|Ga. georgia, HI hawaii, ID idaho, IL|Ill. illinois
    IN|Ind. indiana, IA iowa, KS|Kan. kansas, KY|Ky. kentucky, LA|La. louisiana, ME maine, MD|Md. maryland
    MA|Mass. massachusetts, MI|Mich. michigan, MN|Minn. minnesota, MS|Miss. mississippi, MO|Mo. missouri
    MT|Mont. montana, NE|Neb. nebraska, NV|Nev. nevada, NH|N.H. new hampshire, NJ|N.J. new jersey, NM|N.M. new mexico
    NY|N.Y. new york, NC|N.C. north carolina, ND|N.D. north dakota, OH ohio, OK|Okla. oklahoma, OR|Ore. oregon
    PA|Pa.|Penn. pennsylvania, RI|R.I. rhode island, SC|S.C. south carolina, SD|S.D. south dakota, TN|Tenn. tennessee
    TX|Tex. texas, UT utah, VT|Vt. vermont, VA|Va. virginia, WA|Wash. washington, WV|W.Va. west virginia
    WI|Wis. wisconsin, WY|Wyo. wyoming, ON|Ont. ontario, QC quebec, BC british columbia"""
)
# Also words, degrees or other initials: "Jane Roe, MD", "Thanks, Bob, OK?"
_DOUBTFUL = word_set("AL CO DE HI ID IN LA MA MD ME MS OH OK ON OR PA BC Miss. Pa. Ill.")
_BEFORE_A_TOWN = word_set("in to from near at of outside visit visited")


@rule(r"(?<=, )[A-Z](?:[A-Z]\b(?![-&/])|[a-z]{1,4}\.|\.[A-Z]a?\.)|[A-Z]{2}(?= \d{5}\b)", starts=CAPITALS)
def state(found: Found) -> Reading:
    if found[0] not in _STATES or not found.previous.istitle():
        return None
    has_postal_code = found.right.lstrip(", ")[:5].isdecimal()
    town_and_before = found.left.split()[-4:]
    lead = next((word for word in reversed(town_and_before) if not word.istitle()), "")
    is_place = lead in _BEFORE_A_TOWN or lead[:1].isdecimal() or found.comes_after({"in"}, within=3)
    if found[0] in _DOUBTFUL and not (has_postal_code and found.previous.endswith(",")):
        return _STATES[found[0]] if is_place and not found.following.isupper() and found.right[:1] != "?" else None
    return _STATES[found[0]]
