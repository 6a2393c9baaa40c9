"""Roman numerals, which are mostly words and initials unless the word before says otherwise."""

from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS, GRADES, PARTS, is_name
from parrotlet.text.english.numbers import cardinal, in_pairs, ordinal
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.figures import roman_value

_SEQUELS = word_set("auto fantasy civilization rocky rambo fighter scrolls quest diablo battlefield trek kombat")
_RULERS = word_set(
    """henry edward george william charles james richard elizabeth mary anne victoria louis philip philippe francis
    napoleon frederick friedrich wilhelm ludwig otto leopold ferdinand joseph maximilian peter catherine nicholas
    alexander ivan paul john pius leo benedict gregory clement innocent urban boniface sixtus julius constantine
    justinian ramses ramesses thutmose amenhotep ptolemy cleopatra darius xerxes cyrus alfonso carlos felipe juan
    isabella gustav gustaf christian frederik olav harald haakon margrethe albert robert david malcolm mehmed
    suleiman selim murad abdullah hassan mohammed rama emmanuel umberto pedro manuel rainier"""
)
_GIVEN_NAMES = _RULERS | word_set("mr bill thomas michael tom martin samuel daniel walter arthur harold frank andrew")
_TITLES = word_set("king queen pope emperor empress tsar czar kaiser pharaoh sultan prince duke count shah")
# Valid numerals that are nearly always something else.
_OTHER_THINGS = word_set(
    "MIX DIV CD DC MD CV MC MM CM CC CI DI LI MI ML CL DL XL DIX CLI MCI CIV MDI CCC MMM XXX XX LIV"
)
_AFTER_A_NUMERAL = word_set("of is and or in to begins covers describes explains has")
_AFTER_A_PRONOUN = word_set("am have think know will can would do don't love")
_AFTER_AN_ORDINAL = word_set("century olympiad olympic dynasty corps congress")


@rule(r"WW(I{1,3})\b", starts="W", cue="WWI")
def world_war(found: Found) -> Reading:
    return f"world war {cardinal(len(found[1]))}"


@rule(r"[IVXLCDM]++(?![\w&/+#]|'[^s ]|\.\w)", starts="IVXLCDM")
def capitals(found: Found) -> Reading:
    numeral = found[0]
    is_lone_pronoun = numeral == "I" and found.previous in FUNCTION_WORDS and found.previous not in ("to", "and")
    is_prefix = len(numeral) == 1 and found.right_is("-[a-z]")  # X-ray
    value = None if is_lone_pronoun or is_prefix else roman_value(numeral)
    if not value:
        return None
    label = found.previous.lower()
    if label in PARTS or label in GRADES or label == "mk." or _follows_short_label(found):
        is_letter = (len(numeral) == 1 and value > 10) or (numeral in _OTHER_THINGS and value > 95)
        return None if is_letter or (numeral == "I" and not _is_first_part(found)) else cardinal(value)
    if label in _SEQUELS and found.previous.istitle() and 1 < value < 40:
        return cardinal(value)
    if value < 40 and _follows_ruler(found):
        is_initial = len(numeral) == 1 and found.right.startswith(". ") and is_name(found.right[2:].partition(" ")[0])
        is_other = (numeral == "I" and not _is_first_ruler(found)) or (label, numeral) == ("malcolm", "X")
        return None if is_other or is_initial else f"the {ordinal(value)}"
    return _unlabelled(found, value)


def _follows_short_label(found: Found) -> bool:
    """Vol. II, chap. xiv."""
    return found.last is not None and found.follows_rule("abbreviations") and found.last.words in PARTS


def _unlabelled(found: Found, value: int) -> str | None:
    numeral = found[0]
    if numeral != "I" and found.following.lower() in _AFTER_AN_ORDINAL:
        return ordinal(value)
    if numeral in _OTHER_THINGS:
        return None
    is_heading = not found.last and not found.right.strip(".: ") and len(numeral) > 1
    in_a_range = (
        found.left_is(r"\b[IVX]+[-–]") or found.right_is(r"[-–][IVX]+\b") or found.left_is(r"\b(?:II+|IV) (?:and|to) ")
    )
    if (is_heading or in_a_range) and numeral[0] in "IVX" and not (numeral == "I" and found.following):
        return cardinal(value)
    is_a_drip = numeral == "IV" and not is_name(found.previous) and not found.comes_after({"iii"}, within=2)
    if len(numeral) == 1 or (is_a_drip and (found.last or not found.right.startswith("."))):
        return None
    if value < 5 and _follows_full_name(found):
        return f"the {ordinal(value)}"
    return in_pairs(str(value)) if value > 1000 and len(numeral) > 3 else cardinal(value) if value < 90 else None


def _follows_ruler(found: Found) -> bool:
    name = found.previous
    has_title = found.comes_after(_TITLES, within=3) and name.lower() not in _TITLES
    return is_name(name) and name.isalpha() and (name.lower() in _RULERS or has_title)


def _is_first_part(found: Found) -> bool:
    """As in "Part I explains", but not "the part I like"."""
    *_, earlier, label = ["", *found.before(2)]
    if label == "war":
        return earlier == "world"
    if found.previous[0].isupper() or found.previous.endswith("."):
        return found.following not in _AFTER_A_PRONOUN and not (found.previous.isupper() and earlier in DETERMINERS)
    if not found.following or found.following in _AFTER_A_NUMERAL:
        return True
    is_described = label not in GRADES or (earlier in DETERMINERS and earlier not in ("a", "an"))
    return not (is_described or found.following in FUNCTION_WORDS or found.following.endswith("ed"))


def _is_first_ruler(found: Found) -> bool:
    """As in "under Elizabeth I the navy grew", but not "I told Mary I would"."""
    *_, earlier, _ = ["", *found.before(2)]
    if found.following in _AFTER_A_PRONOUN:
        return False
    is_told = (earlier and earlier not in FUNCTION_WORDS | _RULERS) or earlier in ("to", "with", "for", "like")
    return not is_told or found.comes_after(_TITLES, within=3) or found.following in ("", "of")


def _follows_full_name(found: Found) -> bool:
    """John Smith III, and not Rocky II or Grand Theft Auto IV."""
    return found.previous.istitle() and (
        found.left_is(r"\b[A-Z]\. \w+,? ")
        or (found.comes_after(_GIVEN_NAMES, within=3) and not found.left_is(r", \w+ "))
    )


@rule(r"[ivxl]++(?![\w'])", starts="ivxl")
def lower_case(found: Found) -> Reading:
    """Page xiv, and (iii) in a list."""
    numeral = found[0]
    is_in_a_range = found.follows_rule("ranges") and found.left_is("[ivxl][-–]")
    is_labelled = (
        found.previous.lower() in PARTS and numeral != "l" and not found.following and found.previous.istitle()
    )
    if (_follows_short_label(found) or is_in_a_range or is_labelled) and (value := roman_value(numeral.upper())):
        return cardinal(value)
    is_item = (found.right.startswith(")") and found.left_is(r"^|(?<!\w)\(")) or (
        not found.last and found.right[:1] == "."
    )
    if len(numeral) == 1:
        is_numeral = is_item and ("(iv)" in found.left or (numeral == "i" and "(h)" not in found.left))
    else:
        is_numeral = is_item or numeral.endswith("ii") or found.comes_after(PARTS | GRADES | {"p"})
    value = roman_value(numeral.upper())
    return cardinal(value) if value and is_numeral else None
