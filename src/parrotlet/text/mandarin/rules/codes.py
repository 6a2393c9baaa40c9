"""Numbers that name something and are said digit by digit: telephones, rooms, trains, models, versions."""

from parrotlet.text.mandarin.rule import Rule, after, before, follows, is_latin, listed, mentions, near, precedes
from parrotlet.text.mandarin.rules.arithmetic import in_equation
from parrotlet.text.mandarin.rules.measures import is_amount, is_counting
from parrotlet.text.mandarin.rules.numerals import cardinal, digits, number
from parrotlet.text.normalisation import Match, compiled

_CALL_CUES = "电话 拨 致电 热线 打给 呼叫 分机 客服 传真 报警 急救 火警 手机号 座机 Tel TEL tel"
_CODE_CUES = """
    号码 编号 编码 代码 单号 卡号 账号 帐号 证号 工号 学号 型号 货号 批号 序号 序列号 牌号 号是 号为 号: 码是 码为 码:
    密码 验证码 校验码 取件码 取餐码 提取码 邀请码 兑换码 错误码 状态码 区号 邮编 身份证 车牌 端口 host: QQ qq 微信 ID
    波音 空客 口令 代号 订单 股票
"""
_ROOM_LEADS = "尾号 房间 房号 门牌 车次 航班"
_ROOM_TAILS = """
    室 房 号房 教室 会议室 宿舍 寝室 病房 包间 包厢 办公室 路
    国道 省道 次列车 次航班 次高铁 次动车 航班 医院 厂
"""
_EVENTS = "假期 长假 小长假 劳动节 儿童节 妇女节 青年节 国庆 晚会 大促 运动 事件 事变 惨案 讲话 纪念 国家 国际"
_DISASTERS = "地震 事故 火灾 爆炸 空难 矿难 暴雨 大案 专案"
_EMERGENCIES = {"110", "114", "119", "120", "122", "12345"}
_HOTLINES = {"10010", "10086", "12123", "12306", "12315"}
_BYWORDS = {"985", "996", "404", "360", "520", "618", "911", "711", "666", "233", "2333"}
_SHORT_NUMBER = 6  # digits; 幺 is for these, and a whole telephone number has 一


def telephone(written: str) -> str:
    spoken = digits(written, yao=sum(map(str.isdecimal, written)) <= _SHORT_NUMBER)
    return f"加 {spoken}" if written.startswith("+") else spoken


def _telephone(match: Match) -> str | None:
    return None if is_counting(match) and not precedes(match, "人工") else telephone(match[0])


def _grouped(match: Match) -> str | None:
    """Digits in groups: a card, a telephone, or a flat such as 3-2-101."""
    groups = compiled(r"\d+").findall(match[0])
    if mentions(before(match, 10), _CALL_CUES) and len("".join(groups)) > _SHORT_NUMBER and not is_counting(match):
        return telephone(match[0])
    if " " in match[0]:
        is_card = len(groups) > 2 and all(len(group) == 4 for group in groups[:3])
        is_list = all(group.startswith(("19", "20")) or group.endswith("00") for group in groups)
        return digits(match[0]) if is_card and not is_list else None
    labelled = follows(match, "图 表 式 例 附录 条款") or is_latin(before(match)) or _is_code(match)
    if in_equation(match) or (len(groups) == 2 and not (labelled or precedes(match, _ROOM_TAILS))):
        return None
    return " 杠 ".join(map(_part, groups))


def _part(group: str) -> str:
    return cardinal(int(group)) if len(group) == 1 or (len(group) == 2 and group[0] != "0") else digits(group)


def _dotted(match: Match) -> str:
    """A version, a section or an IP address."""
    groups = match[1].split(".")
    spoken = " 点 ".join(map(digits if len(groups) == 4 and max(map(len, groups)) == 3 else _part, groups))
    return f"{spoken} 冒号 {digits(match[2])}" if match[2] else spoken


def _day_name(match: Match) -> str | None:
    """12·9运动 and 5.1假期, said by digit. A raised dot may also be an old-fashioned decimal point."""
    month, day = match[1], match[2]
    is_day = not match[3] and 1 <= int(month) <= 12 and 1 <= int(day) <= 31
    name = after(match, 7).lstrip('”"」')
    is_named = name.startswith(listed(_EVENTS)) or (len(day) == 2 and mentions(name, _DISASTERS))
    is_named = is_named and not is_counting(match) and not precedes(match, "级")
    if is_day and (is_named or not ("." in match[0] or is_amount(match))):
        is_byword = len(day) > 1 and precedes(match, "晚会 大促")
        return f"{'十' if month == '10' else digits(month)} {digits(day, yao=is_byword)}"
    return None if "." in match[0] else f"{'百分之 ' * bool(match[3])}{number(f'{month}.{day}')}"


