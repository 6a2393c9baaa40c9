"""Signs that stand for words. A mark that no rule wants, such as Markdown's, is silent."""

import re

from parrotlet.text.english.g2p import is_word
from parrotlet.text.english.grammar import FUNCTION_WORDS
from parrotlet.text.english.names import GREEK, SIGNS, unit_named
from parrotlet.text.english.numbers import cardinal
from parrotlet.text.english.rule import Found, Reading, Said, rule, spelled, table, word_set
from parrotlet.text.english.splitting import MARKS, by_character

_PERIODS = word_set(
    "second minute hour day night week month year person head user seat share gallon liter pound mile unit item serving"
)
_ALTERNATIVES = word_set("he/she his/her him/her she/he her/his yes/no true/false either/or pass/fail sir/madam")
_JOINED = word_set("and/or on/off i/o tcp/ip a/b ci/cd ac/dc a/c os/2 http/1 http/2 http/3 ui/ux hiv/aids am/fm")
_KEYS = word_set("press dial enter hit key")
_NAMES_FOR_MARKS = word_set("key sign symbol character wildcard operator button")
_MARKS = MARKS | {"^": "caret", "|": "pipe"}
_PAIRS = {"||": "or"} | table(
    "->|-->|=> to, +/-|+- plus or minus, && and, §§ sections, &amp; and, += plus equals, -= minus equals, "
    "=== equals, &c|&c. et cetera"
)


@rule(r"(?<= )[-*^~_|\\#/.:](?= )", starts="-*^~_|\\#/.:", cue=r"(?<=[ae] ). ")
def named_mark(found: Found) -> Reading:
    """The * wildcard."""
    if not (found.comes_after({"the", "a"}) and found.following in _NAMES_FOR_MARKS):
        return None
    return "pound" if (found[0], found.following) == ("#", "key") else _MARKS[found[0]]


@rule(r"\([cC]\)(?= \d{4})", starts="(", cue=r".[cC]\)")
def copyright_sign(found: Found) -> Reading:
    if found.last and found.comes_after({"copyright"}):
        found.last.end = found.end  # one word, written twice
        return ""
    return None if found.last else "copyright"


@rule(
    r"--?>|=>|\+/?-(?= ?\d)|&&|(?<= )\|\|(?= )|§§|&amp;|&c\b\.?|[+-]=|(?<=\w )===(?= \w)",
    starts="-=+&|§",
    cue=r".[-+/>=&|§ac]",
)
def pair_of_signs(found: Found) -> Reading:
    is_bullet = not found.last and found[0].endswith(">")
    if found[0] == "->" and found.left_is(r"[a-z)]") and found.right[:1].islower():
        return "arrow"  # reply->len
    return "" if is_bullet else _PAIRS[found[0]]


@rule(r"/ ?((?:sq\.? ?)?[A-Za-zμ]{1,12}(?:\^?[23])?)\b(?:\.(?= [a-z]|,)|(?!\.\w))", starts="/")
def per(found: Found) -> Reading:
    """$20/mo, 5 mg/kg, km/h."""
    written = found[1]
    unit = written if written in _PERIODS else unit_named(written)
    if found.follows_rule("money") and written.islower():
        return "each" if written in ("ea", "each") else f"per {'month' if written == 'm' else unit or written}"
    is_measured = found.follows_rule("measures", "symbols", "quantities", "units", "maths")
    is_rate = unit in _PERIODS and (
        found.previous.endswith("s") or written in ("sec", "hr") or unit_named(found.previous) is not None
    )
    return f"per {unit}" if unit and (is_measured or is_rate) else None


@rule(r"/", starts="/")
def slash(found: Found) -> Reading:
    pair = f"{found.previous}/{re.split('[^A-Za-z0-9]', found.right)[0]}".lower()
    if not found.last or pair in _JOINED or found.left.endswith(("<", "/")) or found.right_is(r"[>/]|-(?!-?[A-Za-z])"):
        return None
    if found.left.endswith(" ") and found.right_is(" [A-Z]"):
        return found.pause()  # between lines of verse, or titles
    is_conversion = found.follows_rule("measures", "money", "times") and found.right_is(r" ?[$£€]?\d")
    return "or" if is_conversion or pair in _ALTERNATIVES else "slash"


@rule(r"#((?=[a-fA-F]*\d)(?=\d*[a-fA-F]|0)(?:[\da-fA-F]{6}|[\da-fA-F]{3})|[fF]{3,6})\b", starts="#")
def colour(found: Found) -> Reading:
    return f"hash {by_character(found[1])}"


