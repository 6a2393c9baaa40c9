"""Punctuation and symbols, which are a pause, a word or nothing according to what stands beside them."""

import unicodedata

from parrotlet.text.mandarin.dictionary import lookup
from parrotlet.text.mandarin.rule import Kind, Rule, Stretch, after, before, follows, is_latin, near, precedes, table
from parrotlet.text.mandarin.rules.arithmetic import in_equation
from parrotlet.text.mandarin.rules.numerals import cardinal
from parrotlet.text.mandarin.rules.units import CURRENCIES, UNITS
from parrotlet.text.normalisation import LETTERS, Match, compiled

NAMES = table(r"""
    点 . | 斜杠 / | 反斜杠 \ | 杠 - | 下划线 _ | 冒号 : | 问号 ? | 等于 = | 和 & | 井号 # | 百分号 % | 加 + | 波浪号 ~
    星号 * | 艾特 @ | 感叹号 ! | 逗号 ,
""")
"""What a mark is called when it is spelled out."""
_ALWAYS = table("""
    等于 = == | 不等于 ≠ != | 约等于 ≈ | 小于等于 ≤ <= ⩽ | 大于等于 ≥ >= ⩾ | 除以 ÷ | 正负 ± | 根号 √ | 无穷大 ∞ | 角 ∠
    因为 ∵ | 所以 ∴ | 属于 ∈ | 垂直于 ⊥ | 和 & | 与 && | 百分号 % | 千分号 ‰ | 度 ° | 加加 ++ | 第 №
    求和 ∑ | 积分 ∫ | 偏 ∂ | 并 ∪ | 交 ∩
    阿尔法 α | 贝塔 β | 伽马 γ | 德尔塔 δ Δ | 艾普西龙 ε | 伊塔 η | 西塔 θ | 卡帕 κ | 兰姆达 λ | 缪 μ | 派 π | 柔 ρ
    西格玛 σ Σ | 陶 τ | 斐 φ Φ | 欧米伽 ω Ω
""")
_PER_UNITS = """
    秒 分 时 小时 天 日 周 月 季 年 人 位 次 个 件 份 张 本 台 套 只 条 支 瓶 盒 袋 包 箱 杯 间 晚 户 辆 股 桶 斤 克
    千克 公斤 吨 升 毫升 米 公里 平 立方 亩 公顷 度 盎司
"""
_MARK_LEADS = "打 画 划 个 打上 画上 标 标上 点击 角的 红色的"  # 打×, 画个√
_RANGE_START = (
    r"(?:\d[年月日号点时分秒岁元块天周万亿个人米克斤度层楼倍次级名页章行条%℃kK]|\d(?:小时|分钟|世纪|公里|公斤|毫升)"
    r"|点半|[QH]\d|:\d\d ?(?:[ap]m)?|[-/.]\d\d?|(?:周|星期)[一二三四五六]) ?$"
)


def joins_range(match: Match) -> bool:
    """Whether a dash at the start of the match stands between two times or amounts, as in 3日-5日 and 周一~周五."""
    rest = match.string[match.start() : match.start() + 8].lstrip("-~—– ")
    opens = rest[:1].isdigit() or rest.startswith(
        ("周", "星期", "上午", "中午", "下午", "晚", "次日", "凌晨", "第", "今", "至今")
    )
    return opens and bool(compiled(_RANGE_START).search(before(match, 8)))


def _pause(match: Match, mark: str = "") -> list[Stretch]:
    return [Stretch(*match.span(), Kind.PAUSE, mark)]


def _neighbours(match: Match) -> tuple[str, str]:
    return before(match, 2).rstrip()[-1:], after(match, 2).lstrip()[:1]


def _is_operand(character: str) -> bool:
    return (character.isascii() and character.isalnum()) or character in tuple("()²³%π")


