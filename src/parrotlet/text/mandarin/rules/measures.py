"""What the words around a number tell about it."""

from parrotlet.text.mandarin.dictionary import COMMON_WORD_COST, lookup
from parrotlet.text.mandarin.rule import after, before, follows, is_latin, precedes
from parrotlet.text.normalisation import Match

_MEASURES = """
    个 位 名 人 只 条 张 本 件 台 辆 架 艘 部 把 支 枝 根 棵 株 朵 颗 粒 块 片 份 套 双 对 副 幅 场 次 遍 回 趟 顿 杯
    瓶 碗 盘 盒 箱 包 袋 桶 罐 勺 匙 滴 瓣 段 节 篇 首 封 页 行 句 字 词 章 卷 册 集 层 间 栋 座 所 家 户 口 头 匹 群
    批 组 队 排 列 种 类 样 项 笔 道 门 科 题 款 处 步 米 里 尺 寸 丈 亩 斤 克 吨 磅 升 度 倍 成 元 角 毛 分 秒 点 天
    周 年 岁 晚 夜 宿 代 轮 局 球 票 枚 盏 扇 面 束 串 堆 卡 瓦 伏 兆 核 星 站 圈 例 起 宗 单 股 手 声 下 刻 百 千 万
    亿 多 余 几 胜 负 平 国 省 市 区 县 室 厅 卫 房 居 餐 菜 汤 盆 锅 壶 听 捆 筐 篮 车 船 床 桌 席 帧 码 枪 刀 拳
    脚 眼 届 任 则 尾 峰 幢 顶 小时 钟头 世纪 学期 学分 学时 课时 礼拜 工作日 公里 公斤 公分 公顷 公升 厘米 毫 微米
    纳米 英 海里 光年 盎司 加仑 立方 摄氏 华氏 美元 美金 美分 欧元 日元 港 韩元 澳元 加元 卢布 人民币 像素 大卡 大勺
    小勺 大类 大洲 茶匙 积分 金币 粉丝
    来个 来人 来岁 来天 来年 来块 来斤 来米 来分 来万
"""
# These make a number a rank or a name, so that 2 is 二 and 一 keeps its tone.
_RANKS = """
    月 日 号 楼 级 班 路 期 等 线 环 档 阶 品 季度 年级 年班 单元 分之 两 折 点钟方向 次方 次元 次函数 进制 元一次
    人称 维码 世 课 版 寸照 栋楼 手房 手车
"""
_WORD_OPENERS = "晚 起 下 对 成 手 单 分 处 面 项 车 平 省 市 区 国 部 科 回 场 房 核 星 支 任 则 代 声 码 站"
_ORDINAL_LEADS = "第 初 星期 礼拜 周 农历 之 排名 名列 图 表"
_AMOUNT_LEADS = """
    约 达 共 共计 合计 总计 超 超过 近 将近 等于 大于 小于 高于 低于 多于 少于 不到 不足 只有 仅 剩 剩下 剩余 还有
    至少 至多 最多 最少 花 花了 赚 赚了 亏 亏了 涨 涨了 跌 跌了 增加 减少 增至 降至 达到 突破 价 价格 售价 费 额 薪
    工资 收入 人均 满 加 减 乘 乘以 除以 负 正 数量 总数 人数 人口 答案 结果 余额 预算 房租 成本 量 值 得 要 付 欠 省
    卖 + - × ÷ = * < >
"""
_LINKS = ("", "是", "为", "在", "有", "了", ":")
_AMOUNT_LEADS_LINKED = " ".join(lead + link for lead in _AMOUNT_LEADS.split() for link in _LINKS)


def _precedes_measure(match: Match) -> bool:
    """The 起 of 737起飞 and the 下 of 110下午 only begin other words."""
    if not precedes(match, _MEASURES):
        return False
    if not precedes(match, _WORD_OPENERS) or precedes(match, "分钟 分贝 平方 平米 部分 单位 下子 回合 国家"):
        return True
    word = lookup(after(match, 2))
    return word is None or len(word.word) < 2 or word.cost > COMMON_WORD_COST


def is_ordinal(match: Match) -> bool:
    if follows(match, "、") and "第" in before(match, 8):
        return True  # 第1、2名
    return follows(match, _ORDINAL_LEADS) and not follows(match, "每周 一周 上周 本周 下周 这周 代表 地图 手表 发表")


def is_counting(match: Match) -> bool:
    """Whether a measure word follows the number, and it tells how many."""
    if precedes(match, "日元 日游 日内 级台阶"):
        return True
    is_place = precedes(match, "层 页") and follows(match, "在 到 于 下 上 负 楼 至")
    return _precedes_measure(match) and not (
        precedes(match, _RANKS) or is_ordinal(match) or is_place or is_latin(before(match))
    )


def is_amount(match: Match) -> bool:
    """Whether anything shows the number to be a quantity or rank, and so no code or year."""
    return (
        _precedes_measure(match)
        or precedes(match, "以上 以下 以内 左右 上下 加 减 乘 除 + × ÷ = %")
        or follows(match, _AMOUNT_LEADS_LINKED)
        or follows(match, "第")
    )
