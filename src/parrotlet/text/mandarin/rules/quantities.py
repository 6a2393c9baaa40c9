"""Amounts and ranges of them, with their signs, currencies and units. Any number that is nothing else ends here."""

from typing import NamedTuple

from parrotlet.text.mandarin.characters import is_han
from parrotlet.text.mandarin.rule import Kind, Rule, Stretch, after, before, follows, is_latin, near, precedes
from parrotlet.text.mandarin.rules.arithmetic import in_equation
from parrotlet.text.mandarin.rules.measures import is_amount, is_counting, is_ordinal
from parrotlet.text.mandarin.rules.numerals import NUMBER, digits, number, value_of
from parrotlet.text.mandarin.rules.symbols import joins_range
from parrotlet.text.mandarin.rules.units import CURRENCIES, SHARES, TEMPERATURES, UNITS, unit_name
from parrotlet.text.normalisation import DIGITS, LETTERS, Match, compiled

_SIGNS = {"-": "负", "±": "正负"}
_BEFORE_A_MINUS = "是为到至达于得了有在从约温度算和与或比值率幅跌长数的上去以成低高小大如即取球"
_HEAD = rf"(?P<sign>[-±])?(?:(?P<currency>[A-Z]{{0,3}}[$¥€£₩₽₹฿]|[A-Z]{{3}}) ?)?(?P<number>{NUMBER})"
_SYMBOL = (
    r"[%‰‱℃℉€£$¥㎍-㎥]|° ?[CcF](?![A-Za-z])|°|(?:kW·h|N·m|[A-Za-zμΩ]{1,5}+)(?:[²³]|(?<=m)[23](?![\d.]))?(?![A-Za-z])"
)
_TAIL = rf"(?P<scale>万亿|[十百千]?[万亿]|[百千](?![克米瓦卡帕]))? ?(?P<unit>{_SYMBOL})?"
_PER = rf"/(?:(?P<count>\d{{1,4}})?(?P<unit>{_SYMBOL})|(?=小时|[秒分时天]))"
_DEGREES = r"(?:[到至]-?\d+)?(?:度|摄氏度|℃|°C)"
_GROUPS = r"(?<![\d.])(?<!\d，)[1-9]\d{0,2}(?:，\d{3}){1,5}(?!\d|，\d{1,2}(?!\d))"
_CONNECTOR = r" ?(?:~|-{1,2}|[—–]{1,2}) ?"


class _Amount(NamedTuple):
    head: Match
    end: int
    scale: str = ""
    symbol: str = ""
    unit: str = ""


def with_digit_groups(text: str) -> str:
    """The text with a plain comma for each Chinese one that groups digits, as in 3，500元."""
    return compiled(_GROUPS).sub(_grouped, text)


def _grouped(match: Match) -> str:
    """It may also be a list, or a clause that ends with a number before one that starts with another."""
    first, *rest = match[0].split("，")
    is_label = (
        is_ordinal(match)
        or compiled(r"\d[比:]").fullmatch(before(match, 2))
        or is_latin(before(match, 2).rstrip()[-1:])
    )
    is_list = len(first) == 3 and (len(rest) > 1 or not is_amount(match))
    is_whole = any(group[0] == "0" for group in rest) or not (is_label or is_list)
    return match[0].replace("，", ",") if is_whole else match[0]


def _amount(head: Match) -> _Amount | None:
    """The number of a match of `_HEAD`, with as much after it as belongs to it."""
    if head["currency"] and head["currency"] not in CURRENCIES:
        return None
    tail = compiled(_TAIL).match(head.string, head.end(), head.endpos)
    assert tail
    scale, symbol = tail["scale"] or "", (tail["unit"] or "").replace(" ", "")
    if head["currency"]:
        if symbol in ("k", "K", "w", "W") and not scale:
            return _Amount(head, tail.end(), "千" if symbol in "kK" else "万", "", CURRENCIES[head["currency"]])
        return _Amount(head, head.end() + len(scale), scale, "", CURRENCIES[head["currency"]])
    unit = SHARES.get(symbol) or (symbol and unit_name(symbol, _through(head, tail.end())))
    if not unit:
        return _Amount(head, head.end())
    per = compiled(_PER).match(head.string, tail.end(), head.endpos)
    if per and per["unit"] in UNITS and symbol not in SHARES:
        count = number(per["count"]) if per["count"] else ""
        return _Amount(head, per.end(), scale, symbol, f"{unit} 每 {count}{UNITS[per['unit']]}")
    return _Amount(head, tail.end(), scale, symbol, unit)


def _through(head: Match, end: int) -> Match:
    """A match that runs on from the number to `end`, for looking at what lies on both sides."""
    match = compiled("(?s).*").match(head.string, head.start(), end)
    assert match
    return match


