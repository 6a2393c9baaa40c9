"""Abbreviations, most of which are also words or stand for two things, and initials."""

from parrotlet.text.english.calendar import SHORT_MONTHS, SHORT_WEEKDAYS, is_calendar_name
from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS, is_name, is_plural, starts_sentence
from parrotlet.text.english.rule import CAPITALS, LETTERS, Found, Reading, Said, rule, spelled, table, word_set

# These are no words, so they need no stop.
_ALWAYS = table(
    """mr mister, mrs missus, messrs messieurs, mme madame, mlle mademoiselle, jr junior, esq esquire, vs versus
    etc et cetera, approx approximately, dept department, govt government, ltd limited, inc incorporated
    bros brothers, assn association, intl international, natl national, misc miscellaneous, attn attention
    appt appointment, bldg building, blvd boulevard, hwy highway, pkwy parkway, expy expressway, fwy freeway
    mgmt management, mgr manager, asst assistant, qty quantity, amt amount, acct account, avg average, viz namely
    incl including, excl excluding, tbsp tablespoon, tsp teaspoon, lbs pounds, hrs hours, mins minutes, yrs years
    pls|plz please, thx thanks, sgt sergeant, cpl corporal, pvt private, cmdr|cdr commander, supt superintendent
    msgr monsignor, capt captain, oz ounces, wks weeks, mph miles per hour"""
)
_WITH_STOP = table(
    """corp corporation, univ university, assoc associate, inst institute, esp especially, cf compare, ibid ibid
    tel telephone, abbr abbreviation, orig originally, cont|contd continued, ave avenue, sq square, lb pound, hr hour
    yr year, wk week, ft feet, doz dozen, pkg package, mfg manufacturing, eng english, anon anonymous, prev previous"""
)
_TITLES = table(
    """dr doctor, drs doctors, ms miz, mx mix, prof professor, st saint, sts saints, mt mount, ft fort, pt point
    rev reverend, fr father, sr sister, hon honorable, gen general, col colonel, maj major, lt|lieut lieutenant
    adm admiral, brig brigadier, gov governor, sen senator, sens senators, rep representative, reps representatives
    pres president, sec secretary, det detective, insp inspector, atty attorney, amb ambassador, wm william"""
)
_TITLES_WITHOUT_STOP = word_set("dr ms mx prof st mt ft lt rev fr")
_BEFORE_A_NUMBER = table(
    """no number, nos numbers, p|pg page, pp|pgs pages, vol volume, vols volumes, ch|chap chapter, fig figure
    figs figures, sec|sect section, art article, para paragraph, eq|eqn equation, ex exercise, op opus, pt part
    ext extension, apt apartment, ste suite, rm room, fl floor, rte|rt route, c|ca circa, b born, d died
    est established, ver|v version, rev revision, ref reference, ep episode, min minimum, max maximum, exp expires
    pop population, tab table, prop proposition"""
)
_BEFORE_A_NUMBER_WITHOUT_STOP = word_set("pg pp vol ch fig eq ext apt ste rm rte ver")
STREETS = table(
    """st street, dr drive, ave|av avenue, rd road, ln lane, ct court, pl place, sq square, ter terrace, cir circle
    cres crescent, trl trail, blvd boulevard, hwy highway, pkwy parkway, expy expressway"""
)
_AFTER_A_NAME = STREETS | table("sr senior, co company, corp corporation, mtn mountain")
_AFTER_AN_ORDINAL = STREETS | table("ed edition, fl floor, c|cent century")
COMPASS = table("N north, S south, E east, W west, NE northeast, NW northwest, SE southeast, SW southwest")
_DOTTED = table(
    """e.g for example, i.e that is, ph.d phd., b.sc bsc., m.sc msc., ed.d edd., ll.b llb., ll.m llm., d.phil d. phil
    o.k okay, w.r.t with respect to"""
)
_SLASHED = table("w/ with, w/o without, b/c because, c/o care of, n/a not applicable, y/o year old, s/he she or he")
_SAYING = word_set("said say says saying answer answered replied is was voted oh well but or")

