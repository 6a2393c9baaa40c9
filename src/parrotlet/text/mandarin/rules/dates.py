"""Dates and years."""

from parrotlet.text.mandarin.rule import Kind, Rule, Stretch, after, before, follows, mentions, precedes
from parrotlet.text.mandarin.rules.measures import is_amount
from parrotlet.text.mandarin.rules.numerals import cardinal, digits
from parrotlet.text.mandarin.rules.units import CURRENCIES, UNITS
from parrotlet.text.normalisation import Match, compiled

_YEAR, _MONTH, _DAY = r"(?P<y>[12]\d{3})", r"(?P<m>1[0-2]|0?[1-9])", r"(?P<d>3[01]|[12]\d|0?[1-9])"
_JOINTS = "-/.·"
_END = r"(?!\d|\.\d|%)"
_YEAR_WORDS = "年 届 级 款 版 赛季 财年 学年"
_DURATION_LEADS = "距今 长达 已有 有 了 超过 历时 历经 持续 延续 近 上下 每 整整 足足 达 寿命 期限 产权 为期"
_DAY_LEADS = "日期 截止 截至 定于 定在 将于 已于 生日 时间"
_DAY_TAILS = "号 日 周 星期 (周 (星期 上午 下午 晚上 早上 凌晨 当天"


def date(year: str | None, month: str | None, day: str | None) -> str:
    parts = [year and digits(year) + "年", month and cardinal(int(month)) + "月", day and cardinal(int(day)) + "日"]
    return " ".join(filter(None, parts))


def _whole_date(match: Match) -> str:
    parts = match.groupdict()
    spoken = date(parts.get("y"), parts.get("m"), parts.get("d"))
    return spoken[:-1] if precedes(match, "日 号" if "d" in parts else "月") else spoken


def _short_date(match: Match) -> str | None:
    """24/3/5 is a date only where the sentence says so."""
    return _whole_date(match) if mentions(before(match, 6), _DAY_LEADS) else None


def _year_last(match: Match) -> str | None:
    return None if mentions(before(match, 4), "码 编号 房 住") else _whole_date(match)


def _year_and_month(match: Match) -> str | None:
    """2024-03 and 2024/3, but 2024.3 is a decimal."""
    if is_amount(match) or not 1900 <= int(match["y"]) < 2100 or ("." in match[0] and len(match["m"]) == 1):
        return None
    return _whole_date(match)


def _month_and_day(match: Match) -> str | None:
    """Mostly a fraction, a range or a decimal, so it needs a leading zero or a word about days."""
    padded = match["m"].startswith("0") and len(match["d"]) == 2
    if "-" in match[0] and (precedes(match, "号 日") or not padded):
        return None
    cued = precedes(match, _DAY_TAILS) or ("/" in match[0] and mentions(before(match, 5), _DAY_LEADS))
    if "." in match[0] and not padded:
        cued = precedes(match, "号 日") and not precedes(match, "日元")
    return _whole_date(match) if cued or (padded and not is_amount(match)) else None


def _years(match: Match) -> str | None:
    """2019-2020, and 2019/20赛季."""
    first, last = match["first"], match["last"]
    named = precedes(match, _YEAR_WORDS)
    if first.endswith("00") and last.endswith("00") and not 1900 <= int(first) <= 2000:
        return None
    if (named or (len(last) == 4 and not is_amount(match))) and int(first[-len(last) :] if len(last) == 4 else 0) < int(
        last
    ):
        return f"{digits(first)} 到 {digits(last)}"
    return None


def _is_year(match: Match) -> bool:
    value, length = int(match[0]), len(match[0])
    if not precedes(match, _YEAR_WORDS):
        is_measured = is_amount(match) or after(match, 3) in UNITS or after(match, 3) in CURRENCIES
        return length == 4 and 1900 < value < 2100 and value != 2000 and not is_measured
    dated = compiled(r"年(\d\d?|[正一二三四五六七八九十]+)月").match(after(match, 5))
    if dated or match[0].startswith("0") or follows(match, "公元 公元前 西元 西元前"):
        return length == 4 or not follows(match, "民国 昭和 平成 康熙 乾隆 光绪")
    if follows(match, _DURATION_LEADS) and not (length == 4 and 1800 < value < 2100 and value % 100):
        return False
    if length == 4:
        lasting = precedes(match, "年前 年后 年来 年历史 年的历史 年之久 年以上 年左右 年文明 年的时间 年时间")
        return value < 2200 and not (lasting and value % 100 == 0 and not follows(match, "在 到 于 自"))
    if not precedes(match, "年") or precedes(match, "年代 年前 年后 年来 年间 年的历史 年历史"):
        return length == 2 and precedes(match, "届 款") and 15 <= value <= 35 and follows(match, "是 级 的")
    if length == 3:
        return follows(match, "于 在 ( 从 到 至 自 前") or (not before(match) and value % 10 != 0)
    return precedes(match, "年出生 年生 年毕业 年的时候") or (value >= 60 and follows(match, "于 在 从 是 自 我 他 她"))


