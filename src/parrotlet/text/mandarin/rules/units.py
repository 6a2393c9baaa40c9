"""The names of units and currencies."""

from parrotlet.text.mandarin.rule import around, before, follows, is_latin, mentions, near, precedes, table
from parrotlet.text.normalisation import Match

CURRENCIES = table("""
    元 ¥ RMB¥ | 人民币 CNY RMB rmb | 美元 $ US$ USD | 欧元 € EUR | 英镑 £ GBP | 日元 JP¥ JPY | 韩元 ₩ KRW
    港元 HK$ HKD
    新台币 NT$ TWD | 澳元 A$ AU$ AUD | 加元 C$ CA$ CAD | 新加坡元 S$ SGD | 卢布 ₽ RUB | 卢比 ₹ INR | 泰铢 ฿ THB
    瑞士法郎 CHF
""")
SHARES = {"%": "百分之", "‰": "千分之", "‱": "万分之"}
TEMPERATURES = table("摄氏度 ℃ °C °c oC C c | 华氏度 ℉ °F F | 度 °")
UNITS = TEMPERATURES | table("""
    公里 km KM Km ㎞ | 米 m | 分米 dm | 厘米 cm CM ㎝ | 毫米 mm MM ㎜ | 微米 μm um ㎛ | 纳米 nm ㎚ | 英寸 in inch
    英尺 ft | 英里 mi
    平方公里 km² km2 ㎢ | 平方米 m² m2 ㎡ sqm | 平方厘米 cm² cm2 ㎠ | 平方毫米 mm² mm2 ㎟ | 公顷 ha hm²
    立方米 m³ m3 ㎥ | 立方厘米 cm³ cm3 ㎤ | 升 L l | 毫升 ml mL ML cc ㎖ | 微升 μL μl | 分升 dL dl
    吨 t | 千克 kg KG Kg ㎏ | 克 g | 毫克 mg ㎎ | 微克 μg ug mcg ㎍ | 磅 lb lbs | 盎司 oz | 摩尔 mol | 毫摩尔 mmol
    微摩尔 μmol
    小时 h hr hrs | 分钟 min mins | 秒 s S sec | 毫秒 ms | 微秒 μs | 纳秒 ns | 天 d | 二次方秒 s²
    赫兹 Hz hz HZ | 千赫 kHz khz KHz | 兆赫 MHz mhz MHZ Mhz | 吉赫 GHz ghz GHZ Ghz | 分贝 dB db
    像素 px | 帧每秒 fps FPS | 转每分钟 rpm
    瓦 W w | 毫瓦 mW | 千瓦 kW kw KW | 兆瓦 MW | 吉瓦 GW | 瓦时 Wh | 千瓦时 kWh kwh KWh kW·h | 马力 hp | 伏 V v
    毫伏 mV | 千伏 kV KV
    安 A | 毫安 mA | 安时 Ah | 毫安时 mAh mah | 欧姆 Ω | 千欧 kΩ | 微法 μF | 牛 N | 千牛 kN | 牛米 N·m Nm
    焦耳 J | 千焦 kJ KJ | 卡 cal | 千卡 kcal Kcal | 帕 Pa | 百帕 hPa | 千帕 kPa | 兆帕 MPa | 毫米汞柱 mmHg
    英里每小时 mph
    比特每秒 bps | 千比特每秒 kbps Kbps | 兆比特每秒 Mbps | 吉比特每秒 Gbps | 比特 bit | 个基点 BP bp | 流明 lm
""")
_POWER_CUES = "功率 功耗 灯 充 电 瓦 输出 额定 V 炉 火"
# These letters are units only in a sentence about their subject.
_SUBJECTS = {
    "A": "电流 充 输出 额定 V 插座 保险 断路",
    "N": "力 拉 压",
    "J": "能 功 热",
    "S": "秒 炒 煮 等 煎 时 约 后 延迟",
    "d": "剂 药 mg 期 龄",
}
_HEAT_CUES = """
    温 热 冷 冻 烤 烧 烘 沸 熔 凉 暖 寒 晴 多云 雨 雪 天气 空调 冰 摄氏 华氏 零下
    最高 最低 室外 室内 户外 今天 明天 白天 夜间 夏天 冬天
"""
_NO_DEGREES = "产品 数码 认证 电子 快充 超充 闪充 充 放电 倍率 电池 座 室"  # 3C产品, 5C快充


def unit_name(symbol: str, match: Match) -> str | None:
    """The name of the symbol after a number, or None if it is only a letter there, as in 5g网络 and iPhone 6s."""
    if symbol in _SUBJECTS and not near(match, _SUBJECTS[symbol]):
        return None
    if symbol in ("C", "c", "F") and (precedes(match, _NO_DEGREES) or not mentions(around(match, 16), _HEAT_CUES)):
        return None
    if (
        len(symbol) == 1
        and is_latin(symbol)
        and is_latin(before(match, 2).strip()[-1:])
        and not follows(match, "V x X")
    ):
        return None
    if symbol == "g" and (precedes(match, "网 信号 手机 基站 时代 套餐 技术") or near(match, "内存 流量 硬盘 显存", 4)):
        return None
    if symbol in ("w", "W") and not near(match, _POWER_CUES):
        return "万" if symbol == "w" or near(match, "薪 粉 播放 赞 元 价 收入 预算 存款 首付 +") else "瓦"
    if TEMPERATURES.get(symbol) == "摄氏度" and mentions(before(match, 8), "摄氏 气温 体温"):
        return "度"  # as a forecaster or a nurse says it
    return UNITS.get(symbol) or CURRENCIES.get(symbol)
