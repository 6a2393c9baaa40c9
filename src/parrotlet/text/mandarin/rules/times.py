"""Times of day and lengths of time."""

from parrotlet.text.mandarin.rule import Kind, Rule, Stretch, around, before, follows, is_latin, mentions, precedes
from parrotlet.text.mandarin.rules.arithmetic import is_ratio
from parrotlet.text.mandarin.rules.measures import is_counting
from parrotlet.text.mandarin.rules.numerals import cardinal, number
from parrotlet.text.normalisation import Match, compiled

_HALF = r" ?(?P<half>[AaPp])(?:\.[Mm]\.?|[Mm])(?![A-Za-z])"
TIME = rf"(?P<h>\d\d?):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?(?![\d:])(?:{_HALF})?"
_NO_COLON = r"(?:(?:[01]?\d|2[0-4])\.|[01]\d|2[0-4])[0-5]\d"
_PARTS_OF_DAY = "上午 下午 早上 晚上 中午 凌晨 傍晚 清晨 早晨 夜里 夜间 晚间 深夜 半夜 午夜 午后 早 晚"
_TIMETABLE_CUES = """
    营业 开放 办公 上班 下班 值班 工作时 服务时 运营时 门诊 开门 关门 开馆 闭馆 时段 周一 周五 周六 周日 周末 起飞 发车
    首班 末班 供应 早餐 午餐 晚餐 午休 上课 开会 开饭
"""
_TIME_CUES = "时间 每天 每日 工作日 开始 结束 出发 到达 集合 会议"  # these stand beside amounts too
_MAGNITUDES = "万 亿 元 块 米 克 斤 吨 度 倍 秒 升 个 岁 公里 公斤 厘米 毫 平方 英 美元 港 小时 分钟"  # after a decimal
_DURATION_CUES = "用时 耗时 时长 成绩 配速 片长 纪录 倒计时"


def clock(match: Match) -> str:
    """A match of `TIME` as a time of day."""
    return _clock(match, int(match["h"]), int(match["m"]), int(match["s"] or 0))


def _clock(match: Match, hour: int, minute: int = 0, second: int = 0) -> str:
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


def duration(values: list[str], *, from_hours: bool = False) -> str:
    """Two values are minutes and seconds, unless `from_hours`."""
    names = ("小时", "分", "秒") if len(values) == 3 else ("小时", "分钟") if from_hours else ("分", "秒")
    parts = [number(value, counting=True) + name for value, name in zip(values, names, strict=True) if int(value)]
    return " ".join(parts) or "零秒"


def _time(match: Match) -> str | list[Stretch] | None:
    sure = match["s"] or match["half"] or match["h"].startswith("0") or follows(match, _PARTS_OF_DAY)
    if not sure and not match["m"].startswith("0") and is_ratio(match):
        return None
    if mentions(before(match, 6), _DURATION_CUES) or (match["s"] and int(match["h"]) > 24):
        return duration([value for value in match.group("h", "m", "s") if value])
    if int(match["h"]) > 24:
        return None
    return _without_repeat(match, clock(match))


def _without_repeat(match: Match, spoken: str) -> str | list[Stretch]:
    """The 点 or 分 that is written after 17:00 or 17:30 is said once."""
    if precedes(match, "分别 分开 分发 分享 点名 点击 点火 点燃 点餐 秒杀"):
        return spoken
    if spoken.endswith("分") and precedes(match, "点") and match.end() < match.endpos:
        return [Stretch(match.start(), match.end() + 1, Kind.EXPRESSION, spoken)]
    return spoken[:-1] if precedes(match, spoken[-1]) else spoken


def _time_without_colon(match: Match) -> str | list[Stretch] | None:
    """2.30 and 0830-1700, which are decimals, codes or years unless something shows them to be times."""
    times = [divmod(int(part.replace(".", "")), 100) for part in match.group("first", "last") if part]
    if precedes(match, _MAGNITUDES) or not (match["half"] or _is_clock(match, times)):
        return None
    joint = " 至 " if "至" in match[0] else " 到 "
    return _without_repeat(match, joint.join(_clock(match, *time) for time in times))


def _is_clock(match: Match, times: list[tuple[int, int]]) -> bool:
    is_range, is_round = len(times) > 1, all(minute % 30 == 0 for _, minute in times)
    is_padded = bool(compiled(r"(?<![\d.])0\d").search(match[0]))
    if "." not in match[0] and not is_padded:
        may_be_years = not is_round and all(hour in (19, 20) for hour, _ in times)
        if may_be_years or is_counting(match) or (not is_range and follows(match, "每晚 一晚 最晚 最早")):
            return False
    if follows(match, _PARTS_OF_DAY):
        return True
    is_code = mentions(before(match, 2), "码 号") or is_latin(before(match, 2).strip()[-1:])
    if is_code or match[0].startswith("0.") or any(minute % 5 for _, minute in times):
        return False
    context = around(match, 16)
    if mentions(context, _TIMETABLE_CUES):
        return is_padded or is_range or (is_round and "时间" in before(match, 3))
    return (is_range or mentions(context, _TIME_CUES)) if is_padded else is_range and is_round and "时间" in context


def _pace(match: Match) -> str | None:
    """5'30", in running."""
    is_time = mentions(before(match, 8), _DURATION_CUES)
    return f"{number(match[1], counting=True)}分 {_sixtieths(int(match[2]))}秒" if is_time else None


RULES = (
    Rule(r"""(\d\d?)['′’]([0-5]\d)["″”]""", _pace, needs="'′’"),
    Rule(TIME, _time, needs=":"),
    Rule(rf"(?<![A-Za-z])(1[0-2]|[1-9]){_HALF}(?!\d)", lambda match: _clock(match, int(match[1])), needs="Mm"),
    Rule(
        rf"(?<![A-Za-z.-])(?P<first>{_NO_COLON})(?: ?(?:[-~—–]{{1,2}}|到|至) ?(?P<last>{_NO_COLON}))?"
        rf"(?:{_HALF}|(?![\d%°℃]|[-./:]\d| ?[A-Za-z]))",
        _time_without_colon,
    ),
)