def _dash(match: Match) -> str | list[Stretch]:
    left, right = _neighbours(match)
    if match[0] in ("-", "–") and _is_operand(left) and _is_operand(right) and in_equation(match):
        return "减"
    if (
        match[0] == "-" and right.isdigit() and compiled(r"(?<![-A-Za-z\d_.])[ijkmnNx] ?$").search(before(match, 3))
    ):  # n-1
        return "减"
    if joins_range(match) or (match[0] == "~" and left.isalnum() and right.isdigit() and _is_operand(left)):
        return _pause(match) if precedes(match, "至今") else "到"
    if match[0] == "-" and before(match).isdigit() and after(match).isdigit():
        return "减" if "满" in before(match, 6) else "杠"
    if match[0] == "-" and precedes(match, "百分之"):
        return "负"
    if match[0] == "-" and compiled(r"(?<![A-Za-z])[A-D]$").search(before(match, 2)) and not right:  # a grade
        return "减"
    if "~" in match[0]:
        return "约" if right.isdigit() else _pause(match, ",")
    is_hyphen = match[0] == "-" and " " not in before(match) + after(match) and (left + right).isalnum()
    return _pause(match, "" if is_hyphen and (_is_operand(left) or _is_operand(right)) else "—")


def _slash(match: Match) -> str | list[Stretch]:
    left, right = _neighbours(match)
    is_rate = any(c.isdigit() for c in before(match, 6)) or follows(match, "元 米 公里 克 吨")
    if is_rate and precedes(match, _PER_UNITS):
        return "每"
    if _is_operand(left) and _is_operand(right) and in_equation(match):
        return "除以"
    return _pause(match, "" if is_latin(left) and is_latin(right) else ",")


def _per_unit(match: Match) -> str | None:
    """The /kg of 30元/kg."""
    is_rate = follows(match, "KB MB GB Kb Mb Gb") or (before(match) and not is_latin(before(match)))
    is_letter = match[1] in tuple("ACcFNV") and not any(map(str.isdigit, before(match, 6)))  # 汇编/C语言
    return f"每 {UNITS[match[1]]}" if is_rate and match[1] in UNITS and not is_letter else None


def _unit_after_figure(match: Match) -> str | None:
    """After a number that another rule has read: 130/85mmHg, 3×10^8m/s."""
    if match[1] not in UNITS or not compiled(r"(?:(?:\d/|10\^-?)\d+|10[⁻⁰¹²³⁴-⁹]+) ?$").search(before(match, 9)):
        return None
    if not match[2]:
        return UNITS[match[1]]
    return f"{UNITS[match[1]]} 每 {UNITS[match[2]]}" if match[2] in UNITS else None


def _plus(match: Match) -> str:
    _, right = _neighbours(match)
    is_open_ended = follows(match, "0 万 w W k K 亿") and not _is_operand(right) and not in_equation(match)
    return "多" if is_open_ended else "加"


def _times(match: Match) -> str | list[Stretch]:
    left, right = _neighbours(match)
    if match[0] == "*" and precedes(match, "键 号键"):
        return "星" if precedes(match, "号") else "星号"
    if match[0] == "×" and ("×" in (left, right) or follows(match, "第")):
        return "某"
    if left and (right.isdigit() or (_is_operand(left) and _is_operand(right))):
        return "乘"
    return _cross(match) if match[0] == "×" else _pause(match)


def _cross(match: Match) -> str:
    """Among words, × multiplies two of them, is the mark itself, or stands for what is left out: ×月×日, 张×."""
    left, right = _neighbours(match)
    if (follows(match, _MARK_LEADS) and not precedes(match, "年 月 日")) or (left + right) in (
        "“”",
        '""',
        "()",
        "「」",
    ):
        return "叉"
    first, second = lookup(before(match, 2)), lookup(after(match, 2))
    are_nouns = first and second and len(first.word + second.word) == 4 and first.tag not in tuple("vpcd")
    is_formula = near(match, "= 等于 ÷ + 公式 面积 体积", 12) or _is_operand(right)
    is_formula = is_formula or (_is_operand(left) and not precedes(match, "年 月 日"))
    is_product = are_nouns or is_formula or {left, right} <= set("长宽高深厚底行列")
    return "乘" if left and right and is_product else "某"


