"""Times of day, durations, and the other things that are written with colons: verses and ratios."""

import re

from parrotlet.text.english.grammar import counts_things
from parrotlet.text.english.names import unit_named
from parrotlet.text.english.numbers import amount, cardinal, counted, in_pairs, ordinal, pair
from parrotlet.text.english.rule import Found, Reading, rule, spelled, table, word_set
from parrotlet.text.english.rules.abbreviations import BOOKS
from parrotlet.text.normalisation import DIGITS

_NAMES = word_set("numbers joshua judges samuel kings chronicles job psalms ezekiel daniel micah mark luke john acts")
_NAMES |= {*BOOKS, *BOOKS.values(), *word_set("james peter quran surah verse")}


@rule(
    r"[123](?= (?:Sam|King|Chron|Cor|Thess|Tim|Peter|John)[a-z]*\.? \d+:\d)",
    starts="123",
    cue=r"\d [CJKPST]",
    kind="verses",
)
def numbered_book(found: Found) -> Reading:
    return ordinal(found[0])


@rule(r"(\d{1,3}):(\d{1,3})(?:[-–](\d{1,3}))?(?![\w:])", starts=DIGITS, needs=":", kind="verses")
def verse(found: Found) -> Reading:
    book = found.previous.lower()
    is_time = found.right_is(r" ?[AaPp]\.?[Mm]\b")
    if is_time or not found.previous.istitle() or not (book in _NAMES or book.removesuffix(".") in BOOKS):
        return None
    verses = pair(found[2]) if len(found[2]) == 2 else cardinal(found[2])
    return f"{cardinal(found[1])} {verses}" + (f" to {cardinal(found[3])}" if found[3] else "")


_ZONE = r"(?: ?(?P<zone>[ECMP][SD]?T|[ecmp][sd]t|UTC|GMT|[BIJ]ST|CES?T|AE[SD]T|Z)\b)?"
_RATIOS = word_set("ratio ratios scale odds aspect mix split dilution dilute diluted outnumbered margin proportion")
_DURATIONS = word_set("record pace lap finished ran runs lasts lasted took duration length runtime elapsed clocked")
_MOMENTS = word_set("at by until from to is it's")
_APPOINTMENTS = word_set(
    """leave leaves left depart departs departed arrive arrives arrived meet meeting start starts begin begins opens
    closes finishes woke wake alarm train bus flight breakfast lunch dinner appointment home back you"""
)
_DAYS = word_set("tomorrow tonight morning afternoon evening sharp o'clock")
_UNITS_OF_TIME = table("d day, h|hr|hrs hour, m|min|mins minute, s|sec|secs second")


def _duration(**parts: str) -> str:
    *first, last = [counted(number, unit) for unit, number in parts.items() if number.strip("0.")] or ["zero seconds"]
    return f"{' '.join(first)} and {last}" if first else last


def _hour_and_minutes(found: Found) -> str:
    hour, minutes = int(found["hour"]), found["minutes"]
    if minutes != "00":
        return f"{cardinal(hour)} {pair(minutes)}"
    if 1 <= hour <= 12:
        return cardinal(hour) + " o'clock" * (found.following not in ("o'clock", "noon", "midnight"))
    return "midnight" if hour % 24 == 0 else f"{cardinal(hour)} hundred"


def _clock(found: Found, half_of_day: str = "") -> str:
    minutes, seconds = found["minutes"], found["seconds"]
    if half_of_day:
        time = f"{cardinal(int(found['hour']) or 12)} {pair(minutes) if minutes.strip('0') else ''}".rstrip()
    else:
        time = _hour_and_minutes(found)
    if seconds.strip("0."):
        time += f" and {counted(seconds, 'second')}"
    if half_of_day:
        time += f" {half_of_day.lower()}m."
    return f"{time} {spelled(found['zone'].replace('Z', 'UTC'))}" if found["zone"] else time


