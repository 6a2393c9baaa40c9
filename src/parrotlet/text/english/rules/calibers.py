"""Calibers and batting averages, whose point is not said: a .38, he hit .312."""

from parrotlet.text.english.grammar import DETERMINERS
from parrotlet.text.english.numbers import NUMBER_WORDS, in_pairs, pair, plural
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.english.units import UNITS, unit_named

_GUNS = word_set(
    """caliber calibre cal revolver revolvers pistol pistols rifle rifles gun handgun shotgun carbine automatic magnum
    special colt winchester remington acp bullet bullets slug slugs cartridge cartridges round rounds shell shells ammo
    ammunition fired loaded holster holstered"""
)
_STATISTICS = word_set("p p-value correlation coefficient probability error significance alpha")
_CALIBERS = word_set("22 25 32 38 44 45 223 243 270 303 308 357 380 410")
_BATTING = word_set(
    """bat bats batted batting batter hit hits hitting hitter slugged slugging slashed average averaged obp ops season
    career percentage record team league rookie games lifetime mark"""
)


@rule(r"(?<![\w.)])\.(\d{2,3})(?:-(\d\d))?(?![\d%]|\.\d)(s\b)?", starts=".", cue=r"\.\d\d")
def without_point(found: Found) -> Reading:
    number, noun, near = found[1], found.following, {*found.before(8), *found.after(5)}
    has_unit = noun != "in" and (unit_named(noun) or noun.removesuffix("s") in UNITS or noun in ("inches", "percent"))
    is_decimal = has_unit or found.left_is("[=<>] ?") or not near.isdisjoint(_STATISTICS)
    is_owned = number in _CALIBERS and found.comes_after(DETERMINERS | NUMBER_WORDS, within=2)
    is_caliber = (is_owned and not found.comes_after({"of", "is", "was"})) or not near.isdisjoint(_GUNS)
    is_average = len(number) == 3 and not found[2] and not near.isdisjoint(_BATTING)
    if not found.right_is("[- ]?cal(?!or)") and (is_decimal or not (is_caliber or is_average)):
        return None
    spoken = f"oh {pair(number[1:])}" if len(number) == 3 and number[0] == "0" else in_pairs(number)
    spoken += found[2] and (" aught six" if found[2] == "06" else f" {in_pairs(found[2])}")
    return plural(spoken) if found[3] else spoken
