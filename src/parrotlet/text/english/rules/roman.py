"""Roman numerals, which are mostly words and initials unless the word before says otherwise."""

from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, is_name
from parrotlet.text.english.numbers import cardinal, in_pairs, ordinal
from parrotlet.text.english.rule import Found, Reading, rule, word_set

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_PARTS = word_set(
    """chapter chapters ch part parts volume volumes vol book books act acts scene section article title canto psalm
    episode annex appendix table figure plate page pages pp war bowl olympiad amendment letter stave lesson unit"""
)
_GRADES = word_set(
    "type phase stage class level grade tier division schedule category mark mk series vatican apollo saturn"
)
_RULERS = word_set(
    """henry edward george william charles james richard elizabeth mary anne victoria louis philip philippe francis
    napoleon frederick friedrich wilhelm ludwig otto leopold ferdinand joseph maximilian peter catherine nicholas
    alexander ivan paul john pius leo benedict gregory clement innocent urban boniface sixtus julius constantine
    justinian ramses ramesses thutmose amenhotep ptolemy cleopatra darius xerxes cyrus alfonso carlos felipe juan
    isabella gustav gustaf christian frederik olav harald haakon margrethe albert robert david malcolm mehmed
    suleiman selim murad abdullah hassan mohammed rama emmanuel umberto pedro manuel rainier"""
)
_TITLES = word_set("king queen pope emperor empress tsar czar kaiser pharaoh sultan prince duke count shah")
# Valid numerals that are nearly always something else.
_OTHER_THINGS = word_set(
    "MIX DIV CD DC MD CV MC MM CM CC CI DI LI MI ML CL DL XL DIX CLI MCI CIV MDI CCC MMM XXX XX LIV"
)
_AFTER_A_NUMERAL = word_set("of is and or in to begins covers describes explains has")


def _value(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


@rule(r"WW(I{1,3})\b", starts="W", cue="WWI")
def world_war(found: Found) -> Reading:
    return f"world war {cardinal(len(found[1]))}"


@rule(
    r"(?=[IVXLCDM]+\b(?!'[^s]|\.\w|[&/+#]))M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})\b",
    starts="IVXLCDM",
    cue=r"[IVXLCDM]+\b",
)
def capitals(found: Found) -> Reading:
    numeral, previous = found[0], found.previous
    if not numeral or found.right[:1] == "-" and found.right[1:2].islower() and len(numeral) == 1:
        return None
    value, cue = _value(numeral), previous.lower()
    if cue in ("vol.", "ch.", "pp.", "mk.", "pt.", "art.") or cue in _PARTS or cue in _GRADES:
        is_letter = len(numeral) == 1 and (
            value > 10 or cue in ("letter", "series") and previous.islower() or cue == "series"
        )
        if is_letter or (numeral in _OTHER_THINGS and value > 95) or (numeral == "I" and not _is_numbered_part(found)):
            return None
        return cardinal(value)
    if (
        value < 40
        and previous[:1].isupper()
        and (
            cue in _RULERS
            or found.comes_after(_TITLES, within=3)
            and is_name(previous)
            and previous.isalpha()
            and cue not in _TITLES
        )
    ):
        is_other = (numeral == "I" and not _is_first_ruler(found)) or f"{cue} {numeral}" == "malcolm X"
        is_initial = len(numeral) == 1 and found.right[:1] == "." and is_name(found.right[2:].partition(" ")[0])
        return None if is_other or is_initial else f"the {ordinal(value)}"
    if (
        not found.last
        and not found.right.strip(".: ")
        and numeral not in _OTHER_THINGS
        and value < 90
        and (numeral != "I" or found.right)
    ):
        return cardinal(value)  # a heading
    in_list = found.last is not None and found.last.kind == "ranges" and found.left[-2:-1] in "IVX"
    if in_list or (
        len(numeral) == 1
        and value < 11
        and found.right[:1] in ("-", "–")
        and found.right[1:2] in "IVX"
        and found.right[1:3].isupper()
    ):
        return cardinal(value)
    if len(numeral) == 1 or numeral in _OTHER_THINGS:
        return None
    if numeral == "IV" and not (
        is_name(previous) or found.comes_after({"iii"}, within=2) or not found.last and found.right[:1] == "."
    ):
        return None  # a drip
    if 1 < value < 5 and _follows_full_name(found):
        return f"the {ordinal(value)}"
    return in_pairs(str(value)) if value > 1000 and len(numeral) > 3 else cardinal(value) if value < 90 else None


def _is_numbered_part(found: Found) -> bool:
    """ "Part I explains", but "the part I like"."""
    *_, earlier, label = ["", *found.before(2)]
    if label == "war":
        return earlier == "world"
    if found.previous[0].isupper():
        return not (found.previous.isupper() and earlier in DETERMINERS)
    if not found.following:
        return True
    is_relative_clause = earlier in DETERMINERS and earlier not in ("a", "an") or label not in _GRADES
    return found.following in _AFTER_A_NUMERAL or not (
        is_relative_clause or found.following in FUNCTION_WORDS or found.following.endswith("ed")
    )


def _is_first_ruler(found: Found) -> bool:
    """ "Under Elizabeth I the navy grew", but "I told Mary I would"."""
    *_, earlier, _ = ["", *found.before(2)]
    if found.following in ("am", "have", "think", "know", "will", "can", "would", "do", "don't", "love"):
        return False
    leads = (
        not earlier or earlier in PREPOSITIONS and earlier not in ("to", "with", "for", "like") or earlier in _RULERS
    )
    return found.comes_after(_TITLES, within=3) or leads or found.following in ("", "of")


def _follows_full_name(found: Found) -> bool:
    """John Smith III, and not Rocky II or Grand Theft Auto IV."""
    names = found.left.split()[-3:]
    has_initial = len(names) > 1 and len(names[-2]) == 2 and names[-2].endswith(".")
    is_person = has_initial or found.comes_after(
        _RULERS | word_set("mr thomas michael tom martin samuel daniel"), within=3
    )
    return is_person and found.previous.istitle()


@rule(r"(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3})\b(?!')", starts="ivx", cue=r"[ivx]+\b")
def lower_case(found: Found) -> Reading:
    """Page xiv, and (iii) in a list."""
    numeral = found[0]
    is_item = (
        found.right.startswith(")")
        and found.left[-2:].strip() in ("(", "")
        or not found.last
        and found.right[:1] == "."
    )
    if len(numeral) == 1:
        is_numeral = is_item and (numeral == "i" and "(h)" not in found.left or "(iv)" in found.left)
    else:
        is_numeral = is_item or numeral.endswith("ii") or found.comes_after(_PARTS | _GRADES | {"p"})
    return cardinal(_value(numeral)) if numeral and is_numeral else None