def _comparison(match: Match) -> str | list[Stretch]:
    left, right = _neighbours(match)
    compares = (
        right.isdigit()
        or right == "-"
        or (is_latin(left) and is_latin(right) and not is_latin(after(match, 3).strip()[1:2]))
    )
    return (
        ("小于" if match[0] == "<" else "大于") if compares and left else _pause(match, "," if match[0] == ">" else "")
    )


def _hash(match: Match) -> str | list[Stretch]:
    if precedes(match, "键 号") or follows(match, "按"):
        return "井" if precedes(match, "号") else "井号"
    return "号" if before(match).isdigit() else _pause(match)


def _named(match: Match) -> str | None:
    is_greek_word = any("GREEK" in unicodedata.name(c, "") for c in before(match) + after(match))
    if match[0] == "√" and not _is_operand(_neighbours(match)[1]):
        return "勾" if follows(match, _MARK_LEADS) or follows(match, '“ " 「') else None
    if is_greek_word:
        return None
    return _ALWAYS.get(match[0]) or UNITS.get(match[0]) or CURRENCIES.get(match[0])


def _other(match: Match) -> list[Stretch]:
    written, category = match[0], unicodedata.category(match[0])
    value = unicodedata.numeric(written, 0.5)
    if category in ("No", "Nl") and value.is_integer():
        stretch = Stretch(*match.span(), Kind.EXPRESSION, cardinal(int(value)))
        is_label = category == "No" and "SCRIPT" not in unicodedata.name(written, "") and not follows(match, "第")
        return [stretch, Stretch(match.end(), match.end(), Kind.PAUSE, ",")] if is_label else [stretch]
    if written in "′″" and before(match).isdigit():
        return [Stretch(*match.span(), Kind.EXPRESSION, "分" if written == "′" else "秒")]
    if written in ".:":
        return _pause(match, "" if written == "." and is_latin(after(match)) and is_latin(before(match)) else written)
    if category in ("Ps", "Pe") or written in "|│→←⇒•●○■□◆◇▲△▪▶►":
        return _pause(match, ",")
    if category[0] == "P" or written in "`^´¨™®":
        return _pause(match)
    return [Stretch(*match.span(), Kind.SKIPPED)]


UNIT_RULES = (Rule(r"([A-Za-z]{1,4}+)(?:/([a-z]{1,3}+))?(?![A-Za-z])", _unit_after_figure, LETTERS),)
RULES = (
    Rule(r"\.{3,}|·{3,}", lambda match: _pause(match, "…"), starts=".·"),
    Rule(
        r"[-=]{1,2}>|<-(?!\d)|={3,}|\*{2,}|>{2,}",
        lambda match: _pause(match, "" if "*" in match[0] else ","),
        starts="-=<>*",
    ),
    Rule(r"[-—–―─]+|~+", _dash, starts="-—–―─~"),
    Rule(r"/([A-Za-z㎍-㎥]{1,4}+[²³]?)(?![A-Za-z])", _per_unit, starts="/"),
    Rule("/", _slash, starts="/"),
    Rule(r"[*×]", _times, starts="*×"),
    Rule("#", _hash, starts="#"),
    Rule("@", lambda match: [Stretch(*match.span(), Kind.ENGLISH, "at")], starts="@"),
    Rule(r"(?<!\d)\$(?=[A-Za-z{(#@*?])", lambda match: [Stretch(*match.span(), Kind.ENGLISH, "dollar")], starts="$"),
    Rule(r"[<>=]=|\+\+|&&|[^<>+]", _named, starts=""),
    Rule(r"\+", _plus, starts="+"),
    Rule("[<>]", _comparison, starts="<>"),
    Rule("(?s).", _other, starts=""),
)
