"""Characters that have a reading of their own as a measure word, even where they seem to begin another word."""

from parrotlet.text.mandarin.dictionary import lookup
from parrotlet.text.mandarin.rules.measures import COMMON_WORD_COST
from parrotlet.text.mandarin.rules.pieces import table
from parrotlet.text.mandarin.utterance import ENGLISH, Utterance
from parrotlet.text.normalisation import compiled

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
    positions = [found.start(1) for found in compiled(_COUNTED).finditer(text)]
    for found in compiled(_REPEATED).finditer(text):
        positions.append(found.start(1))
        if not _opens_common_word(utterance, found.start(2)):  # 一种种植方法
            positions.append(found.start(2))
    for position in positions:
        if position not in utterance.settled:
            utterance.syllables[position] = _READINGS[text[position]]
