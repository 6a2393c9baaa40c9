"""Signs that stand for words. A mark that no rule wants, such as Markdown's, is silent."""

import re

from parrotlet.text.english.pieces import by_character
from parrotlet.text.english.rule import Found, Reading, Said, rule, table, word_set
from parrotlet.text.english.signs import GREEK, SIGNS
from parrotlet.text.english.units import unit_named

_PERIODS = word_set(
    "second minute hour day night week month year person head user seat share gallon liter pound mile unit item serving"
)
_ALTERNATIVES = word_set("he/she his/her him/her she/he her/his yes/no true/false either/or pass/fail sir/madam")
_JOINED = word_set("and/or on/off i/o tcp/ip a/b ci/cd ac/dc a/c os/2 http/1 http/2 http/3 ui/ux")
_KEYS = word_set("press dial enter hit key")
_PAIRS = table(
    "->|-->|=> to, +/-|+- plus or minus, && and, || or, §§ sections, &amp; and, += plus equals, -= minus equals"
)


@rule(r"-{1,2}>|=>|\+/?-(?= ?\d)|&&|(?<= )\|\|(?= )|§§|&amp;|[+-]=", starts="-=+&|§")
def pair_of_signs(found: Found) -> Reading:
    return _PAIRS[found[0]] if found.last or found[0][-1] != ">" else None


@rule(r"/ ?((?:sq\.? ?)?[A-Za-zμ]+(?:\^?[23])?)\b(?!\.\w)", starts="/")
def per(found: Found) -> Reading:
    """$20/mo, 5 mg/kg, km/h."""
    unit = found[1] if found[1] in _PERIODS else unit_named(found[1])
    is_priced = found.last is not None and found.last.kind == "money"
    is_measured = found.last is not None and (found.last.kind == "measures" or found.left[-1:].isdecimal())
    if is_priced:
        return f"per {'month' if found[1] == 'm' else 'each' if found[1] == 'ea' else unit or found[1]}".replace(
            "per each", "each"
        )
    is_rate = (
        found.previous.endswith("s") and unit in _PERIODS or unit_named(found.previous) and len(found.previous) > 1
    )
    return f"per {unit}" if unit and (is_measured or is_rate) else None


@rule(r"/", starts="/")
def slash(found: Found) -> Reading:
    pair = f"{found.previous}/{re.split(r'[^A-Za-z0-9]', found.right)[0]}".lower()
    if pair in _JOINED or found.left.endswith(("<", "/")) or found.right.startswith((">", "/")):
        return None
    if found.left.endswith(" ") and found.right[:1] == " " and found.right[1:2].isupper():
        return [Said(*found.match.span(), "", pause=",")]  # between lines of verse, or titles
    return "or" if pair in _ALTERNATIVES else "slash" if found.last else None


@rule(r"#((?=[a-fA-F]*\d)(?=\d*[a-fA-F]|0)(?:[\da-fA-F]{6}|[\da-fA-F]{3})|[fF]{3,6})\b", starts="#")
def colour(found: Found) -> Reading:
    return f"hash {by_character(found[1])}"


@rule(r"#", starts="#")
def number_sign(found: Found) -> Reading:
    if re.search(r"\b[A-G]$", found.left):
        return "sharp"
    if found.left.endswith("#") or found.right.startswith("#"):
        return None
    if found.right[:1].isdecimal() or (found.last and re.match(r" \d", found.right)):
        return None if found.comes_after({"number", "no"}) else "number"
    if found.right[:1].isalpha():
        return "hash" if found.left[-1:].isalnum() else "hashtag"
    if found.comes_after(_KEYS, within=2) or found.following == "key":
        return "pound"
    return (
        "number" if found.following == "of" else "hash" if found.following in ("sign", "symbol", "character") else None
    )


@rule(r"\*", starts="*")
def star(found: Found) -> Reading:
    stands_alone = found.left.endswith(" ") and not found.right[:1].isalpha() and found.right[:1] != "*"
    return (
        "star"
        if stands_alone and (found.comes_after(_KEYS | {"select", "import"}) or found.following == "key")
        else None
    )


@rule(r"~(?= ?[$£€]?\d)", starts="~")
def about(found: Found) -> Reading:
    return None if found.left.endswith("~") or found.comes_after({"about", "around", "approximately"}) else "about"


@rule(r"(?<![^ (`])--?(?=[a-z][\w-]*)", starts="-")
def option(found: Found) -> Reading:
    """A command's --verbose or -v, and not a dash with its space on the wrong side."""
    name = re.split(r"[^\w-]", found.right)[0]
    if found[0] == "-" and (len(name) > 3 or not found.last) or "--" in name:
        return None
    return "dash" if found[0] == "-" else "dash dash"


@rule(r"[:;]-?[DPpO](?!\w)|<3(?![\w.,])", starts=":;<")
def emoticon(found: Found) -> Reading:
    return ("heart" if found[0] == "<3" else "smiley") if found.left[-1:] in " " else None


@rule(r"::(?=\w)|\(\)|(?<=[a-z])\((?=e?s\))|\[[ xX]\](?= )|={3,}|\+[-+=]{2,}", starts=":([=+")
def silent(found: Found) -> Reading:
    return None if found[0] in ("(", "[x]", "[X]") else ""


@rule(r"==?|.", starts="".join([*SIGNS, *GREEK]))
def sign(found: Found) -> Reading:
    written = found[0][0]
    is_decoration = written in "+=→$" and not found.last and found.right[:1] == " "  # a bullet or a prompt
    is_repeated = written in "=@%$&" and found.left.endswith(written)
    if is_decoration or is_repeated or (written == "©" and found.comes_after({"copyright"})):
        return None
    return GREEK.get(written) or SIGNS[written]
