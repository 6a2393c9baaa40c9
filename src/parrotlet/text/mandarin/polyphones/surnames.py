"""Characters that have a reading of their own as a family name."""

from parrotlet.text.mandarin.rules.pieces import listed, table
from parrotlet.text.mandarin.utterance import Utterance

SURNAMES = table("""
    zeng1 曾 | shan4 单 | qiu2 仇 | xie4 解 | ou1 区 | zha1 查 | piao2 朴 | ge3 盖 | ren2 任 | hua4 华 | ji3 纪
    yue4 乐 | zhai2 翟 | miao4 缪 | yan1 燕 | ning4 宁 | ge3 葛 | qin2 覃 | qu1 曲 | ying1 应 | bai3 柏 | xiao1 肖
    bu3 卜 | kan4 阚 | bo2 薄 | na1 那 | chong2 种 | du1 都 | gan1 干 | guo1 过 | shao4 召 | yun4 员
""")
_ONLY_AFTER_XING = "那种都干过召员"  # 那先生 is "that gentleman"
_TITLES = listed("""
    先生 女士 小姐 太太 夫人 老师 教授 医生 大夫 博士 律师 经理 老板 主任 师傅 同学 同志 阿姨 叔叔 伯伯 大爷 大妈 大哥
    大姐 奶奶 爷爷 校长 院长 局长 处长 科长 部长 队长 警官 书记 教练 护士 秘书 姑娘 氏 姓
""")
_NAMED_AFTER = ("老", "小", "我叫", "名叫", "他叫", "她叫")


def surname_reading(utterance: Utterance, position: int) -> list[str] | None:
    """The reading as a family name, if the character is one and stands as one."""
    text, word = utterance.text, utterance.words[position]
    character, before = text[position], text[position - 1]
    if character not in SURNAMES:
        return None
    if before == "姓" and text[position - 2] not in "百同":
        return [SURNAMES[character]]
    if character in _ONLY_AFTER_XING:
        return None
    is_titled = position == word.start and text.startswith(_TITLES, position + 1)
    is_titled |= text[position + 1] in "总某" and len(utterance.words[position + 1]) == 1 and character != "曾"
    if character in "任区查" and before not in " ，。是请找给和跟的位问谢:“" + "".join(_NAMED_AFTER):
        is_titled = False  # 曾任校长, 该区书记
    opens_name = position == word.start and len(word) == 3 and utterance.tags[position] == "nr"
    is_called = text.endswith(_NAMED_AFTER, 0, position) and (
        before == "叫" or (word.start >= position - 1 and position == word[-1])
    )
    return [SURNAMES[character]] if is_titled or opens_name or (is_called and character not in "区乐曲燕查") else None
