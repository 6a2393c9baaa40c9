"""Spans, skipped characters, and readings that the user has settled."""

import subprocess
import sys

import pytest

from parrotlet.text.english import parse, read
from parrotlet.text.languages import Given


def read_with(text, stretch, **reading):
    start = text.index(stretch)
    return read(text, [Given((start, start + len(stretch)), **reading)])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("“It’s $4.50,” he said.", ["It’s", "$4.50", "he", "said"]),
        ("a 5-year-old at -7°C", ["a", "5-year-old", "at", "-7°C"]),
        ("Dr.\r\n  Lee on March 3, 2021", ["Dr.", "Lee", "on", "March", "3", "2021"]),
        ("Henry VIII’s $3.2\nmillion", ["Henry", "VIII’s", "$3.2\nmillion"]),
        ("cafe\u0301 of\u00adﬁce zero\u200bwidth", ["cafe\u0301", "of\u00adﬁce", "zero\u200bwidth"]),
        ("1½ ㎡ １２", ["1½ ㎡", "１２"]),
    ],
)
def test_a_word_spans_what_was_written(text, written):
    assert [word.written for word in read(text)[0]] == written


def test_unusual_forms_are_read_as_the_ordinary_ones():
    unusual, ordinary = (
        read(text)[0] for text in ("cafe\u0301 of\u00adﬁce Ｈｉ 𝐁𝐨𝐥𝐝 10\u202f500", "café office Hi Bold 10,500")
    )
    assert [(word.spoken, word.phones) for word in unusual] == [(word.spoken, word.phones) for word in ordinary]


def test_what_cannot_be_spoken_is_reported_in_runs():
    words, skipped = read("Hi 👩\u200d👧❤️ Привет\x07 ο λόγος 你好 or π")
    assert [word.spoken for word in words] == ["Hi", "or", "pi"]
    assert [item.written for item in skipped] == ["👩\u200d👧❤️", "Привет\x07", "ο", "λόγος", "你好"]


def test_spelled_letters_are_said_by_name():
    assert read("7 am")[0][0].pronunciation.split(" | ")[1].startswith("EY")
    assert read("I am here")[0][1].pronunciation.endswith("0 M")


@pytest.mark.parametrize(
    ("text", "stretch", "phones", "written", "pronunciation"),
    [
        ("Nguyen left", "Nguyen", "W IH1 N", "Nguyen", "W IH1 N"),
        ("Nguyen's hat", "Nguyen", "W IH1 N", "Nguyen's", "W IH1 N Z"),
        ("Bach’s hat", "Bach", "B AA1 K", "Bach’s", "B AA1 K S"),
        ("Xu's hat", "Xu", "SH UW1 SH", "Xu's", "SH UW1 SH IH0 Z"),
        ("Bo'll go", "Bo", "B OW1", "Bo'll", "B OW1 L"),
        ("C++ is", "C++", "S IY1 | P L AH1 S", "C++", "S IY1 | P L AH1 S"),
    ],
)
def test_given_phones_are_kept_and_take_an_ending(text, stretch, phones, written, pronunciation):
    word = read_with(text, stretch, phones=parse(phones))[0][0]
    assert (word.written, word.pronunciation, word.guessed) == (written, pronunciation, False)


def test_a_respelling_is_one_word_among_the_usual_ones():
    words, _ = read_with("Dr. Ng's W3C paid $5.", "W3C", respelling="web 3 group")
    assert [word.spoken for word in words] == ["doctor", "Ng's", "web three group", "paid", "five dollars"]


def test_a_respelled_abbreviation_keeps_its_stop():
    word = read_with("St. John", "St", respelling="sin")[0][0]
    assert (word.written, word.spoken, word.punctuation) == ("St.", "sin", "")


def test_an_emoji_that_is_given_a_reading_is_not_skipped():
    words, skipped = read_with("I ❤️😀 it", "❤️", respelling="love")
    assert [word.spoken for word in words] == ["I", "love", "it"]
    assert [item.written for item in skipped] == ["😀"]


@pytest.mark.parametrize(
    ("kind", "order", "text", "spoken"),
    [
        ("characters", None, "aB-3", "a b dash three"),
        ("digits", None, "1984", "one nine eight four"),
        ("cardinal", None, "1984", "one thousand nine hundred eighty four"),
        ("cardinal", None, "-2.5", "minus two point five"),
        ("cardinal", None, "XL", "forty"),
        ("ordinal", None, "3", "third"),
        ("ordinal", None, "21st", "twenty first"),
        ("ordinal", None, "iv", "fourth"),
        ("date", "dmy", "01/02/2003", "the first of february two thousand three"),
        ("date", "mdy", "01/02/2003", "january second two thousand three"),
        ("date", "ym", "2003-02", "february two thousand three"),
        ("date", "y", "1100", "eleven hundred"),
        ("date", None, "20030201", "february first two thousand three"),
        ("date", None, "3/4", "march fourth"),
        ("date", None, "3/2024", "march twenty twenty four"),
        ("date", "mdy", "soon", "soon"),
        ("time", None, "1430", "fourteen thirty"),
        ("time", "hms12", "2:30pm", "two thirty p m"),
        ("telephone", None, "+1 (555) 0100", "plus one five five five zero one zero zero"),
        ("date", "yyyymmdd", "20240305", "march fifth twenty twenty four"),
        ("date", "ymd", "240305", "march fifth twenty four"),
        ("date", "md", "0922", "september twenty second"),
        ("date", "ym", "202403", "march twenty twenty four"),
        ("fraction", None, "2+3/4", "two and three quarters"),
        ("fraction", None, "24/7", "twenty four sevenths"),
        ("fraction", None, "-1/2", "minus one half"),
        ("fraction", None, "3/1000", "three thousandths"),
        ("duration", None, "01:18:30", "one hour eighteen minutes and thirty seconds"),
        ("duration", "ms", "01:18", "one minute and eighteen seconds"),
        ("duration", None, "00:45", "forty five minutes"),
        ("telephone", None, "+44 12x34", "plus four four one two extension three four"),
        ("unit", None, "10 foot", "ten feet"),
    ],
)
def test_say_as(kind, order, text, spoken):
    words, _ = read_with(f"Say {text} now", text, kind=kind, format=order)
    assert [(word.written, word.spoken) for word in words] == [("Say", "Say"), (text, spoken), ("now", "now")]


def test_a_plain_sentence_loads_no_rules_for_numbers():
    script = (
        "import sys; from parrotlet.text.english import read; read('A cat slept, and left.');"
        "print([name for name in sys.modules if '.english.rules.' in name])"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == "['parrotlet.text.english.rules.abbreviations']"


def test_a_short_month_sounds_like_the_month():
    short, full = (read(f"An {month} 3 party")[0][1] for month in ("Aug.", "August"))
    assert (short.spoken, short.phones) == ("august", full.phones)
    assert short.pronunciation.split()[0].endswith("1")
