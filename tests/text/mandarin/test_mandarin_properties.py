import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parrotlet
from parrotlet.text import mandarin
from parrotlet.text.languages import Given, Kind
from parrotlet.text.mandarin.pinyin import is_mandarin
from parrotlet.text.mandarin.rules.numerals import LEVEL_ONE, cardinal

FRAGMENTS = """
    0 1 2 9 00 05 12 30 110 2024 13800138000 . , : - ~ / + * x = < > % ^ # @ & ( ) · $ ¥ ℃ ° ² ½ ① Ⅲ ′ km g w m pm A US
    com http:// No. 年 月 日 点 分 个 万 元 第 电话 比分 一 不 儿 得 地 还 行 好 我 想 髮 々 ○ 姓 曾 ， 。 … — “ 😀 é π
"""
texts = st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n"]) | st.characters(), max_size=14).map("".join)


def check(text, words, skipped):
    spans = [word.span for word in words]
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
    covered = {position for part in (*words, *skipped) for position in range(*part.span)}
    assert [c for position, c in enumerate(text) if c.isalnum() and position not in covered] == []
    for word in words:
        assert word.written == text[slice(*word.span)]
        assert word.phones
        assert all(word.phones)
        assert word.punctuation in ("", *",.!?;:—…")
        assert word.pronunciation
        assert not any(c.isascii() and c.isdigit() for c in word.spoken)


@settings(max_examples=1500, deadline=None, derandomize=True)
@given(texts)
def test_any_text_is_read_in_order_and_nothing_is_lost(text):
    words, skipped = mandarin.read(text)
    check(text, words, skipped)
    for word in words:
        if all(map(is_mandarin, word.phones)):  # the ^n of 2^n is one word in two languages
            assert mandarin.notate(mandarin.parse(word.pronunciation)) == word.pronunciation


@settings(max_examples=500, deadline=None, derandomize=True)
@given(
    texts, texts.filter(bool), texts, st.sampled_from(typing.get_args(Kind)), st.sampled_from([None, "dmy", "y", "?"])
)
def test_any_declared_stretch_is_at_most_one_word(before, inside, after, kind, order):
    span = (len(before), len(before + inside))
    words, skipped = mandarin.read(before + inside + after, [Given(span, kind=kind, format=order)])
    check(before + inside + after, words, skipped)
    assert [word.span for word in words if word.span[0] < span[1] and span[0] < word.span[1]] in ([], [span])


def value_of(numeral):
    for name, size in (("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)):
        if name in numeral:
            head, _, rest = numeral.partition(name)
            return (value_of(head) if head else 1) * size + value_of(rest)
    return "零一二三四五六七八九".index(numeral[-1]) if numeral else 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("0000129"), min_size=1, max_size=16).map("".join).map(int))
def test_a_cardinal_means_its_number(value):
    numeral = cardinal(value).replace(" ", "").replace(LEVEL_ONE, "一").replace("两", "二")
    assert value_of(numeral) == value
    assert "零零" not in numeral


@pytest.mark.parametrize("unit", ["1", "1.", "1-", "(", "我", "一不", "长", "a."])
def test_long_runs_are_read_whole(unit):
    text = unit * (5000 // len(unit))
    check(text, *mandarin.read(text))


@pytest.mark.parametrize("idiom", ["忠心耿耿", "议论纷纷", "风度翩翩", "表里如一"])
def test_tone_rules_do_not_look_past_the_end_of_a_text(idiom):
    assert "".join(word.spoken for word in parrotlet.read(idiom)) == idiom
