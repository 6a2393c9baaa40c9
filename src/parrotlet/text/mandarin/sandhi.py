"""How tones change in running speech: those of 一 and 不, of doubled verbs, and of third tones in a row."""

from itertools import pairwise

from parrotlet.text.mandarin.dictionary import character, lookup
from parrotlet.text.mandarin.rule import listed
from parrotlet.text.mandarin.utterance import Utterance
from parrotlet.text.normalisation import compiled

_DIGITS = "〇零一二三四五六七八九"
_NUMERALS = _DIGITS + "十两"
_POWERS = "百千万亿"
_VERBS = (
    "看听说想试走坐等问找读写尝闻摸查算数聊谈歇逛玩洗擦扫笑瞧猜比学练讲念唱跳跑动改管帮劝翻拍敲摇点挥晃"
    "转量称理揉搓拉推抱亲躺睡停缓让静碰见用吃喝画搜救教哄晒烤煮搅拌"
)
_COMPLEMENTS = "了起到见完动下上出来去懂清住开着及掉惯进过成透倒"
_NO_COMPLEMENT = "是有要会能该就也还都得可决倒"
# Words in which 一 is an ordinal or a name, by what stands before or after it.
_ORDINAL_BEFORE = listed("第 初 星期 礼拜 之 其 唯 惟 统 单 专 划 归")
_ORDINAL_AFTER = listed("""
    月 号 楼 年级 等奖 等功 等舱 等品 级 季度 单元 班 中 审 战 汽 把手 线城市 线员工 线品牌 期工程 是 的 和 与 或 加
    减 乘 除以 等于 比 环 甲
""")
_COUNTING_AFTER = listed("级级 级一级 班人 战成名 环扣 比较 中午")


def apply_sandhi(utterance: Utterance) -> None:
    text, syllables = utterance.text, utterance.syllables
    # All look at the tones as the dictionary gives them, so that 不一定 is bù yídìng.
    changes = {}
    for found in compiled(r"[一不]|(?<=(.))\1").finditer(text):
        position = found.start()
        if not syllables[position] or position in utterance.settled:
            continue
        if (found[0], syllables[position]) == ("一", "yi1"):
            changes[position] = _yi(utterance, position)
        elif (found[0], syllables[position]) == ("不", "bu4"):
            changes[position] = _bu(utterance, position)
        elif found[1] and _is_doubled_verb(utterance, position):
            changes[position] = syllables[position][:-1] + "5"
    _third_tones(utterance)
    for position, syllable in changes.items():
        syllables[position] = syllable


def _yi(utterance: Utterance, position: int) -> str:
    text, following = utterance.text, utterance.syllables[position + 1]
    if not following or _is_ordinal(utterance, position):
        return "yi1"
    repeated = character(text[position - 1]) if text[position - 1] == text[position + 1] else None
    if repeated and (repeated.tag == "v" or repeated.word in _VERBS) and text[position - 2] not in _NUMERALS:
        return "yi5"
    return "yi2" if following.endswith("4") or text[position + 1] in "个下" else "yi4"


def _is_ordinal(utterance: Utterance, position: int) -> bool:
    """Whether 一 is a digit, a rank or the end of a word, rather than the count of what follows."""
    text, word = utterance.text, utterance.words[position]
    before, after = text[position - 1], text[position + 1]
    inside = position > word.start
    if before in "第十" or (inside and position == word[-1]):
        return True
    if after in _POWERS:
        return False
    if (before in _DIGITS and (inside or before in "〇零")) or after in _DIGITS + "十":
        return True
    if inside and (
        text.endswith(_ORDINAL_BEFORE, 0, position) or text[word.start : position + 1] in ("周一", "高一", "大一")
    ):
        return True
    if (
        after in "点到至"
        and text[position + 2] in _NUMERALS
        and text[position + 2 : position + 4] not in ("一滴", "一点")
    ):
        return True
    is_hour = after == "点" and (
        text.endswith(("下午", "中午", "凌晨", "夜里"), 0, position) or text[position + 2] in "钟半整"
    )
    if (is_hour and text[position + 3 : position + 4] != "点") or (after == "日" and before == "月"):
        return True
    return text.startswith(_ORDINAL_AFTER, position + 1) and not text.startswith(_COUNTING_AFTER, position + 1)