@rule(r"(?<!#)#(?!#)", starts="#")
def number_sign(found: Found) -> Reading:
    if found.left_is(r"\b[A-G]"):
        return "sharp"
    if found.right[:1].isalpha():
        return "hash" if found.left[-1:].isalnum() else "hashtag"
    if found.comes_after(_KEYS, within=3) or found.following == "key":
        return "pound"
    if found.right[:1].isdecimal() or found.following == "of" or (found.last and found.right_is(r" \d")):
        return None if found.comes_after({"number", "no"}) else "number"
    return "hash" if found.following in ("sign", "symbol", "character") else None


@rule(r"(?<= )\*(?![*A-Za-z])", starts="*")
def star(found: Found) -> Reading:
    return "star" if found.comes_after(_KEYS | {"select", "import"}) or found.following == "key" else None


@rule(r"(?<!~)~(?= ?[$£€]?\d)", starts="~")
def about(found: Found) -> Reading:
    return None if found.comes_after({"about", "around", "approximately"}) else "about"


@rule(r"""(?<![^ (`\[|/,"'=])(--?)([A-Za-z]++)""", starts="-", cue="--?[A-Za-z]")
def option(found: Found) -> Reading:
    """A command's --verbose, -v or -xzf, and not a dash with its space on the wrong side."""
    dashes, name = found[1], found[2]
    after_option = found.left_is(r"-[\w-]+[,|/] ?")
    if found.left.endswith((",", '"', "'")) and not (after_option or found.left_is(r"""(?:^| )["']""")):
        return None
    is_code = after_option or found.left.endswith(("`", "[")) or found.right_is(r"[=\d_]|[,|/]? ?--?[a-z]")
    if dashes == "--":
        is_option = name.islower() and not found.right_is(r"[^ ,|/]*--") and not found.left.endswith(('"', "'"))
        is_option = is_option or (name.islower() and found.right_is(r"""[-\w=]*["']"""))
    else:
        is_prose = name.lower() in FUNCTION_WORDS and (len(name) > 3 or name.istitle()) and len(name) > 1
        is_prose = is_prose or (name == "I" and found.right_is(" [a-z]+ ")) or not found.last
        is_option = is_code or not is_prose or (len(name) == 1 and name not in "IA")
    if not is_option:
        return None
    said = [Said(found.start, found.match.start(2), " ".join(["dash"] * len(dashes)))]
    is_letters = len(name) < 3 or (len(name) < 5 and name.islower() and not is_word(name))
    return [*said, Said(said[0].end, found.end, spelled(name))] if dashes == "-" and is_letters else said


@rule(r"""\.["')]*(\d{1,3}(?:[-–,]\d{1,3})*)(?=$| ["'(]?[A-Z\d])""", starts=".", cue=r"""(?<=[a-z)"']).["')]*\d""")
def footnote(found: Found) -> Reading:
    """A note's number after the end of a sentence, as it is left when text is copied from a page."""
    if found.left_is(r"\d-\w+|[./_]\w+|\b(?:alpha|beta|rc|dev|[a-z])| [\"']|^[\"']"):
        return None
    numbers = re.sub(r"\d+", lambda number: cardinal(number[0]), re.sub("[-–]", " to ", found[1]).replace(",", " "))
    return [Said(found.start, found.start + 1, "", "."), Said(found.match.start(1), found.end, numbers, ".")]


@rule(r"(?<=[a-z]{2})\.(?=\d)|(?<=\))\.(?=[a-z])", starts=".", cue=r"\.\w")
def inner_dot(found: Found) -> Reading:
    """beta.2, first().next."""
    return "dot"


@rule(r"(?<![^ ]):-?[DP](?!\w)", starts=":", cue=":[-DP]")
def emoticon(found: Found) -> Reading:
    return "smiley"


@rule(r"(?<= )[:;]-?[()](?![^ .])", starts=":;", cue=r".-?[()]")
def face(found: Found) -> Reading:
    return found.pause()


@rule(r"::(?=\w)|\(\)|!(?=\[)|={3,}|\+[-+=]{2,}", starts=":(!=+", cue=r".[-+=:)\[]")
def decoration(found: Found) -> Reading:
    """Marks that would otherwise be pauses or words: std::sort, f(), a Markdown picture, a table's rule."""
    return ""


@rule(r"==|.", starts="".join([*SIGNS, *GREEK]))
def sign(found: Found) -> Reading:
    written = found[0][0]
    is_bullet_or_prompt = written in "+=→$" and not found.last and found.right.startswith(" ")
    is_repeated = written in "=@%$&" and found.left.endswith(written)
    if is_bullet_or_prompt or is_repeated or (written == "©" and found.comes_after({"copyright"})):
        return None
    return GREEK.get(written) or SIGNS[written]
