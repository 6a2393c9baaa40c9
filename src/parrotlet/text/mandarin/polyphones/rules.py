"""Rules that choose a reading: by the words around a character, as a measure word, or as a family name."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.text.mandarin.dictionary import COMMON_WORD_COST, lookup
from parrotlet.text.mandarin.rule import listed, table
from parrotlet.text.mandarin.utterance import ENGLISH, Utterance
from parrotlet.text.normalisation import compiled

_PATH = Path(__file__).parent.parent / "data" / "contexts.txt"
_REACH = 10


class _Side(NamedTuple):
    adjacent: frozenset[str]
    distant: tuple[str, ...]


class _Rule(NamedTuple):
    syllables: list[str]
    before: _Side
    after: _Side


@functools.cache
def lines_by_word() -> dict[str, list[str]]:
    """The file's lines by their first field, which is a character, a word or the name of a class."""
    lines: dict[str, list[str]] = {}
    for line in _PATH.read_text(encoding="utf-8").replace("\n    ", " ").splitlines():
        if line and not line.startswith("#"):
            word, _, rest = line.partition(" ")
            lines.setdefault(word, []).append(rest)
    return lines


def _side(cues: str) -> _Side:
    listed = [
        cue for field in cues.split() for cue in (lines_by_word()[field][0].split() if field[0] == "$" else [field])
    ]
    return _Side(frozenset(listed), tuple(cue[1:] for cue in listed if cue[0] == "…"))


@functools.cache
def _rules(word: str) -> list[_Rule]:
    rules = []
    for line in lines_by_word()[word]:
        reading, _, cues = line.partition(":")
        before, _, after = cues.partition("_")
        rules.append(_Rule(reading.split(), _side(before), _side(after)))
    return rules


def _clause(utterance: Utterance, position: int, step: int) -> str:
    """The text on one side of a position, as far as a mark or `_REACH`. A `v` is added if a main verb follows."""
    edge = position + step
    while utterance.tags[edge] and abs(edge - position) <= _REACH:
        edge += step
    if step < 0:
        return utterance.text[edge + 1 : position]
    verbs = (at for at in range(utterance.words[position + 1].stop, edge) if utterance.tags[at] == "v")
    has_verb = any(utterance.text[utterance.words[at].stop] != "的" for at in verbs)  # with 的 it is an attribute
    return utterance.text[position + 1 : edge] + "v" * has_verb


def _neighbours(utterance: Utterance, position: int, step: int) -> tuple[str, ...]:
    """Every cue that fits one side of a position. No cue holds a mark, so the text need not be cut at one."""
    near, text = position + step, utterance.text
    if not utterance.tags[near]:
        return "|", text[near]
    if utterance.tags[near] == "en":
        return "en", "n", "n2"
    tag = utterance.tag_beside(position, step)
    beside = text[near : near + 3] if step > 0 else text[max(0, position - 3) : position]
    cues = tag, tag[:1], text[near], beside[:2] if step > 0 else beside[-2:], beside
    if near in utterance.words[position]:
        return *cues, "+"
    word = utterance.word(near)
    return *cues, "=" + word, tag[:1] + "12"[len(word) > 1]


def reading_in_context(utterance: Utterance, start: int, end: int) -> list[str] | None:
    """The syllables that the first fitting rule gives to a character or word, if any does."""
    word = utterance.text[start:end]
    if word not in lines_by_word():
        return None
    before, after = _neighbours(utterance, start, -1), _neighbours(utterance, end - 1, 1)

    def is_in_clause(cues: Sequence[str], position: int, step: int) -> bool:
        return bool(cues) and any(map(_clause(utterance, position, step).__contains__, cues))

    for syllables, left, right in _rules(word):
        if (not left.adjacent or not left.adjacent.isdisjoint(before) or is_in_clause(left.distant, start, -1)) and (
            not right.adjacent or not right.adjacent.isdisjoint(after) or is_in_clause(right.distant, end - 1, 1)
        ):
            return syllables
    return None


_READINGS = table("""
    zhi1 只 | hang2 行 | chu4 处 | zhong3 种 | shan4 扇 | dan4 担 | chong2 重 | juan3 卷 | jian1 间 | qu3 曲 | chang3 场
    quan1 圈 | ba3 把 | fa1 发 | zhuang4 幢 | zai3 载 | xiu3 宿 | cuo1 撮 | gan3 杆 | pian4 片 | da2 沓 打 | dou3 斗
    mo3 抹 | tiao1 挑
""")
_NUMERALS = "零一二两三四五六七八九十百千万"
_REPEATED = rf"(?<![万统唯第])一([{''.join(_READINGS)}])(?:[又接]?一)?(\1)"
# Not the number of a figure, a model or a year, nor the 一 of 统一 and 这一行为.
_COUNT = (
    rf"(?<![{_NUMERALS}图表点{ENGLISH}])"
    rf"(?:[二两三四五六七八九几]|(?:十|[一二两三四五六七八九几上数][十百千万])[{_NUMERALS}几多余]*"
    r"|(?<=[有另每第上下后 ，、])一)"
)
_COUNTED = rf"{_COUNT}([只行处种])(?=[在有是为能会要将]|(?<!第..)于)"


def _opens_common_word(utterance: Utterance, position: int) -> bool:
    place, word = utterance.words[position], lookup(utterance.word(position))
    return place.start == position and len(place) > 1 and word is not None and word.cost < COMMON_WORD_COST


def set_measure_words(utterance: Utterance) -> None:
    """Settle those of 一只只, 一行又一行, 两处在山上 and 第三行为空, whatever words they were taken for."""
    text = utterance.text
    present = [measure for measure in _READINGS if measure in text]  # the patterns are slow to compile
    may_count, may_repeat = not set(present).isdisjoint("只行处种"), any(text.count(each) > 1 for each in present)
    positions = [found.start(1) for found in compiled(_COUNTED).finditer(text)] if may_count else []
    for found in compiled(_REPEATED).finditer(text) if may_repeat else ():
        positions.append(found.start(1))
        if not _opens_common_word(utterance, found.start(2)):  # 一种种植方法
            positions.append(found.start(2))
    for position in positions:
        if position not in utterance.settled:
            utterance.syllables[position] = _READINGS[text[position]]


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
