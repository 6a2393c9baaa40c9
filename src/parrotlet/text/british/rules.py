"""British ways of writing that the American rules would misread. They are settled before those rules run."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.names import unit_named
from parrotlet.text.english.rule import table, word_set
from parrotlet.text.languages import Given

_COUNTIES = table(
    """Beds Bedfordshire, Berks Berkshire, Bucks Buckinghamshire, Cambs Cambridgeshire
    Glos Gloucestershire, Hants Hampshire, Herts Hertfordshire, Lancs Lancashire, Leics Leicestershire
    Lincs Lincolnshire, Middx Middlesex, Northants Northamptonshire, Notts Nottinghamshire, Oxon Oxfordshire
    Staffs Staffordshire, Warks Warwickshire, Wilts Wiltshire, Worcs Worcestershire, Yorks Yorkshire"""
)
_AFTER_A_NAME = table("Gdns Gardens, Cl Close, Gro Grove, Pde Parade, Tce|Terr Terrace, Grn Green, plc|Plc PLC")
_BEFORE_A_NAME = table(
    "Det Detective, Insp Inspector, Ch Chief, Con Constable, Brig Brigadier, Sqn Squadron, Ldr Leader"
)
_RANKS = word_set("Det Insp Supt Sgt Con Ch")
_RATES = table("pw a week, pcm a month, pa|p.a a year, ph an hour, pp per person, pppn per person per night")
_ABBREVIATIONS = frozenset([*_COUNTIES, *_AFTER_A_NAME, *_BEFORE_A_NAME])

_CLOCK = r"(?:[01]?\d|2[0-3])\.[0-5]\d"
_BEFORE_A_TIME = word_set("at until till before after")
_ABOUT_TIME = word_set(
    """open opens opening closed closes hours train bus flight ferry service departs leaves arrives starts begins ends
    meeting lunch breakfast dinner tea today tomorrow tonight yesterday morning afternoon evening daily sharp gmt bst
    monday tuesday wednesday thursday friday saturday sunday weekdays home back bed there"""
)
_ABOUT_AMOUNTS = word_set(
    """price priced prices rate rates ratio index shares stood stands closed valued trading traded score scored mean
    average value set fixed estimated peaked measured ph version section figure table rose fell"""
)
_BEFORE_A_DATE = word_set("on due until till since dated from by before after starting born")
_VIEW = 60  # characters of context on each side

_CANDIDATE = re.compile(
    rf"(?<![\w.,:/£$€@#'’-])(?:(?P<times>{_CLOCK}(?:(?:\s*+[-–]\s*|\s++(?:to|and)\s+){_CLOCK})?)(?![\w%°]|[.,:/]\d)"
    r"|(?P<date>(?:1[3-9]|2\d|3[01])/(?:0?[1-9]|1[0-2]))(?![\w/%]|[.,]\d)"
    r"|(?P<district>[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]?)\s+(?P<unit>\d[ABD-HJLNP-UW-Z]{2})\b"
    r"|£[\d,.]++[km]?\s*+(?P<rate>pw|pcm|pppn|pa|p\.a\.|ph|pp)(?!\w)"
    rf"|(?P<short>{'|'.join(sorted(_ABBREVIATIONS))})\b(?![-'’@/]|\.\w))"
)
_HAS_DIGIT = re.compile(r"\d").search
_WORDS = re.compile("[A-Zp][a-z]++").findall


def with_british_readings(sentence: str, given: Sequence[Given]) -> Sequence[Given]:
    """The user's readings and ours, in order. Where they overlap, the user's stand."""
    if not _HAS_DIGIT(sentence) and _ABBREVIATIONS.isdisjoint(_WORDS(sentence)):
        return given
    ends = [each.span[1] for each in given]

    def is_free(start: int, end: int) -> bool:
        index = bisect_right(ends, start)
        return index == len(given) or end <= given[index].span[0]

    ours = [each for match in _CANDIDATE.finditer(sentence) for each in _readings(match) if is_free(*each.span)]
    return sorted([*given, *ours], key=lambda each: each.span) if ours else given


def _readings(match: re.Match[str]) -> Iterator[Given]:
    start, end = match.span()
    sides = match.string[max(0, start - _VIEW) : start], match.string[end : end + _VIEW]
    left, right = (re.sub(r"\s+", " ", side) for side in sides)
    before, after = re.findall(r"\w+", left.lower())[-5:] or [""], re.findall(r"\w+", right.lower())[:3]
    if match["times"]:
        if _is_time(match[0], before, after, right):
            yield Given((start, end), re.sub(r"\b0(?=[1-9]\.)", "", match[0]).replace(".", ":"))
    elif match["date"]:
        if (before[-1] in _BEFORE_A_DATE or "/0" in match[0]) and match[0] != "24/7" and after[:1] != ["of"]:
            yield Given((start, end), kind="date", format="dm")
    elif match["unit"]:
        if not match["district"][-2:].isdecimal():  # B33 is "B thirty-three"
            yield Given(match.span("district"), kind="characters")
        yield Given(match.span("unit"), kind="characters")
    elif match["rate"]:
        yield Given(match.span("rate"), _RATES[match["rate"].removesuffix(".")])
    elif name := _abbreviated(match[0], left, right):
        yield Given((start, end + right.startswith(".")), name)


def _is_time(times: str, before: list[str], after: list[str], right: str) -> bool:
    """7.45 is a decimal unless its neighbours speak of the hour."""
    if re.match(r"(?: ?[-–] ?| to )?[\d.:]* ?[ap]\.?m\b", right, re.IGNORECASE):
        return False  # the American rules read these
    following = after[0] if right.startswith(" ") and after else ""
    is_about_time = not _ABOUT_TIME.isdisjoint([*before, *after])
    if following not in _ABOUT_TIME and (counts_things(right) or (following != "in" and unit_named(following))):
        return False
    if re.match(r"0\d", times) or following in ("gmt", "bst"):
        return True
    if times[0] == "0" or not _ABOUT_AMOUNTS.isdisjoint(before):
        return False
    is_round = all(minutes[-1] in "05" for minutes in re.findall(r"\.\d\d", times))
    if before[-1] in _BEFORE_A_TIME or (len(times) > 5 and before[-1] in ("from", "between")):
        return is_round or is_about_time
    return is_about_time and (before[-1] in ("the", "by", "from", "around", "about") or len(times) > 5)


def _abbreviated(short: str, left: str, right: str) -> str | None:
    follows_name = re.search(r"[A-Z][\w'’]*(,?)\s+$", left)
    if short in _COUNTIES:  # as in an address, since "Beds" and "Bucks" are also words
        ends_address = re.match(r"\.?\s*(?:$|[,;)]|[A-Z]{1,2}\d)", right)
        return _COUNTIES[short] if follows_name and follows_name[1] and ends_address else None
    if short in _AFTER_A_NAME:
        is_named = follows_name and not follows_name[1] and not re.match(r"\.?\s*\d", right)
        return _AFTER_A_NAME[short] if is_named or short.lower() == "plc" else None
    name = re.match(r"\.?\s+([A-Z][a-z'’]\w*)", right)
    is_ambiguous = short in ("Ch", "Con") and not (name and name[1] in _RANKS) and not re.search(r"Det\.?\s+$", left)
    return _BEFORE_A_NAME[short] if name and not is_ambiguous else None
