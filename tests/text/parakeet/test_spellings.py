import pytest

from parrotlet.text.languages import language_named
from parrotlet.text.parakeet.spellings import aishell3, characters, paddlespeech
from parrotlet.text.parakeet.vocab import AISHELL3_PHONES, CHARACTERS
from parrotlet.text.words import Word


def mandarin(*words):
    """Words from pinyin, each with any mark after it."""
    parse = language_named("zh").parse
    return [Word("字", (0, 1), "字", parse(word.rstrip(",.")), "zh", word[len(word.rstrip(",.")) :]) for word in words]


@pytest.mark.parametrize(
    ("pinyin", "for_paddlespeech", "for_aishell3"),
    [
        ("zi3 shi4 ri4", "z ii3 sh iii4 r iii4", "z0 ii3 sh0 iii4 r0 iii4"),
        ("yi1 wu3 yu2", "i1 u3 v2", "i1 u3 v2"),
        ("you3 wei4 wen4", "iou3 uei4 uen4", "iou3 uei4 uen4"),
        ("jun1 xue2 lv4", "j vn1 x ve2 l v4", "j0 ven1 x0 ve2 l0 v4"),
        ("zhong1 xiong2 weng1", "zh ong1 x iong2 ueng1", "zh0 ueng1 x0 veng2 ueng1"),
        ("yin1 ming2 bo1 de5", "in1 m ing2 b o1 d e5", "ien1 m0 ieng2 b0 uo1 d0 e5"),
        ("nar3 wanr2", "n ar3 uan2 er2", "n0 a3 &r5 uan2 &r5"),
        ("yo1 yi1 o5 yo5", "io1 i1 o5 io5", "io1 i1 o5 io5"),
        ("er2 zi5", "er2 z ii5", "er2 z0 ii5"),
    ],
)
def test_pinyin_is_split_as_each_recipe_split_it(pinyin, for_paddlespeech, for_aishell3):
    words = mandarin(pinyin)
    assert " ".join(token.symbol for token in paddlespeech(words, {"ar3"})) == for_paddlespeech
    *sounds, end = aishell3(words, AISHELL3_PHONES)
    assert " ".join(token.symbol + token.tone for token in sounds) == for_aishell3
    assert end.symbol == "$"
    assert {token.symbol for token in sounds} <= set(AISHELL3_PHONES)


def test_pauses():
    words = mandarin("ma1 ma5", "de5", "da4 ma3,", "pa4.")
    assert " ".join(t.symbol for t in aishell3(words, ())) == "m a m a d e % d a m a $ p a $"
    assert " ".join(t.symbol for t in paddlespeech(words, {"sp"})) == "m a1 m a5 d e5 d a4 m a3 sp p a4"


def test_a_tone_that_the_corpus_lacks_becomes_one_that_it_has():
    assert [token.symbol for token in paddlespeech(mandarin("ma5"), {"m", "a3"})] == ["m", "a3"]


def test_each_sound_knows_its_word():
    words, _ = language_named("en").read("It's 21, no?")
    tokens = list(characters(words, CHARACTERS))
    assert "".join(token.symbol for token in tokens) == "its twenty one, no?"
    assert ["".join(t.symbol for t in tokens if t.word == index) for index in range(3)] == ["its", "twenty one", "no"]