@rule(
    r"(?P<hour>1[0-2]|0?\d)(?:[:.]?(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?)?"
    rf" ?(?P<half>[AaPp])(?:\. ?[Mm]\b\.?|[Mm]\b|(?<=:\d\d[ap])\b){_ZONE}",
    starts=DIGITS,
    cue=r"[\d:.]+ ?[AaPp](?:[.Mm]|\b)",
)
def twelve_hour(found: Found) -> Reading:
    is_radio_station = found[0][:3].isdecimal() and found[0].endswith(" AM")
    return None if is_radio_station else _clock(found, found["half"])


@rule(r"(?P<hour>[01]?\d|2[0-3])\.(?P<minutes>[0-5]\d)(?![\w%°]|[.,]\d)", starts=DIGITS, cue=r"\d\d?\.\d\d")
def with_point(found: Found) -> Reading:
    """The train leaves at 7.45. It is a decimal unless the sentence is plainly about the hour."""
    is_in_range = found.right_is(r"(?: ?[-–] ?| to )[\d.:]+ ?[ap]\.?m\b")
    is_cued = found.comes_after(_APPOINTMENTS, within=4) or found.comes_before(_DAYS, within=2)
    is_measured = counts_things(found.right) or (found.following != "in" and unit_named(found.following))
    is_time = is_in_range or (is_cued and found.comes_after({"at", "until", "till", "before"}) and not is_measured)
    return _hour_and_minutes(found) if is_time and found["hour"] != "0" else None


@rule(
    r"(?P<hour>\d\d?):(?P<minutes>[0-5]\d)"
    rf"(?::(?P<seconds>[0-5]\d(?:\.\d{{1,6}})?)|(?P<hundredths>\.\d{{1,3}}))?(?!\d|:\d){_ZONE}",
    starts=DIGITS,
    needs=":",
)
def twenty_four_hour(found: Found) -> Reading:
    first, second, third = found["hour"], found["minutes"], found["seconds"]
    if found.left_is("(?:GMT|UTC) ?[-+−]"):
        return cardinal(first) + f" {pair(second)}" * (second != "00")
    is_past_a_day = int(first) > 24
    if third:
        is_cued = found["zone"] or found.comes_after(_MOMENTS) or found.follows_rule("dates", "years")
        is_moment = is_cued and not is_past_a_day and not found.comes_after(_DURATIONS, within=3)
        return _clock(found) if is_moment else _duration(hour=first, minute=second, second=third)
    is_ratio = found.comes_before(_RATIOS) or (found.comes_after(_RATIOS, within=3) and not found.comes_after({"at"}))
    if (is_ratio and second[0] != "0") or (is_past_a_day and int(first) + int(second) == 100):
        return None
    if is_past_a_day or found["hundredths"] or (first == "0" and not found.comes_after(_MOMENTS)):
        return _duration(minute=first, second=second + found["hundredths"])
    return _clock(found)


@rule(r"\d{1,9}(?:\.\d{1,6})?(?::\d{1,9}(?:,\d{3})*(?:\.\d{1,6})?){1,4}(?!\w)", starts=DIGITS, needs=":")
def ratio(found: Found) -> Reading:
    return " to ".join(map(amount, found[0].split(":")))


@rule(r"(?:\d{1,3} ?(?:d|hrs?|h|mins?|m|secs?|s)(?![a-z]) ?){2,4}(?<! )(?!\w)", starts=DIGITS, cue=r"\d+[dhm]\w* ?\d")
def compact_duration(found: Found) -> Reading:
    """1h30m, 2h 15min."""
    parts = [(number, _UNITS_OF_TIME[unit]) for number, unit in re.findall(r"(\d+) ?([a-z]+)", found[0])]
    is_repeated = len({unit for _, unit in parts}) < len(parts)
    return None if is_repeated else " ".join(counted(*part) for part in parts)


@rule(r"([012]\d)([0-5]\d)(?= h(?:ou)?rs\b|(?<=[Aa]t 0...)\b)", starts="012", cue=r"\d{4} h|0")
def military(found: Found) -> Reading:
    """At 0800 hours."""
    if found[0][0] != "0":
        return in_pairs(found[0]) if found.comes_after({"at", "by", "until"}) else None
    return f"{pair(found[1])} {'hundred' if found[2] == '00' else pair(found[2])}"
