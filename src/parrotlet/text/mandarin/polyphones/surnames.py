"""Characters that have a reading of their own as a family name."""

from parrotlet.text.mandarin.utterance import Utterance

SURNAMES = {
    "曾": "zeng1", "单": "shan4", "仇": "qiu2", "解": "xie4", "区": "ou1", "查": "zha1", "朴": "piao2", "盖": "ge3", "任": "ren2",
    "华": "hua4", "纪": "ji3", "乐": "yue4", "翟": "zhai2", "缪": "miao4", "燕": "yan1", "宁": "ning4", "葛": "ge3", "覃": "qin2",
    "曲": "qu1", "应": "ying1", "柏": "bai3", "肖": "xiao1", "卜": "bu3", "阚": "kan4", "薄": "bo2", "那": "na1", "种": "chong2",
    "都": "du1", "干": "gan1", "过": "guo1", "召": "shao4", "员": "yun4",
}  # fmt: skip
_ONLY_AFTER_XING = "那种都干过召员"  # 那先生 is "that gentleman"
_TITLES = (
    *(
        "先生",
        "女士",
        "小姐",
        "太太",
        "夫人",
        "老师",
        "教授",
        "医生",
        "大夫",
        "博士",
        "律师",
        "经理",
        "老板",
        "主任",
        "师傅",
        "同学",
    ),
    *(
        "同志",
        "阿姨",
        "叔叔",
        "伯伯",
        "大爷",
        "大妈",
        "大哥",
        "大姐",
        "奶奶",
        "爷爷",
        "校长",
        "院长",
        "局长",
        "处长",
        "科长",
        "部长",
    ),
    *("队长", "警官", "书记", "教练", "护士", "秘书", "姑娘", "氏", "姓"),
)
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
