from pathlib import Path

import pytest

from parrotlet.errors import InputError
from parrotlet.text import mandarin
from parrotlet.text.mandarin import dictionary
from parrotlet.text.mandarin.pinyin import phones_of
from parrotlet.text.mandarin.polyphones.rules import lines_by_word

VOICE_SYMBOLS = """
    b p m f d t n l g k h j q x zh ch sh r z c s a ai an ang ao e ei en eng er i ia ian iang iao ie ii iii in ing iong
    iou o ong ou u ua uai uan uang uei uen ueng uo v van ve vn
"""


@pytest.mark.parametrize(
    ("typed", "numbered"),
    [
        ("yin2 hang2", "yin2 hang2"),
        ("Yin2Hang2", "yin2 hang2"),
        ("yínháng", "yin2 hang2"),
        ("yi\u0301n ha\u0301ng", "yin2 hang2"),
        ("ｙｉｎ２", "yin2"),
        ("māma", "ma1 ma5"),
        ("ma0", "ma5"),
        ("de", "de5"),
        ("lü4 lu:4 lǜ lv4", "lv4 lv4 lv4 lv4"),
        ("jv3 lue4", "ju3 lve4"),
        ("Xī'ān", "xi1 an1"),
        ("fāngàn", "fan1 gan4"),
        ("nǎr", "nar3"),
        ("na3 r5", "nar3"),
        ("nǚ'ér", "nv3 er2"),
        ("ng2 yo1 m2", "en2 yo1 mu2"),
    ],
)
def test_ways_to_type_pinyin(typed, numbered):
    assert mandarin.notate(mandarin.parse(typed)) == numbered


@pytest.mark.parametrize(
    ("typed", "named"),
    [("ni3 hoa3", "'hoa3'"), ("ni7", "'ni7'"), ("你好", "'你好'"), ("ni hao", "no tones"), (" ", "empty")],
)
def test_bad_pinyin_is_named(typed, named):
    with pytest.raises(InputError, match=named):
        mandarin.parse(typed)


@pytest.mark.parametrize(
    ("pinyin", "tokens"),
    [
        ("si4 shi2", "s ii/6 sh iii/4"),
        ("yun2 qu4 xue2", "vn/4 q v/6 x ve/4"),
        ("wen4 you3 dui4 liu4", "uen/6 iou/5 d uei/6 l iou/6"),
        ("wo3 men5 yi1", "uo/5 m en/7 i/3"),
    ],
)
def test_phones_are_those_that_the_voice_learned(pinyin, tokens):
    (phones,) = mandarin.parse(pinyin)
    assert " ".join(f"{symbol.removeprefix('zh:')}/{tone}".removesuffix("/0") for symbol, tone in phones) == tokens


def test_every_syllable_in_the_data_can_be_spoken():
    rows = [line.split("\t") for line in Path(dictionary.PATH).read_text(encoding="utf-8").splitlines()]
    syllables = {syllable for row in rows for field in row[3:5] for syllable in field.split()}
    for word, lines in lines_by_word().items():
        for line in lines if word[0] != "$" else ():
            reading = line.partition(":")[0].replace("?", "").split()
            assert len(reading) == len(word), (word, line)
            syllables.update(reading)
    symbols = {phone.symbol for syllable in syllables - {dictionary.OPEN} for phone in phones_of(syllable)}
    assert symbols == {f"zh:{symbol}" for symbol in VOICE_SYMBOLS.split()}


def test_the_dictionary_was_rebuilt_for_every_rule():
    entries = {word: dictionary.lookup(word) for word in lines_by_word() if word[0] != "$"}
    assert [word for word, entry in entries.items() if not entry or (len(word) == 1 and not entry.usual)] == []
