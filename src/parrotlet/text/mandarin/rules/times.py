"""Times of day and lengths of time written with colons."""

from parrotlet.text.mandarin.rules.arithmetic import is_ratio
from parrotlet.text.mandarin.rules.numerals import cardinal, number
from parrotlet.text.mandarin.rules.pieces import Kind, Match, Piece, Rule, before, follows, mentions, precedes

TIME = r"(?P<h>\d\d?):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?(?![\d:])(?: ?(?P<half>[AaPp])(?:\.[Mm]\.?|[Mm])(?![A-Za-z]))?"
_PARTS_OF_DAY = "上午 下午 早上 晚上 中午 凌晨 傍晚 清晨 夜里 今晚 明晚 昨晚 早 晚"
_DURATION_CUES = "用时 耗时 时长 成绩 配速 片长 纪录 倒计时"


def clock(match: Match) -> str:
    """A match of `TIME` as a time of day."""
    hour, minute, second = int(match["h"]), int(match["m"]), int(match["s"] or 0)
    parts = [("两" if hour == 2 else cardinal(hour)) + "点"]
    if minute or second:
        parts.append(_sixtieths(minute) + "分")
    if second:
        parts.append(_sixtieths(second) + "秒")
    if match["half"] and hour <= 12 and not follows(match, _PARTS_OF_DAY):
        parts.insert(0, _part_of_day(hour % 12 + 12 * (match["half"] in "Pp")))
    return " ".join(parts)


def _sixtieths(value: int) -> str:
    return "零" * (0 < value < 10) + cardinal(value)


def _part_of_day(hour: int) -> str:
    return "凌晨" if hour < 5 else "上午" if hour < 12 else "中午" if hour == 12 else "下午" if hour < 19 else "晚上"


def _duration(match: Match) -> str:
    values = [value for value in match.group("h", "m", "s") if value]
    names = ("小时", "分", "秒")[-len(values) :]
    parts = [number(value, counting=True) + name for value, name in zip(values, names, strict=True) if int(value)]
    return " ".join(parts) or "零秒"


def _time(match: Match) -> str | list[Piece] | None:
    sure = match["s"] or match["half"] or match["h"].startswith("0") or follows(match, _PARTS_OF_DAY)
    if not sure and not match["m"].startswith("0") and is_ratio(match):
        return None
    if mentions(before(match, 6), _DURATION_CUES) or (match["s"] and int(match["h"]) > 24):
        return _duration(match)
    if int(match["h"]) > 24:
        return None
    spoken = clock(match)
    if (
        spoken.endswith("分") and precedes(match, "点") and not precedes(match, "点名 点击 点火 点燃 点餐 点开")
    ):  # 17:30点
        return (
            [Piece(match.start(), match.end() + 1, Kind.EXPRESSION, spoken)] if match.end() < match.endpos else spoken
        )
    return (
        spoken[:-1] if precedes(match, spoken[-1]) and not precedes(match, "分别 分开 分发 点名 点击 秒杀") else spoken
    )


def _hour(match: Match) -> str:
    hour = int(match[1])
    return f"{_part_of_day(hour % 12 + 12 * (match[2] in 'Pp'))} {'两' if hour == 2 else cardinal(hour)}点"


def _pace(match: Match) -> str | None:
    """5'30", in running."""
    is_time = mentions(before(match, 8), _DURATION_CUES)
    return f"{number(match[1], counting=True)}分 {_sixtieths(int(match[2]))}秒" if is_time else None


RULES = (
    Rule(r"""(\d\d?)['′’]([0-5]\d)["″”]""", _pace, needs="'′’"),
    Rule(TIME, _time, needs=":"),
    Rule(r"(?<![A-Za-z])(1[0-2]|[1-9]) ?([AaPp])(?:\.[Mm]\.?|[Mm])(?![A-Za-z\d])", _hour, needs="Mm"),
)
