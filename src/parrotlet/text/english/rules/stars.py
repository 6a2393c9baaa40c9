"""Ratings in stars: 5★, ★★★☆☆."""

from parrotlet.text.english.grammar import modifies_noun
from parrotlet.text.english.numbers import amount
from parrotlet.text.english.rule import Found, Reading, rule
from parrotlet.text.normalisation import DIGITS

_RATED = ("hotel", "resort", "review", "rating", "restaurant", "service")


@rule(
    rf"(\d\d?(?:\.\d\d?)?)(?:/(5|10))?(?:[ -]?★|\*(?= (?:{'|'.join(_RATED)})))", starts=DIGITS, cue=r"[\d./]+[ -]?[★*]"
)
def star_last(found: Found) -> Reading:
    is_singular = found[1] == "1" or modifies_noun(found) or found.following.startswith(_RATED)
    return f"{amount(found[1])}{found[2] and ' out of ' + amount(found[2])} star" + "s" * (not is_singular)


@rule(r"★ ?(\d\.\d)(?!\d)", starts="★")
def star_first(found: Found) -> Reading:
    return f"{amount(found[1])} stars"


@rule(r"(★++)( 1⁄2)?☆*+", starts="★")
def row_of_stars(found: Found) -> Reading:
    is_ornament = len(found[1]) > 10 or (found[0] in found.left + found.right and "☆" not in found[0])
    is_singular = found[0].rstrip("☆") == "★" or modifies_noun(found)
    return "" if is_ornament else f"{amount(f'{len(found[1])}{found[2]}')} star" + "s" * (not is_singular)
