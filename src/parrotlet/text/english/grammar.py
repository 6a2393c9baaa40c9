"""The little grammar that rules need: what kind of word stands next to a number."""

from parrotlet.text.english.rule import Found, word_set
from parrotlet.text.normalisation import DIGITS

DETERMINERS = word_set("a an the this that these those my your his her its our their each every another any")
_PREPOSITIONS = word_set(
    """about above across after against along among around at before behind below beneath beside between beyond by
    despite down during except for from in inside into like near of off on onto out outside over past per since than
    through throughout till to toward towards under until up upon versus via with within without"""
)
_PRONOUNS = word_set("i you he she it we they me him us them who which what there everyone nobody someone")
_JOINERS = word_set("and or but nor so yet as if when while because although though unless whereas where plus minus")
_COMMON_VERBS = word_set(
    """am is are was were be been being has have had do does did can could may might must shall should will would
    went came got gave took made saw left paid spent lost seems looks means becomes remains marks brings shows says
    goes comes makes takes gives gets sees begins starts ends continues proves follows includes contains adds uses
    requires supports provides offers appears feels stands runs works promises arrives approaches equals"""
)
_ADVERBS = word_set(
    """not also always almost again ago ahead alone already anyway apart apiece away back earlier else even here
    however instead just later less more never now only onwards afterwards once perhaps sometimes still then thus today
    together tomorrow tonight too twice yesterday last next all both some yes"""
)
FUNCTION_WORDS = DETERMINERS | _PREPOSITIONS | _PRONOUNS | _JOINERS | _COMMON_VERBS | _ADVERBS

LABELS = word_set(
    """room rooms rm suite ste apartment apt flat unit flight flights gate seat row platform route rte highway hwy
    interstate bus model form error status port exit figure fig table section class grade type box terminal size
    studio building block"""
)
"""Nouns after which a number is a name: "room 101", "seat 12F"."""

PARTS = word_set(
    """chapter chapters ch part parts volume volumes vol book books act acts scene section article title canto psalm
    episode annex appendix table figure plate page pages pp war bowl olympiad amendment stave lesson unit series folio
    column paragraph"""
)
GRADES = word_set("type phase stage class level grade tier division schedule category mark mk vatican apollo saturn")
"""Nouns for the numbered parts of a work: "chapter XIV"."""

_PLURALS_WITHOUT_S = word_set(
    "people men women children feet teeth mice geese sheep cattle fish deer aircraft staff personnel police yen yuan"
)
_EXTENTS = word_set("long wide tall high deep thick old square worth north south east west short total net cash")
_SIZED = word_set("monitor screen tv display laptop oled lens film")
_SIZES_OF_GROUPS = word_set("two three four five six seven eight nine ten twenty fifty several many few")
_CLOSING = ".,;:!?\"')"


def is_plural(word: str) -> bool:
    """Whether a word in lower case looks like a plural noun."""
    if word in _PLURALS_WITHOUT_S:
        return True
    ends_in_s = len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))
    return ends_in_s and word.islower() and word not in FUNCTION_WORDS


def counts_things(text: str) -> bool:
    """Whether the text after a number starts with a plural noun, perhaps after an adjective: " new homes"."""
    gap, first, second = [*text.split(" ", 3), "", ""][:3]
    if gap or not first.islower() or first in FUNCTION_WORDS:
        return False
    return is_plural(first.rstrip(_CLOSING)) or (first.isalpha() and is_plural(second.rstrip(_CLOSING)))


def modifies_noun(found: Found) -> bool:
    """Whether a quantity stands before a noun, where its unit is singular: "a twenty dollar bill"."""
    if found.right[:1] == "-" and found.right[1:2].islower():
        return True
    if found.right_is(r"\.?\) (?:can|jar|bag|box|bottle|package|carton|tin)"):  # 1 (14 oz) can
        return True
    noun = found.following.lower()
    if noun in _SIZED:
        return True
    if not noun[:1].isalpha() or (noun in FUNCTION_WORDS and noun != "can") or noun.endswith(("ly", "ed")):
        return False
    # Look past the start of a range, as in "a 5-10 kg bag".
    before = [word.lstrip("\"'(") for word in found.left.lower().split()[-3:] if not _starts_range(word)]
    nearest, farther = [*reversed(before), "", ""][:2]
    if nearest in ("a", "an", "one"):
        return True
    if noun in _EXTENTS or noun == "can":
        return False
    if nearest in DETERMINERS or nearest.endswith("'s"):
        return nearest not in ("it's", "that's", "he's", "she's", "there's", "here's")
    if nearest in _SIZES_OF_GROUPS or nearest.isdecimal():
        return is_plural(noun)
    bare = nearest.removesuffix(",") if "-" in nearest else nearest  # a 4-year, $120M deal
    is_adjective = (
        bare.replace("-", "").lstrip(DIGITS).isalpha() and nearest not in FUNCTION_WORDS and not nearest.endswith("s")
    )
    return is_adjective and farther in DETERMINERS - {"this", "that"}  # "that cost $50 new"


def _starts_range(word: str) -> bool:
    return word.endswith(("-", "–")) or (word.endswith("x") and word[:-1].isdecimal())


def in_equation(found: Found) -> bool:
    near = f"{found.left[-24:].rpartition(', ')[2]} {found.right[:24].partition(', ')[0]}"
    return "=" in near or " equals " in near


def starts_sentence(word: str) -> bool:
    """Whether a word has a capital only because it comes first."""
    return word.istitle() and word.lower() in FUNCTION_WORDS and word not in ("May", "Will", "Who")


def is_name(word: str) -> bool:
    return word[:1].isupper() and not starts_sentence(word)
