"""Times of day, durations, and the other things that are written with colons: ratios and verses."""

import re

from parrotlet.text.english.numbers import amount, cardinal, in_pairs, pair
from parrotlet.text.english.rule import DIGITS, Found, Reading, rule, spelled, table, word_set

_HALF_OF_DAY = r"(?P<half>[AaPp])(?:\. ?[Mm]\b\.?|[Mm]\b)"
_ZONE = r"(?: ?(?P<zone>[ECMP][SD]?T|[ecmp][sd]t|UTC|GMT|[BIJ]ST|CES?T|AE[SD]T|Z)\b)?"
_RATIOS = word_set("ratio ratios scale odds aspect mix split dilution dilute diluted outnumbered margin proportion")
_DURATIONS = word_set("time record pace lap finished ran runs lasts lasted took duration length runtime long clocked")
_SCRIPTURE = word_set(
    """genesis exodus leviticus numbers deuteronomy joshua judges samuel kings chronicles job psalm psalms proverbs
    ecclesiastes isaiah jeremiah ezekiel daniel micah matthew mark luke john acts romans corinthians galatians
    ephesians philippians colossians thessalonians timothy hebrews james peter revelation quran surah verse"""
)
_UNITS_OF_TIME = table("d day, h|hr|hrs hour, m|min|mins minute, s|sec|secs second")


def _counted(number: str, unit: str) -> str:
    return f"{amount(number)} {unit}{'s' * (number.lstrip('0') != '1')}"


def _duration(*parts: tuple[str, str]) -> str:
    *first, last = [_counted(number, unit) for number, unit in parts if number.strip("0.")] or ["zero seconds"]
    return f"{' '.join(first)} and {last}" if first else last


def _clock(found: Found, *, has_half: bool) -> str:
    hour, minutes, seconds = int(found["hour"]), found["minutes"], found["seconds"]
    if minutes.strip("0"):
        time = f"{cardinal(hour) if hour or not has_half else 'twelve'} {pair(minutes)}"
    elif has_half or 1 <= hour <= 12:
        time = cardinal(hour) + " o'clock" * (not has_half and not found.right.startswith(" o'clock"))
    else:
        time = "midnight" if hour % 24 == 0 else f"{cardinal(hour)} hundred"
    if seconds.strip("0."):
        time += f" and {_counted(seconds, 'second')}"
    return time + f" {found['half']}m.".lower() if has_half else time


def _with_zone(found: Found, time: str) -> str:
    return f"{time} {spelled(found['zone'].replace('Z', 'UTC'))}" if found["zone"] else time


@rule(
    rf"(?P<hour>1[0-2]|0?\d)(?:[:.]?(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?)? ?{_HALF_OF_DAY}{_ZONE}",
    starts=DIGITS,
)
def twelve_hour(found: Found) -> Reading:
    is_radio = len(found[0]) > 5 and found[0][:3].isdecimal() and found[0].endswith(" AM")
    return None if is_radio else _with_zone(found, _clock(found, has_half=True))


@rule(r"(\d{1,3}):(\d{1,3})(?:[-–](\d{1,3}))?(?![\w:])", starts=DIGITS, needs=":")
def verse(found: Found) -> Reading:
    if not found.previous.istitle() or found.previous.lower() not in _SCRIPTURE:
        return None
    verses = pair(found[2]) if len(found[2]) == 2 else cardinal(found[2])
    return f"{cardinal(found[1])} {verses}" + (f" to {cardinal(found[3])}" if found[3] else "")


@rule(
    rf"(?P<hour>\d\d?):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d{{1,6}})?)|(?P<part>\.\d{{1,3}}))?(?![\d]|:\d){_ZONE}",
    starts=DIGITS,
    needs=":",
)
def twenty_four_hour(found: Found) -> Reading:
    hour, minutes, seconds = found["hour"], found["minutes"], found["seconds"]
    if found["part"]:
        return _duration((hour, "minute"), (minutes + found["part"], "second"))
    is_moment = (
        found.comes_after({"at", "by", "until", "from", "to", "is"}) or found["zone"] or found.left[-2:-1].isdecimal()
    )
    is_duration = found.comes_after(_DURATIONS, within=4) and not found.comes_after({"at"})
    if seconds and (int(hour) > 24 or not is_moment or (is_duration and not found.comes_after({"is"}))):
        return _duration((hour, "hour"), (minutes, "minute"), (seconds, "second"))
    is_ratio = found.comes_before(_RATIOS) or (found.comes_after(_RATIOS, within=3) and minutes[0] != "0")
    if is_ratio or (int(hour) > 24 and int(hour) + int(minutes) == 100):
        return None
    if int(hour) > 24:
        return _duration((hour, "minute"), (minutes, "second"))
    return _with_zone(found, _clock(found, has_half=False))


@rule(r"\d{1,9}(?:\.\d{1,6})?(?::\d{1,9}(?:,\d{3})*(?:\.\d{1,6})?){1,4}(?!\w)", starts=DIGITS, needs=":")
def ratio(found: Found) -> Reading:
    return "fifty fifty" if found[0] == "50:50" else " to ".join(map(amount, found[0].split(":")))


@rule(r"(?:\d{1,3} ?(?:d|hrs?|h|mins?|m|secs?|s)(?![a-z]) ?){2,4}(?<! )(?!\w)", starts=DIGITS, needs="dhm")
def compact_duration(found: Found) -> Reading:
    """1h30m, 2h 15min."""
    parts = [(number, _UNITS_OF_TIME[unit]) for number, unit in re.findall(r"(\d+) ?([a-z]+)", found[0])]
    is_repeated = len({unit for _, unit in parts}) < len(parts)
    return None if is_repeated else " ".join(_counted(*part) for part in parts)


@rule(r"([01]\d|2[0-3])([0-5]\d)(?= (?:hours|hrs)\b)", starts="012")
def military(found: Found) -> Reading:
    """At 0800 hours."""
    if found[0][0] != "0":
        return in_pairs(found[0]) if found.comes_after({"at", "by", "until"}) else None
    return f"{pair(found[1])} {'hundred' if found[2] == '00' else pair(found[2])}"