def _spoken(amount: _Amount, whole: Match, last: _Amount) -> str:
    """One amount without its unit. `whole` and `last` are the range that it is part of, and that range's end."""
    written = amount.head["number"]
    if "." in written and (last.head["currency"] or precedes(whole, "元 块 美元")):
        written = written.rstrip("0").rstrip(".")
    counting = last.symbol not in SHARES and last.unit != "摄氏度" if last.unit or last.scale else _counts(whole)
    liang = not is_ordinal(whole) and last.symbol not in SHARES
    spoken = number(written, counting=counting, liang=liang) + amount.scale
    sign = _SIGNS.get(amount.head["sign"], "")
    if sign == "负" and (last.symbol in TEMPERATURES or compiled(_DEGREES).match(after(whole, 8))):
        is_angle = last.symbol == "°" and not near(whole, "温 冷 寒")
        sign = "" if follows(whole, "零下") else "负" if is_angle else "零下"
    return f"{sign} {spoken}"


def _counts(whole: Match) -> bool:
    """Whether a number with no unit of its own tells how many, as the 2 of 2个, 2到3天 and 2GB does."""
    if follows(whole, "点 时") and precedes(whole, "分") and before(whole, 2)[0].isdigit():
        return False  # 3点2分
    if alternative := compiled(r"[到至或]\d{1,4}|(?<=2)、3").match(whole.string, whole.end()):
        return is_counting(_through(whole, alternative.end()))
    return is_counting(whole) or bool(compiled(r"(?i: ?[KMGT]B)|[GT](?![A-Za-z网信时])").match(after(whole, 3)))


def _with_name(amount: _Amount, spoken: str, whole: Match) -> str:
    if amount.symbol in SHARES:
        sign, _, magnitude = spoken.partition(" ")
        return f"{sign} {amount.unit} {magnitude}"
    if amount.head["currency"] and precedes(whole, f"{amount.unit} 元 块"):
        return spoken  # ¥58元
    return f"{spoken} {amount.unit}"


def _is_minus(head: Match) -> bool:
    """Whether the hyphen before a number is its sign, unlike those of 歼-20, 3日-5日 and 5 -3=2."""
    lead = before(head)
    if (lead.isascii() and lead.isalnum()) or lead in tuple(")%℃°") or joins_range(head):
        return False
    if lead == " ":
        return not (in_equation(head) and before(head, 2)[0].isalnum())
    is_measured = "." in head["number"] or precedes(head, "% ‰ ℃ ℉ ° / d 度 元 万 亿 分 米 个 点 摄氏")
    is_measured = is_measured or bool(compiled(r"[~到至]-?\d+(?:[℃°度%]|摄氏)").match(after(head, 8)))
    return not is_han(lead) or is_measured or lead in _BEFORE_A_MINUS


def _quantity(head: Match) -> list[Stretch] | None:
    if head["sign"] == "-" and not _is_minus(head):
        return None
    if head["sign"] and compiled(r"/\d").match(head.string, head.end()):
        return [Stretch(*head.span("sign"), Kind.EXPRESSION, _SIGNS[head["sign"]])]  # the fraction has its own rule
    if not (first := _amount(head)):
        return None
    last = _range_end(first) or first
    whole = _through(head, last.end)
    start = _spoken(first, whole, last)
    if last is first:
        spoken = _with_name(first, start, whole)
    elif last.symbol in SHARES and not first.unit:
        spoken = f"{_with_name(last, start, whole)} 到 {_with_name(last, _spoken(last, whole, last), whole)}"
    else:
        if first.unit and (not last.unit or (last.symbol == first.symbol != "" and "每" not in last.unit)):
            last = last._replace(unit=first.unit, symbol=first.symbol)
        if first.unit and (first.unit != last.unit or first.symbol in SHARES or first.symbol in TEMPERATURES):
            start = _with_name(first, start, whole)
        spoken = f"{start} 到 {_with_name(last, _spoken(last, whole, last), whole)}"
    return [Stretch(head.start(), last.end, Kind.EXPRESSION, spoken)]


def _range_end(first: _Amount) -> _Amount | None:
    text, limit = first.head.string, first.head.endpos
    connector = compiled(_CONNECTOR).match(text, first.end, limit)
    head = connector and compiled(_HEAD).match(text, connector.end(), limit)
    if not connector or not head or ("~" not in connector[0] and in_equation(connector)) or precedes(head, ": /"):
        return None
    last = _amount(head)
    is_bare = last and "~" not in connector[0] and not last.unit and not last.scale and not is_counting(head)
    falls = not first.head["sign"] and value_of(head["number"]) < value_of(first.head["number"])
    return None if is_bare and falls else last  # 满200-30


def _bare_decimal(match: Match) -> str | None:
    lead = before(match)
    is_full_stop = (lead.isalnum() or lead == ".") and (lead.isascii() or precedes(match, "年 月 日 号"))
    return None if is_full_stop else f"零点 {digits(match[0])}"


RULES = (
    Rule(_HEAD, _quantity, DIGITS + LETTERS + "-±$¥€£₩₽₹฿", needs=DIGITS),
    Rule(r"\.\d{1,8}(?![\d.])", _bare_decimal, starts="."),
    Rule(r"\d+", lambda match: digits(match[0])),
)
