"""Abbreviations, most of which are also words or stand for two things, and initials."""

import re

from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS, is_name, is_plural, starts_sentence
from parrotlet.text.english.names import COMPASS, SHORT_MONTHS, SHORT_WEEKDAYS, is_calendar_name
from parrotlet.text.english.rule import Found, Reading, rule, spelled, table, word_set
from parrotlet.text.figures import roman_value
from parrotlet.text.normalisation import CAPITALS, LETTERS

# These are no words, so they need no stop.
_ALWAYS = table(
    """mr mister, mrs missus, messrs messieurs, mme madame, mlle mademoiselle, jr junior, esq esquire, vs versus
    etc et cetera, approx approximately, dept department, govt government, ltd limited, inc incorporated
    bros brothers, assn association, intl international, natl national, misc miscellaneous, attn attention
    appt appointment, bldg building, blvd boulevard, hwy highway, pkwy parkway, expy expressway, fwy freeway
    mgmt management, mgr manager, asst assistant, qty quantity, amt amount, acct account, avg average, viz namely
    incl including, excl excluding, tbsp tablespoon, tsp teaspoon, lbs pounds, hrs hours, mins minutes, yrs years
    pls|plz please, thx thanks, sgt sergeant, cpl corporal, pvt private, cmdr|cdr commander, supt superintendent
    msgr monsignor, capt captain, oz ounces, wks weeks, mph miles per hour, mtg meeting
    ppl people, pkt packet, ctrl control, cmd command, esc escape, yoy yoy., qoq qoq., revd reverend
    genl general, sergt|serjt sergeant, corpl corporal, comdr commander, cllr councillor, mdme madame, mmes mesdames
    esqr esquire, junr junior, senr senior"""
)
_WITH_STOP = table(
    """corp corporation, univ university, assoc associate, inst institute, esp especially, cf compare, ibid ibid
    tel telephone, abbr abbreviation, orig originally, cont|contd continued, ave avenue, sq square, lb pound
    hr hour, yr year, wk week, ft feet, doz dozen, pkg package, mfg manufacturing, eng english, anon anonymous
    al al, prev previous, ea each, lg large, elev elevation, ff and following, illus illustrated
    trans|transl translated, repr reprinted, suppl supplement, abr abridged, eds editors, knt knight, op op, loc loc
    cit cit, seq seq"""
)
_TITLES = table(
    """dr doctor, drs doctors, ms miz, mx mix, prof professor, st saint, sts saints, mt mount, ft fort, pt point
    rev reverend, fr father, sr sister, hon honorable, gen general, col colonel, maj major, lt|lieut lieutenant
    adm admiral, brig brigadier, gov governor, sen senator, sens senators, rep representative, reps representatives
    pres president, sec secretary, det detective, insp inspector, atty attorney, amb ambassador, rt right
    ven venerable, abp archbishop, bp bishop, ald alderman, mons monsieur, sig signor, ens ensign"""
)
_GIVEN_NAMES = table(
    """wm William, geo George, chas Charles, thos Thomas, jas James, jno John, jos Joseph, benj Benjamin, saml Samuel
    robt Robert, richd Richard, edw|edwd Edward, danl Daniel, alexr Alexander, fredk Frederick, nathl Nathaniel
    eliz Elizabeth, margt Margaret, abm Abraham, hy Henry, andw Andrew, nich Nicholas, michl Michael, edmd Edmund
    matthw Matthew"""
)
TITLES = frozenset([*_TITLES.values(), "mister", "missus", "madame", "sergeant", "captain"]) - {"saint", "fort"}
"""As they are said. The next word is a name, even if it is "He" or "So"."""
_TITLES |= _GIVEN_NAMES
_TITLES_WITHOUT_STOP = word_set("dr ms mx prof st mt ft lt rev fr rt hon") | _GIVEN_NAMES.keys() - {"geo", "jos", "hy"}
_TITLES_WITHOUT_NAME = word_set("dr prof ms mt rev maj lt lieut gov sen pres atty")
_BEFORE_A_NUMBER = table(
    """no number, nos numbers, p|pg page, pp|pgs pages, vol volume, vols volumes, ch|chap chapter, fig figure
    chs chapters, eqs equations, refs references, eps episodes
    figs figures, sec|sect section, art article, para paragraph, eq|eqn equation, ex exercise, op opus, pt part
    ext extension, apt apartment, ste suite, rm room, fl floor, rte|rt route, ca circa, est estimated
    ver|v version, rev revision, ref reference, ep episode, min minimum, max maximum, exp expires
    pop population, tab table, prop proposition, bk book, bks books, chaps chapters, l line, ll lines, vv verses
    pl plate, col column, cols columns, fol folio, fols folios, sc scene, par paragraph, paras paragraphs, app appendix
    ser series, arts articles, secs sections, pts parts, n note, nn notes, lat latitude, long|lon longitude
    cl clause, sch schedule, reg regulation, alt altitude, aet aged"""
)
_BEFORE_A_YEAR = table(
    "fl flourished, c|ca circa, b born, d|ob died, r reigned, m married, est established, pub published"
)
_BEFORE_A_NUMBER_WITHOUT_STOP = word_set("pg pp vol ch fig eq ext apt ste rm rte ver")
STREETS = table(
    """st street, dr drive, ave|av avenue, rd road, ln lane, ct court, pl place, sq square, ter terrace, cir circle
    cres crescent, trl trail, blvd boulevard, hwy highway, pkwy parkway, expy expressway"""
)
STATES = table(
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
BOOKS = table(
    """gen genesis, exod exodus, lev leviticus, deut deuteronomy, ps psalm, prov proverbs, eccl ecclesiastes
    isa isaiah, jer jeremiah, matt matthew, rom romans, cor corinthians, gal galatians, eph ephesians
    phil philippians, col colossians, thess thessalonians, tim timothy, heb hebrews, rev revelation"""
)
_AFTER_A_NAME = STREETS | table("sr senior, bt baronet, co company, corp corporation, mtn mountain")
_AFTER_AN_ORDINAL = STREETS | table("ed edition, fl floor, c|cent century, cir circuit, min minute")
_DOTTED = table(
    """e.g for example, i.e that is, ph.d phd., b.sc bsc., m.sc msc., ed.d edd., ll.b llb., ll.m llm., d.phil d. phil
    q.v which see, s.v under the word, n.d no date, o.k okay, w.r.t with respect to, p.a per annum"""
)
_SLASHED = table("w/ with, w/o without, w/in within, b/c because, c/o care of, n/a not applicable, s/he she or he")
_SLASHED |= table("y/y year over year, q/q quarter over quarter")
_UNITS = table("kg kilogram, mg milligram, km kilometer, cm centimeter, ml milliliter")
_SAYING = word_set("said say says saying answer answered replied voted oh well but or")
_ALSO_NOUNS = word_set("min max art arts tab pop fig ex app par chap chaps")
_IN_LETTERS = table("inst instant, ult ultimo, prox proximo")  # this month, last month and next month
_ALSO_WORDS_OR_NAMES = word_set("jan mar aug sep mon wed sat sun")
_YEAR = r" ?(?:ca?\. ?)?(?:\d{3,4}|\d\d?(?:[-–]\d+)? ?[ABC]\.?[CDE]|A\.?D|\d+\w\w c|[A-Z][a-z]+\.? \d)"
_BEFORE_A_DAY = word_set("on next last every until by in since mid-")

CUE_WORDS = frozenset().union(
    _ALWAYS, _WITH_STOP, _TITLES, _BEFORE_A_NUMBER, _AFTER_A_NAME, _AFTER_AN_ORDINAL, SHORT_MONTHS, SHORT_WEEKDAYS
) - {"long"} | {*_UNITS, *BOOKS, *_BEFORE_A_YEAR, *_IN_LETTERS, "rs", "bart", "feat", "del", "eg", "ie"}
"""Words that look plain but may be abbreviations."""


@rule(r"(?:[A-Za-z][a-z]?\.){1,6}(?:Phil|Sc|[A-Za-z])\b(?:\.(?!\.\.))?", starts=LETTERS, needs=".", cue=r"\w\w?\.\w")
def dotted(found: Found) -> Reading:
    """U.S.A., e.g., Ph.D., J.R.R."""
    key = found[0].lower().removesuffix(".")
    if key in _DOTTED:
        return _DOTTED[key] + "," * (key in ("e.g", "i.e"))
    return spelled(key) if all(len(letter) == 1 for letter in key.split(".")) else None


@rule(r"(?<!/)[A-Za-z]/(?:[A-Za-z]{1,2}\b(?!/))?", starts="wWbcCnNsyYqQ", needs="/")
def slashed(found: Found) -> Reading:
    return _SLASHED.get(found[0].lower())


@rule(r"([A-Za-z]{1,6})(?![^\W\d]|'(?!s\b)\w)(\.(?!\.\.))?", starts=LETTERS)
def shortened(found: Found) -> Reading:
    written, has_stop = found[1], bool(found[2])
    key = written.lower()
    if key == "long" and has_stop and found.right_is(r" ?\d[\d.]* ?(?:°|deg|[EW]\b)"):
        return "longitude"
    if key not in CUE_WORDS or (found.right[:1].isdecimal() and not has_stop):
        return None
    if key in _ALWAYS:
        is_initialism = (written.isupper() and not has_stop and not is_name(found.following)) or written == "HRs"
        return None if is_initialism and key not in ("vs", "etc", "inc", "ltd") else _ALWAYS[key]
    if written in _UNITS:
        return _UNITS[key] + "s" * (not found.comes_after({"per", "a", "one", "each", "every"}))
    if key in _IN_LETTERS and (
        found.follows_rule("ordinals", "dates") or found.left_is(r"(?:\d|th|first|second|third) ")
    ):
        return _IN_LETTERS[key]
    if key in _BEFORE_A_YEAR and has_stop and (len(key) > 1 or written.islower()) and found.right_is(_YEAR):
        return _BEFORE_A_YEAR[key]
    if key in ("lat", "lon") and has_stop and found.left_is(r"(?:[°'\"] ?|\b[NSEW]\.? |th )"):
        return _BEFORE_A_NUMBER[key]
    if key in BOOKS and written.istitle() and found.right_is(r" \d+:\d"):
        return BOOKS[key]
    if key == "feat" and has_stop and found.left_is(r"^|\(|[A-Z]\w*,? ") and is_name(found.following):
        return "featuring"
    if written in ("eg", "ie") and not found.left.endswith(("-", ".", '"')):
        return _DOTTED[".".join(written)] + ","
    if key == "ed" and has_stop and (found.following == "by" or found.left.endswith("(")):
        return "edited" if found.following else "editor"
    if written == "Bart" and has_stop and found.left.endswith(", ") and "Sir " in found.left:
        return "baronet"
    if written == "MS" and has_stop and found.right_is(r" \d"):
        return "manuscript"
    if written == "Del" and found.left_is(r"\+ ?"):
        return "delete"
    for reader in (_before_number, _title, _after_name, _in_date):
        if spoken := reader(found, key, has_stop):
            return spoken
    return _WITH_STOP.get(key) if has_stop and not written.isupper() else None


def _before_number(found: Found, key: str, has_stop: bool) -> str | None:
    written = found[1]
    if written == "v" and found.previous[:1].isupper() and is_name(found.following):
        return "versus"
    if key not in _BEFORE_A_NUMBER:
        return None
    number = found.right.lstrip(" #$").partition(" ")[0].rstrip(".,;:)")
    first = re.split("[-–]", number)[0]
    is_numeral = (
        bool(roman_value(first.upper()))
        and first[0] in "ivxlIVXL"
        and (first != "I" or written.istitle() or not found.right_is(" I [a-z]"))
    )
    is_label = (is_numeral and has_stop and len(key) > 1 and (key != "no" or len(first) > 1)) or (
        key in ("apt", "ste", "app") and number.isupper() and len(number) < 4 and number != "I"
    )
    is_label = is_label or (is_numeral and len(first) > 1 and (len(key) > 2 or written == "p"))
    limits_a_noun = key in ("min", "max") and has_stop and found.following.islower()
    if not (number[:1].isdecimal() or is_label or limits_a_noun):
        return None
    if not has_stop:
        is_inner_no = written == "No" and found.left_is("[a-z] ")
        return _BEFORE_A_NUMBER[key] if key in _BEFORE_A_NUMBER_WITHOUT_STOP or is_inner_no else None
    is_letter = len(key) == 1 and (written.isupper() or found.left_is(r"\d ?"))
    is_refusal = written == "no" and (found.comes_after(_SAYING) or any(map(is_plural, found.after(2)[1:])))
    ends_a_sentence = written in _ALSO_NOUNS and found.comes_after(DETERMINERS | {"of", "to"}) and not limits_a_noun
    if is_letter or is_refusal or (ends_a_sentence and not (is_numeral and first.islower())):
        return None
    is_verse = (
        written == "v" and found.comes_after({"chap", "ch", "chapter", "psalm", "see"}, within=3) and "." not in number
    )
    return "verse" if is_verse else _BEFORE_A_NUMBER[key]


def _title(found: Found, key: str, has_stop: bool) -> str | None:
    written = found[1]
    if key not in _TITLES or not (has_stop or key in _TITLES_WITHOUT_STOP):
        return None
    name = found.following or found.right[:1]
    if not written.istitle():
        # "DR. LEE" and "dr. Lee", but not "MS", "5 ft. Then" or "the gen. Then".
        is_plain = key in _TITLES_WITHOUT_STOP and not found.previous[-1:].isdecimal()
        return _TITLES[key] if has_stop and is_name(name) and (is_plain or written.isupper()) else None
    if key in _AFTER_A_NAME and _follows_name(found) and (key == "sr" or _is_street(found, name)):
        return None
    is_before_name = is_name(name) or name in ("and", "&") or (name.istitle() and _TITLES[key] in TITLES)
    return _TITLES[key] if is_before_name or key in _TITLES_WITHOUT_NAME or (has_stop and key in _GIVEN_NAMES) else None


def _is_street(found: Found, name: str) -> bool:
    """Whether "St." or "Dr." belongs to the name before it, and not to the one after."""
    if found.previous.endswith("day") or (name.istitle() and found[1] == "Dr" and " " not in found.left.strip()):
        return False
    has_house_number = any(word[:1].isdecimal() for word in found.before(3))
    return not is_name(name) or name in COMPASS or has_house_number or found.left_is(r"\b(?:on|down|along) \w+ ")


def _follows_name(found: Found) -> bool:
    previous = found.previous
    if previous[:1].isdecimal():
        return previous.endswith(("st", "nd", "rd", "th"))
    return is_name(previous) and (previous[-1].isalpha() or (previous.endswith(".") and len(previous) < 4))


def _after_name(found: Found, key: str, has_stop: bool) -> str | None:
    written, previous = found[1], found.previous
    if previous[:1].isdecimal():
        return (
            _AFTER_AN_ORDINAL.get(key) if _follows_name(found) and (has_stop or key in STREETS or key == "fl") else None
        )
    has_house_number = key in STREETS and any(word.isdecimal() for word in found.before(3))
    is_written_as_name = written.istitle() or (has_stop and written.isupper()) or has_house_number
    if key not in _AFTER_A_NAME or not is_written_as_name or found.right.startswith("-"):
        return None
    is_listed = key in ("co", "sr", "corp") and previous.endswith(("&", ",", "and"))
    return _AFTER_A_NAME[key] if _follows_name(found) or is_listed else None


def _in_date(found: Found, key: str, has_stop: bool) -> str | None:
    """Jan, Mar, Sat, Sun and Wed are names and words unless a date or a list of days is near."""
    name = (SHORT_MONTHS.get(key) or SHORT_WEEKDAYS.get(key, "")).title()
    if not name:
        return None
    by_number = found.right_is(r",? ?'?\d") or (
        key in SHORT_MONTHS and found.left_is(r"\d(?:st|nd|rd|th)?(?: of)?[ -]")
    )
    if found[1].islower():
        return name if by_number and key not in ("sat", "sun", "wed", "mar") else None
    if by_number or (key not in _ALSO_WORDS_OR_NAMES and not found[1].isupper()):
        return name
    before, after = (re.split(r"[-–/&, ]+(?:(?:to|and|or|through|thru) )?", side) for side in (found.left, found.right))
    is_listed = any(map(is_calendar_name, before[-2:-1] + after[1:2]))
    is_day = key in SHORT_WEEKDAYS and not is_name(found.following)
    is_cued = found.comes_after(_BEFORE_A_DAY) and (
        is_day or (has_stop and (key != "jan" or found.following.islower()))
    )
    is_inner_day = is_day and has_stop and key != "sun" and found.previous.islower()
    return name if is_listed or is_cued or is_inner_day else None


@rule(r"([NSEW]?[NS][EW]|[NSEW])\b\.?(?![-'&/])", starts="NSEW", cue=r".[NS]?[EW]?\b")
def compass_point(found: Found) -> Reading:
    """Pennsylvania Ave NW, W. 34th St., I-95 N, 20 km SSW of here."""
    point, previous = found[1], found.previous.rstrip(".,").lower()
    after_street = len(point) == 2 and (previous in STREETS or previous in STREETS.values())
    is_in_name = found.right_is(r" (?:\d+(?:st|nd|rd|th)|Korea|America|Africa|Carolina|Dakota|[A-Z]\w+ (?:St|Ave))\b")
    is_position = found.left_is(r"(?i:\b(?:lat|long?)(?:\.|g?itude)) [\d.]+ ")
    is_bearing = (
        is_position or previous in ("wind", "winds") or (found.follows_rule("measures") and found.following == "of")
    )
    if not (after_street or is_in_name or is_bearing or found.left_is(r"\b(?:I|US|SR)-\d+ ")):
        return None
    return COMPASS.get(point) or f"{COMPASS[point[0]]} {COMPASS[point[1:]]}"


@rule(r"([A-Z])\.(?= [A-ZÀ-Þ]| [a-z]{3})", starts=CAPITALS, cue=r".\. ")
def initial(found: Found) -> Reading:
    """J. K. Rowling and E. coli, with no pause."""
    is_pronoun = found[1] == "I" and found.previous in FUNCTION_WORDS
    if found[1] in "IVX" and not found.last and starts_sentence(found.following):  # it numbers a heading
        return {"I": "one,", "V": "five,", "X": "ten,"}[found[1]]
    return None if is_pronoun else spelled(found[1])
