"""Figures with a reading of their own: star ratings, pairs with a slash that are no fractions, and calibers."""

from parrotlet.text.english.grammar import DETERMINERS, in_equation, is_plural, modifies_noun
from parrotlet.text.english.names import UNITS, is_calendar_name, unit_named
from parrotlet.text.english.numbers import NUMBER_WORDS, amount, in_pairs, pair, plural
from parrotlet.text.english.rule import Found, Reading, rule, table, word_set
from parrotlet.text.normalisation import DIGITS

_RATED = ("hotel", "resort", "review", "rating", "restaurant", "service")


@rule(
    rf"(\d\d?(?:\.\d\d?| 1⁄2)?)(?:/(5|10))?(?:[ -]?★|\*(?= (?:{'|'.join(_RATED)})))",
    starts=DIGITS,
    cue=r"[\d./ ⁄]+-?[★*]",
)
def star_last(found: Found) -> Reading:
    is_singular = found[1] == "1" or modifies_noun(found) or found.following.startswith(_RATED)
    return f"{amount(found[1].replace('⁄', '/'))}{found[2] and ' out of ' + amount(found[2])} star" + "s" * (
        not is_singular
    )


@rule(r"★ ?(\d\.\d)(?!\d)", starts="★")
def star_first(found: Found) -> Reading:
    return f"{amount(found[1])} stars"


@rule(r"(★++)( 1⁄2)?☆*+", starts="★")
def row_of_stars(found: Found) -> Reading:
    is_ornament = len(found[1]) > 10 or (found[0] in found.left + found.right and "☆" not in found[0])
    is_singular = found[0].rstrip("☆") == "★" or modifies_noun(found)
    return "" if is_ornament else f"{amount(f'{len(found[1])}{found[2]}')} star" + "s" * (not is_singular)


_IDIOMS = table(
    """24/7|24-7|24x7 twenty four seven, 24/7/365 twenty four seven three sixty five, 9/11 nine eleven
    50/50|50:50 fifty fifty, 20/20 twenty twenty, 401(k)|401k|401K|401(K) four oh one k.
    403(b)|403b four oh three b., 501(c)(3) five oh one c. three, 802.11 eight oh two dot eleven, 007 double oh seven"""
)
_MARKING = word_set("rated rates rating score scored scores scoring graded solid stars points marks correct passed")
_GIVING = word_set("rate gave give gives got")
_PRESSURE = word_set("pressure bp mmhg")
_UNLINKED = word_set("time meter signature vision split")
_PAIRED = word_set(
    "vote votes voted split divided poll referendum margin high highs low lows ages aged sizes won lost tally"
)
_WORKING = word_set(
    "fraction fractions simplify reduce multiply divide add plus minus times equals pi slope probability"
)
_ODDS = word_set("odds favorite favourite outsider ratio")
_PROGRESS = word_set("page step part slide question epoch")


@rule(r"\d++(?:[/x:.-]\d++)*+(?:\(\w\)){0,2}[kKb]?(?!\w)", starts="024589", cue=r"\d+[-/x:.kKb(]|007")
def idiom(found: Found) -> Reading:
    is_code = found[0] == "007" and not (found.previous.istitle() and found.comes_after({"agent", "bond"}))
    return None if is_code else _IDIOMS.get(found[0])


@rule(r"(?<![A-Z]-)([1-9]\d{0,2}(?:\.\d)?)/([1-9]\d{0,2})(?![\w/]|[.,]\d)", starts=DIGITS, needs="/")
def slashed_pair(found: Found) -> Reading:
    first, second = float(found[1]), int(found[2])
    unlinked = f"{amount(found[1])} {amount(found[2])}"
    is_marked = found.comes_after(_MARKING, within=4) or found.comes_before(_MARKING) or "." in found[1]
    is_pressure = found.comes_after(_PRESSURE, within=5) or found.comes_before(_PRESSURE)
    is_measured = (unit_named(found.following) is not None and found.following != "in") or found.following == "inch"
    is_part = is_measured or found.following == "of" or first <= second <= 10
    is_paired = not is_part and found.comes_after(_PAIRED, within=6)
    if found.comes_before(_UNLINKED) or ((is_paired or first + second == 100) and not is_pressure and not is_marked):
        return unlinked
    if is_pressure or (first >= 90 and first > second >= 50):
        return f"{in_pairs(found[1]) if found[1].isdecimal() else amount(found[1])} over {amount(found[2])}"
    if found.comes_after({"odds"}, within=3) or found.comes_before(_ODDS):
        return f"{amount(found[1])} to {amount(found[2])}"
    if first >= 100 > second and not in_equation(found):
        return f"{amount(found[1])} {'for' if found.comes_before({'overs'}, within=3) else 'over'} {amount(found[2])}"
    if found.following == "of" or found.comes_after({"on", "due"}) or is_calendar_name(found.previous):
        return None
    # In prose, no one writes twenty three sixteenths, or fourteen twenty thirds.
    is_worked = in_equation(found) or found.comes_after(_WORKING, within=4) or found.comes_before(_WORKING, within=2)
    is_odd = first > 12 and bool(found.last or found.following) and not is_worked and not is_measured
    if first > second:
        return unlinked if is_odd else None
    if found.comes_after(_PROGRESS):
        return f"{amount(found[1])} of {amount(found[2])}"
    is_share = first == second or found.comes_after(_GIVING, within=4) or (second == 10 and is_plural(found.following))
    is_out_of_ten = second in (5, 10, 20, 100) and is_share
    if is_out_of_ten or is_marked or (first > 10 and (second in (20, 100) or is_plural(found.following))):
        return f"{amount(found[1])} out of {amount(found[2])}"
    return unlinked if is_odd and second not in (12, 16, 32, 64) else None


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
