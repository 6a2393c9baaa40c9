"""Words, spans, pauses, skipped characters, and readings that the user gives."""

import subprocess
import sys

import pytest

from parrotlet.text import english, mandarin
from parrotlet.text.languages import Given


def test_a_word_is_a_segmented_word_or_a_written_expression():
    words, _ = mandarin.read("我用 Python 花了 ¥58.50。")
    assert [(word.written, word.span, word.spoken, word.language) for word in words] == [
        ("我", (0, 1), "我", "zh"),
        ("用", (1, 2), "用", "zh"),
        ("Python", (3, 9), "Python", "en"),
        ("花", (10, 11), "花", "zh"),
        ("了", (11, 12), "了", "zh"),
        ("¥58.50", (13, 19), "五十八点五元", "zh"),
    ]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("你好，世界！", ",!"),
        ("他说：“等等……”", ":…"),
        ("苹果、香蕉（都要）。", ",,."),
        ("真的？！！", "?"),
        ("，。你好", ""),
        ("北京——上海", "—"),
        ("第一章 出发", ","),
        ("姓 名", ""),
        ("《小河》很好", ""),
    ],
)
def test_pauses(text, marks):
    assert "".join(word.punctuation for word in mandarin.read(text)[0]) == marks


@pytest.mark.parametrize("text", ["银\n行", "银\r\n  行", "银\u200b行", "銀行", "银⾏"])
def test_layout_and_other_forms_do_not_break_a_word(text):
    (word,), _ = mandarin.read(text)
    assert (word.pronunciation, word.span) == ("yin2 hang2", (0, len(text)))


def test_what_cannot_be_spoken_is_reported_once_a_run():
    words, skipped = mandarin.read("你好👨‍👩‍👧，こんにちは\U000323af再见\x07")
    assert [word.written for word in words] == ["你好", "再见"]
    assert [part.written for part in skipped] == ["👨‍👩‍👧", "こんにちは\U000323af", "\x07"]


def test_erhua_is_a_neutral_er_in_its_word():
    (word,), _ = mandarin.read("哪儿")
    assert word.phones == ((("zh:n", 0), ("zh:a", 5), ("zh:er", 7)),)


def test_given_phones_stand_but_change_their_neighbours():
    words, _ = mandarin.read("我很好", [Given((1, 2), phones=mandarin.parse("hen3"))])
    assert [word.pronunciation for word in words] == ["wo2", "hen3", "hao3"]


def test_given_phones_may_be_english():
    words, _ = mandarin.read("打开微软", [Given((2, 4), phones=english.parse("S AO1 F T"))])
    assert (words[-1].language, words[-1].pronunciation) == ("en", "S AO1 F T")


@pytest.mark.parametrize(
    ("text", "settings", "spoken"),
    [
        ("WHO", {"respelling": "世界卫生组织"}, "世界卫生组织"),
        ("双十一", {"respelling": "11月11日"}, "十一月十一日"),
        ("三维", {"respelling": "3D"}, "三d"),
        ("hi-12", {"kind": "characters"}, "hi杠一二"),
        ("银行", {"kind": "characters"}, "银行"),
        ("1200", {"kind": "digits"}, "一二零零"),
        ("3.14", {"kind": "digits"}, "三点一四"),
        ("2024", {"kind": "cardinal"}, "两千零二十四"),
        ("-1,200.5", {"kind": "cardinal"}, "负一千二百点五"),
        ("2", {"kind": "ordinal"}, "第二"),
        ("第2", {"kind": "ordinal"}, "第二"),
        ("3/4/2024", {"kind": "date", "format": "dmy"}, "二零二四年四月三日"),
        ("3/4/2024", {"kind": "date", "format": "mdy"}, "二零二四年三月四日"),
        ("3/4", {"kind": "date"}, "三月四日"),
        ("20240305", {"kind": "date", "format": "ymd"}, "二零二四年三月五日"),
        ("1000", {"kind": "date", "format": "y"}, "一零零零年"),
        ("明天", {"kind": "date"}, "明天"),
        ("21:15", {"kind": "time"}, "二十一点十五分"),
        ("2+3/4", {"kind": "fraction"}, "二又四分之三"),
        ("3/4", {"kind": "fraction"}, "四分之三"),
        ("01:18:30", {"kind": "duration"}, "一小时十八分三十秒"),
        ("2:30", {"kind": "duration", "format": "hm"}, "两小时三十分钟"),
        ("2:30", {"kind": "duration", "format": "ms"}, "两分三十秒"),
        ("2kg", {"kind": "unit"}, "两千克"),
        ("100", {"kind": "telephone"}, "幺零零"),
        ("+86 10-1234 5678", {"kind": "telephone"}, "加八六一零一二三四五六七八"),
    ],
)
def test_a_given_stretch_is_one_word(text, settings, spoken):
    span = (2, 2 + len(text))
    words, _ = mandarin.read(f"这是{text}。", [Given(span, **settings)])
    assert [(word.written, word.span, word.punctuation) for word in words[-1:]] == [(text, span, ".")]
    assert words[-1].spoken.replace(" ", "").lower() == spoken


def test_a_stretch_respelled_as_nothing_is_reported():
    words, skipped = mandarin.read("你好", [Given((0, 2), respelling="")])
    assert (words, [(part.written, part.span) for part in skipped]) == ([], [("你好", (0, 2))])


def test_parsing_pinyin_loads_no_rules_and_no_data():
    code = "import sys; from parrotlet.text import mandarin; mandarin.parse('ni3'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if name.startswith("parrotlet.text.mandarin.")] == [
        "parrotlet.text.mandarin.pinyin"
    ]