def _is_code(match: Match) -> bool:
    lead = compiled(r"\d").split(before(match, 8))[-1]
    return mentions(lead, _CODE_CUES) and not is_amount(match)


def _code(match: Match) -> str | None:
    written = match[0]
    if precedes(match, _ROOM_TAILS) and len(written) in (3, 4) and not precedes(match, "房租 路程"):
        return digits(written, yao=True)
    if written.startswith("0"):
        return digits(written)
    if is_amount(match):
        return None
    if len(written) == 2:
        is_decimal = compiled(r"[\d一两][米秒]").fullmatch(before(match, 2))  # 1米82
        return (
            digits(written) if is_decimal or (_is_code(match) and not follows(match, "编号 序号 号是 号为")) else None
        )
    if _is_dialled(match):
        return telephone(written)
    is_byword = written in _BYWORDS or (written == "211" and near(match, "985 高校 大学 院校"))
    is_flat = (
        len(written) < 5 and compiled(r"\d(?:楼|层|栋|单元|转)").search(before(match, 3)) and not written.endswith("00")
    )
    if mentions(before(match, 5), _ROOM_LEADS) or is_byword or (is_flat and not after(match).isalpha()):
        return digits(written, yao=True)
    return digits(written) if _is_code(match) or _is_name(match) else None


def _is_dialled(match: Match) -> bool:
    if match[0] in _EMERGENCIES and (near(match, f"{_CALL_CUES} 打 叫 报 消防") or match[0] == match.string):
        return True
    return match[0] in _HOTLINES or mentions(before(match, 8), _CALL_CUES)


def _is_name(match: Match) -> bool:
    """RTX 4090, 1080p and 863计划, and any long number that is not round."""
    written = match[0]
    if len(written) > 6 and not written.endswith("000"):
        return True
    is_size = precedes(match, "G T MB") and written in ("128", "256", "512")
    is_resolution = after(match) in ("p", "P") and not is_latin(after(match, 2)[1:])
    is_model = (is_latin(before(match, 2).rstrip(" -.")[-1:]) and not is_size) or is_resolution
    is_share = len(written) == 6 and before(match) == "(" and after(match) == ")" and not written.endswith("0000")
    is_project = len(written) == 3 and precedes(match, "计划 工程 新政 政策 事件 工作制")
    is_serial = len(written) > 4 and precedes(match, '号 ”号 "号')
    return is_serial or is_share or ((is_model or is_project) and not written.endswith("00"))


RULES = (
    Rule(r"\+\d{1,3}[- ]?\(?\d{2,4}\)?(?:[- ]?\d{3,4}){2}(?!\d)", _telephone, starts="+"),
    Rule(r"1[3-9]\d([- ]?)\d{4}\1\d{4}(?![\d.])(?<!00000)", _telephone, starts="1"),
    Rule(r"(?:0\d{2,3}[- ]|\(0\d{2,3}\) ?)\d{3,4}[- ]?\d{4}(?!\d)", _telephone, starts="0("),
    Rule(r"[48]00(?:-\d{3,4}-?| \d{3,4} )\d{3,4}(?!\d)", _telephone, starts="48", needs="- "),
    Rule(r"(\d{1,8}(?:\.\d{1,8}){2,8})(?::(\d{2,5}))?(?!\d)", _dotted, needs="."),
    Rule(r"\d{1,12}(?:-\d{1,12}){1,8}(?![\d.:%])|\d{3,4}(?: \d{2,4}){1,5}(?![\d.:%])", _grouped, needs="- "),
    Rule(r"(\d{1,8})[·•.](\d{1,4})(%?)(?!\d)", _day_name, needs="·•."),
    Rule(r"\d{4,6}\.(?=(?:SH|SZ|BJ|HK)(?![A-Za-z]))", lambda match: f"{digits(match[0])} 点", needs="."),  # a share
    Rule(r"\d{1,8}(?=××)|(?<=××)\d{1,8}|(?:19|20)\d(?=×年)", lambda match: digits(match[0])),  # 20××年
    Rule(r"\d{17,}", lambda match: digits(match[0])),
    Rule(r"\d{2,16}(?![\d%°℃]|\.\d|,\d{3}(?!\d)|[-~]\d| ?[a-oq-zLWV])", _code),
)
