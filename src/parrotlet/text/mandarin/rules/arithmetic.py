"""Fractions, scores, ratios and powers."""

import unicodedata

from parrotlet.text.mandarin.rule import Kind, Rule, Stretch, after, before, follows, near, precedes
from parrotlet.text.mandarin.rules.numerals import NUMBER, cardinal, digits, number, value_of
from parrotlet.text.normalisation import DIGITS, Match, compiled

_RATIO_CUES = """
    比分 比例 比值 比率 之比 配比 比为 比是 大胜 小胜 险胜 完胜 战胜 获胜 取胜 胜出 力克 击败 打败 不敌 负于 惜败 惨败
    告负 落败 战平 打平 逼平 扳平 追平 战成 打成 领先 落后 逆转 横扫 淘汰 绝杀 爆冷 输给 输了 赢了 赢下 拿下 比数 一局
    二局 三局 首局 半场 一盘 二盘 首盘 稀释 勾兑
"""
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def is_ratio(match: Match) -> bool:
    return near(match, _RATIO_CUES) or (follows(match, "以 打到 追到 追至 战至") and not follows(match, "可以 所以"))


def in_equation(match: Match) -> bool:
    """Whether the match is part of a formula, where a hyphen is a minus."""
    left, right = before(match, 24)[::-1], after(match, 24)
    operators = compiled(r"[-\d.()/ a-z*+]*[=÷≈]|[-\d.()/ ]*[+×*] ?[\d()]")
    return bool(operators.match(left) or operators.match(right)) or precedes(match, "等于")


def _ratio(match: Match) -> str:
    return " 比 ".join(number(term.strip()) for term in match[0].split(":"))


def _score(match: Match) -> str | None:
    """3-1, which is a range unless it falls or the sentence is about a game."""
    first, second = int(match[1]), int(match[2])
    if precedes(match, "赛季 年度 学年 财年") and len(match[0]) == 5 and second == first + 1:
        return f"{digits(match[1])} 到 {digits(match[2])}"
    if in_equation(match) or follows(match, "满") or precedes(match, "个 天 年 次 倍 名 人 分钟 场 岁 号"):
        return None
    return f"{cardinal(first)} 比 {cardinal(second)}" if is_ratio(match) or first >= second else None


def _fraction(match: Match) -> str | list[Stretch]:
    top, bottom = match["top"], match["bottom"]
    if near(match, "血压 mmHg 高压 尺码 规格 型号") or not value_of(bottom):
        return [
            Stretch(*match.span("top"), Kind.EXPRESSION, number(top)),
            Stretch(match.end("top"), match.start("bottom"), Kind.PAUSE, ","),
            Stretch(*match.span("bottom"), Kind.EXPRESSION, number(bottom)),
        ]
    if "." in match[0] and near(match, "评分 得分 打分"):
        return f"{number(top)} 满分 {number(bottom)}"
    if ("." in match[0] and top != "1") or (value_of(top) >= value_of(bottom) and in_equation(match)):
        return f"{number(top)} 除以 {number(bottom)}"
    return f"{number(bottom)} 分之 {number(top)}"


def _mixed_number(match: Match) -> str | None:
    whole, top, bottom = map(number, match.groups())
    return f"{whole} 又 {bottom} 分之 {top}" if match[2] < match[3] else None


def _fraction_sign(match: Match) -> str:
    top, bottom = unicodedata.normalize("NFKC", match[2]).split("⁄")
    return f"{number(match[1]) + ' 又 ' if match[1] else ''}{number(bottom)} 分之 {number(top)}"


def _power(match: Match) -> str | None:
    base = before(match)
    if not (base.isascii() and base.isalnum()) and base not in tuple(")πθσλω"):
        return None
    exponent = int(unicodedata.normalize("NFKC", match[0]).lstrip("^").replace("−", "-"))
    name = {2: "平方", 3: "立方"}.get(exponent) or f"{'负' * (exponent < 0)}{cardinal(abs(exponent))} 次方"
    return f"的 {name}"


def _power_by_letter(match: Match) -> list[Stretch]:
    start, end = match.span()
    return [
        Stretch(start, end - 1, Kind.EXPRESSION, "的 负" if "-" in match[0] else "的"),
        Stretch(end - 1, end, Kind.LETTERS, match[0][-1]),
        Stretch(end - 1, end, Kind.EXPRESSION, "次方"),
    ]


RULES = (
    Rule(rf"{NUMBER}(?:(?::| : ){NUMBER}){{1,8}}", _ratio, needs=":"),
    Rule(r"(\d{1,3})[-–](\d{1,3})(?![\d.%A-Za-z°℃]|-\d)", _score, needs="-–"),
    Rule(r"(\d{1,2}) ([1-7])/([2-8])(?![\d/])", _mixed_number, needs="/"),
    Rule(r"(?<=[A-Za-z\d)])\^-?[a-z](?![A-Za-z])", _power_by_letter, starts="^"),
    Rule(rf"(?<![\d/])(?P<top>{NUMBER}) ?/ ?(?P<bottom>{NUMBER})(?!/\d)", _fraction, needs="/"),
    Rule(r"(?<=[\d米寸])[xX](?=\d)(?<!\b0x)|(?<=[\dmg] )[xX](?= \d)", lambda match: "乘", starts="xX"),
    Rule(rf"(\d{{1,8}})?([{_FRACTIONS}])", _fraction_sign, DIGITS + _FRACTIONS, needs=_FRACTIONS),
    Rule(rf"\^-?\d{{1,4}}|⁻?[{_SUPERSCRIPTS}]{{1,4}}", _power, starts="^⁻" + _SUPERSCRIPTS),
)