CUE_WORDS = frozenset(
    [*_ALWAYS, *_TITLES_WITHOUT_STOP, *_BEFORE_A_NUMBER_WITHOUT_STOP, *_AFTER_A_NAME, *SHORT_MONTHS, *SHORT_WEEKDAYS]
)
"""Words that may be abbreviations even with no stop, and so must not be taken as plain."""
CUE_WORDS |= {*_WITH_STOP, *_TITLES, *_BEFORE_A_NUMBER, *_AFTER_AN_ORDINAL, "al"}


def _ending(found: Found, spoken: str) -> list[Said]:
    """The abbreviation, whose stop is a full stop too if a new sentence plainly follows."""
    ends_sentence = found[0].endswith(".") and starts_sentence(found.following) and found.following != "I"
    return [Said(*found.match.span(), spoken, pause="." * ends_sentence)]


@rule(r"(?:[A-Za-z][a-z]?\.){1,6}(?:Phil|Sc|[A-Za-z])\b(?:\.(?!\.\.))?", starts=LETTERS, needs=".")
def dotted(found: Found) -> Reading:
    """U.S.A., e.g., Ph.D., J.R.R."""
    key = found[0].lower().removesuffix(".")
    if key in ("e.g", "i.e"):
        return _DOTTED[key] + ","
    if key not in _DOTTED and any(len(letter) > 1 for letter in key.split(".")):
        return None
    return _ending(found, _DOTTED.get(key) or spelled(key))


@rule(r"(?<!/)[A-Za-z]/(?:[A-Za-z]{1,2}\b(?!/))?", starts="wWbcCnNys", needs="/")
def slashed(found: Found) -> Reading:
    return _SLASHED.get(found[0].lower())


@rule(r"([A-Za-z]{1,6})(?![^\W\d]|'(?!s\b)\w)(\.(?!\.\.))?", starts=LETTERS)
def shortened(found: Found) -> Reading:
    written, has_stop = found[1], bool(found[2])
    key = written.lower()
    if key not in CUE_WORDS or (found.right[:1].isdecimal() and not has_stop):
        return None
    if key in _ALWAYS:
        is_initialism = (
            written.isupper()
            and not has_stop
            and key not in ("vs", "etc", "inc", "ltd")
            and not is_name(found.following)
        )
        if is_initialism or found.right[:1] == "_":
            return None
        return _ALWAYS[key] if key in ("vs", "mr", "mrs") else _ending(found, _ALWAYS[key])
    if spoken := _before_number(found, key, has_stop) or _title(found, key, has_stop):
        return spoken
    spoken = _after_name(found, key, has_stop) or _in_date(found, key, has_stop)
    if not spoken and has_stop and not written.isupper():
        spoken = "al" if key == "al" and found.previous == "et" else _WITH_STOP.get(key)
    return _ending(found, spoken) if spoken else None


def _before_number(found: Found, key: str, has_stop: bool) -> str | None:
    number = found.right.lstrip(" #$").partition(" ")[0]
    if key == "v" and found[1] == "v" and found.previous[:1].isupper() and is_name(found.following):
        return "versus"
    is_numeral = len(key) > 2 and bool(number) and not number.rstrip(".,;:)").strip("IVX") and number != "I"
    if key not in _BEFORE_A_NUMBER or not (
        number[:1].isdecimal() or is_numeral or key in ("apt", "ste") and number[:1].isupper() and len(number) < 4
    ):
        return None
    if (
        not has_stop
        and key not in _BEFORE_A_NUMBER_WITHOUT_STOP
        and not (found[1] == "No" and found.last and not found.last.pause and not found.left.endswith('"'))
    ):
        return None
    if len(key) == 1 and (found[1].isupper() or key in "bcd" and not number[:3].isdecimal()):
        return None
    if found[1] == "no" and (found.comes_after(_SAYING) or any(map(is_plural, found.after(2)[1:]))):
        return None
    if (
        key in ("min", "max", "art", "tab", "pop", "fig", "ex")
        and found[1].islower()
        and found.comes_after(DETERMINERS | {"of", "to"})
    ):
        return None  # the last word of a sentence
    return "estimated" if key == "est" and not number[:4].isdecimal() else _BEFORE_A_NUMBER[key]


def _follows_name(found: Found) -> bool:
    previous = found.previous
    if previous[:1].isdecimal():
        return previous.endswith(("st", "nd", "rd", "th"))
    return is_name(previous) and (previous[-1].isalpha() or previous.endswith(".") and len(previous) < 4)