def _bu(utterance: Utterance, position: int) -> str:
    following = utterance.syllables[position + 1]
    is_between = following and utterance.syllables[position - 1]
    if is_between and (_is_question(utterance, position) or _is_before_complement(utterance, position)):
        return "bu5"
    return "bu2" if following.endswith("4") else "bu4"


def _is_question(utterance: Utterance, position: int) -> bool:
    """去不去 and 喜欢不喜欢, but not 不去不去, 爱去不去 or 但是不是."""
    text = utterance.text
    for size in (1, 2):
        start = position - size
        if start > 0 and text[start:position] == text[position + 1 : position + 1 + size]:
            opens_word = utterance.words[start].start == start or position in utterance.words[start]
            return opens_word and text[start - 1] not in "不爱" and "不" not in text[start:position]
    return False


def _is_before_complement(utterance: Utterance, position: int) -> bool:
    """搬不动 and 睡不着."""
    text, verb = utterance.text, utterance.words[position - 1]
    is_verb = utterance.tag_beside(position, -1) == "v" and text[position - 1] not in _NO_COMPLEMENT
    is_short = position in verb or len(verb) == 1
    complement = text[position + 1 : utterance.words[position + 1].stop]
    return is_verb and is_short and complement[0] in _COMPLEMENTS and complement[1:] in ("", "来", "去", "楚")


def _is_doubled_verb(utterance: Utterance, position: int) -> bool:
    """想想 and 试试, but not the 说 of 小说说的是, nor 等等 and 点点, which are mostly no verbs."""
    first, second = utterance.words[position - 1], utterance.words[position]
    whole = first.start == position - 1 and (first == second or len(second) == 1)
    is_aabb = whole and len(first) == 4 and utterance.text[position + 1] == utterance.text[position + 2]
    is_verb = utterance.text[position] in _VERBS and (
        utterance.text[position] not in "等点静" or utterance.text[position + 1] in "我头看"
    )
    return whole and is_verb and not is_aabb and utterance.syllables[position - 1] == utterance.syllables[position]


def _third_tones(utterance: Utterance) -> None:
    """A third tone rises before another. Tighter joins go first, so 小老虎 is 3 2 3 and 展览馆 is 2 2 3."""
    syllables = utterance.syllables
    thirds = [position for position, syllable in enumerate(syllables) if "3" in syllable]
    pairs = [(left, right) for left, right in pairwise(thirds) if right - left == 1 + (syllables[left + 1] == "r5")]
    for left, right in sorted(pairs, key=lambda pair: _join_order(utterance, *pair)):
        if syllables[right].endswith("3") and left not in utterance.settled:
            syllables[left] = syllables[left][:-1] + "2"


def _join_order(utterance: Utterance, left: int, right: int) -> tuple[int, int]:
    text, word = utterance.text, utterance.words[left]
    if right in word:
        return (1 if _is_seam(utterance.word(left), right - word.start) else 0), left
    if text[left] == "点" and text[right] in _DIGITS:
        return 2, left
    if len(word) == len(utterance.words[right]) == 1:
        is_object = text[right] in "我你" and utterance.tags[left] in ("v", "p")
        if is_object or text[left] in _DIGITS:  # 给你 is one foot, and digits pair off from the left
            return 2, left
    return 3, -left


def _is_seam(word: str, index: int) -> bool:
    """Whether a longer word parts here: after 纸 in 纸老虎, and in the middle of an idiom."""
    if len(word) == 3 and index == 1:
        head, tail = lookup(word[:2]), lookup(word[1:])
        return tail is not None and (head is None or tail.cost < head.cost)
    return len(word) > 3 and index == 2 and lookup(word[1:3]) is None