def _year(match: Match) -> str | None:
    return digits(match[0]) if _is_year(match) else None


def _padded(match: Match) -> str | None:
    """The zero of 08月 is not said."""
    return (
        cardinal(int(match[0]))
        if precedes(match, "月 日 点 时") or (follows(match, "月") and precedes(match, "号"))
        else None
    )


def _generation(match: Match) -> str | None:
    """90后, those born in the nineties."""
    return digits(match[0]) if int(match[0]) >= 50 or int(match[0]) <= 10 else None


def _period(match: Match) -> list[Stretch]:
    """2023Q4 and 24H1: a quarter or a half of a year. 2025E is an estimate for one."""
    stretches = [
        Stretch(*match.span(1), Kind.EXPRESSION, digits(match[1])),
        Stretch(*match.span(2), Kind.LETTERS, match[2]),
    ]
    return [*stretches, Stretch(*match.span(3), Kind.EXPRESSION, digits(match[3]))] if match[3] else stretches


def _era(match: Match) -> str:
    return f"{'公元前' if match[2][0] in 'Bb' else '公元'} {digits(match[1])}年"


RULES = (
    Rule(rf"{_YEAR}(?P<mark>[-/.·]){_MONTH}(?P=mark){_DAY}{_END}(?:T(?=\d\d:))?", _whole_date, needs=_JOINTS),
    Rule(rf"{_MONTH}(?P<mark>[-/.]){_DAY}(?P=mark){_YEAR}{_END}", _year_last, needs=_JOINTS),
    Rule(rf"{_DAY}(?P<mark>[-/.]){_MONTH}(?P=mark){_YEAR}{_END}", _year_last, needs=_JOINTS),
    Rule(rf"(?P<y>\d\d)(?P<mark>[-/.]){_MONTH}(?P=mark){_DAY}{_END}", _short_date, needs=_JOINTS),
    Rule(rf"(?P<first>[12]\d{{3}}) ?[-~—–/]{{1,2}} ?(?P<last>[12]\d{{3}}|\d\d){_END}", _years, needs="-~—–/"),
    Rule(rf"{_YEAR}[-/.]{_MONTH}{_END}", _year_and_month, needs=_JOINTS),
    Rule(rf"(?=\d\d){_MONTH}[-/]{_YEAR}{_END}", _year_and_month, needs=_JOINTS),
    Rule(rf"(?=0){_MONTH}\.{_YEAR}{_END}", _year_and_month, needs=_JOINTS),
    Rule(rf"{_MONTH}[-/.]{_DAY}{_END}(?![-/]\d)", _month_and_day, needs=_JOINTS),
    Rule(
        r"(?<![A-Za-z])((?:19|20)\d\d|[12]\d(?=[QH]\d))[-/ ]?((?i:Q(?=[1-4])|H(?=[12]))|FY|E(?!\d))(\d?)(?![A-Za-z\d])",
        _period,
        starts="12",
        needs="QqHhFE",
    ),
    Rule(r"(?:(?<=[1-4][QH])|(?<=FY))(?:20)?[12]\d(?!\d)", lambda match: digits(match[0]), starts="12"),
    Rule(r"0[1-9](?!\d)", _padded, starts="0"),
    Rule(r"\d[05](?=后)", _generation),
    Rule(r"(\d{3,4}) ?(?i:(bc|ad|b\.c\.|a\.d\.))(?![A-Za-z])", _era, needs="BbAa"),
)
YEAR_RULES = (Rule(rf"\d{{2,4}}{_END}(?!,\d{{3}}(?!\d)|[-~/:]\d| ?[a-z°℃]|[A-Z]{{1,2}}(?![A-Z]))", _year),)
"""A number by itself is a year only if it is no code."""