def _title(found: Found, key: str, has_stop: bool) -> str | None:
    written = found[1]
    name = found.following or found.right[:1]
    if (
        key not in _TITLES
        or not (has_stop or key in _TITLES_WITHOUT_STOP)
        or (written.isupper() and not (has_stop and name[:1].isupper()))
    ):
        return None
    if written.islower() and not (
        key in ("dr", "prof", "ms", "st", "mt") and has_stop and is_name(name) and not found.previous[-1:].isdecimal()
    ):
        return None
    if key in _AFTER_A_NAME and _follows_name(found):
        has_house_number = any(word[:1].isdecimal() for word in found.before(4))
        is_after_preposition = found.comes_after({"on", "down", "along"}, within=3) and key != "dr"
        if (
            key == "sr"
            or not is_name(name)
            or has_house_number
            and not found.previous.lower().endswith("day")
            or is_after_preposition
            or name in COMPASS
        ):
            return None
    if key in ("dr", "prof", "ms", "mt"):
        return _TITLES[key]
    return _TITLES[key] if is_name(name) or name in ("and", "&") else None


def _after_name(found: Found, key: str, has_stop: bool) -> str | None:
    written, previous = found[1], found.previous
    if previous[:1].isdecimal():
        return _AFTER_AN_ORDINAL.get(key) if _follows_name(found) and (has_stop or key in STREETS) else None
    if key not in _AFTER_A_NAME or found.right[:1] == "-" or not (written.istitle() or written.isupper() and has_stop):
        return None
    is_listed = key in ("co", "sr", "corp") and previous.endswith(("&", ",", "and"))
    return _AFTER_A_NAME[key] if _follows_name(found) or is_listed else None


def _in_date(found: Found, key: str, has_stop: bool) -> str | None:
    """Jan, Mar, Sat, Sun and Wed are names and words unless a date or a list of days is near."""
    name = SHORT_MONTHS.get(key) or SHORT_WEEKDAYS.get(key)
    if not name:
        return None
    after = found.right.lstrip(" ,-–/&").removeprefix("to ").removeprefix("and ").removeprefix("through ")
    before = found.left.rstrip(" ,-–/&").removesuffix(" to").removesuffix(" and").removesuffix(" through")
    neighbours = (
        after.replace("-", " ").replace("/", " ").partition(" ")[0],
        before.replace("-", " ").replace("/", " ").rpartition(" ")[2],
    )
    by_number = after.lstrip("'")[:1].isdecimal() or (key in SHORT_MONTHS and neighbours[1][:1].isdecimal())
    if found[1].islower():
        return name if by_number and key not in ("sat", "sun", "wed", "mar") else None
    is_word_too = key in ("jan", "mar", "sat", "sun", "wed", "mon", "aug", "sep") or found[1].isupper()
    is_cued = found.comes_after({"on", "next", "last", "every", "until", "by", "in", "since", "mid-"}) and (
        has_stop and key != "jan" or key in SHORT_WEEKDAYS and not is_name(found.following)
    )
    return name if not is_word_too or by_number or is_cued or any(map(is_calendar_name, neighbours)) else None


@rule(r"([NSEW]|[NS][EW])\b\.?(?![-'&/])", starts="NSEW")
def compass_point(found: Found) -> Reading:
    """Pennsylvania Ave NW, W. 34th St."""
    previous = found.previous.rstrip(".,").lower()
    after_street = previous in STREETS or previous in STREETS.values()
    before_street = found.following[:1].isdecimal() and found.following.endswith(("st", "nd", "rd", "th"))
    is_country = found[0] in ("N.", "S.") and found.following in ("Korea", "America", "Africa", "Carolina", "Dakota")
    return COMPASS[found[1]] if (after_street and len(found[1]) == 2) or before_street or is_country else None


@rule(r"([A-Z])\.(?= [A-ZÀ-Þ]| [a-z]{3})", starts=CAPITALS, needs=".")
def initial(found: Found) -> Reading:
    """J. K. Rowling and E. coli, with no pause."""
    is_pronoun = found[1] == "I" and found.previous.islower() and found.previous in FUNCTION_WORDS
    is_next_initial = len(found.following) == 1
    return None if is_pronoun or (starts_sentence(found.following) and not is_next_initial) else spelled(found[1])
