"""What holds for any text at all."""

import itertools
import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.text.english import parse, read
from parrotlet.text.languages import Given, Kind

# Random characters seldom make a date or a price, so texts are also built from the pieces that rules look for.
VISIBLE = """
    0 1 2 5 00 007 12 31 99 555 800 1984 2024 000 1,000 3.14 .5 1/2 ½ ² ⁻³ 12:30 1st 2nd 80s 12345678901234
    $ £ € ¥ ¢ US$ USD Rs % ° °C ℃ ㎡ + - – — − / \\ : ; . ... , ! ? ( ) [ ] < > = * ^ ~ # @ & _ | ' " ’ x ×
    a A I V X II IV iv s d m k M p in am p.m. kg ft lb sq million th e T Z N W No Dr St Mr Jan May Sat Mon
    the of to and on Henry Chapter code call Room version http:// www com e.g. U.S. 's Ph.D. getId MP3 café ß
    π Ω λόγος 😀 中 ﬁ Ⅳ １
    ★ ☆ ⭐ 'll n't 'ouse th' b-but l d. inst. fl. ft. in. two half .38 0,5 1'000 --all
"""
PIECES = [*VISIBLE.split(), *"\u0301\u00ad\u200b\u00a0\n\x00", *" " * 40]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
HELLO = parse("HH AH0 L OW1")
SETTINGS = settings(max_examples=800, deadline=None, derandomize=True, database=None)


@st.composite
def texts_with_given(draw):
    text = draw(TEXTS)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
    kinds = st.sampled_from(get_args(Kind))
    readings = st.one_of(
        st.fixed_dictionaries({"respelling": TEXTS}),
        st.just({"phones": HELLO}),
        st.fixed_dictionaries({"kind": kinds, "format": st.sampled_from([None, "mdy", "dm", "y", "d", "nonsense"])}),
    )
    return text, [Given(span, **draw(readings)) for span in zip(cuts[::2], cuts[1::2], strict=False)]


def check(text, given=()):
    words, skipped = read(text, given)
    for items in (words, skipped):
        assert all(0 <= item.span[0] < item.span[1] <= len(text) for item in items)
        assert all(item.written == text[slice(*item.span)] for item in items)
        assert all(first.span[1] <= second.span[0] for first, second in itertools.pairwise(items))
    covered = {at for item in [*words, *skipped] for at in range(*item.span)}
    assert not [c for at, c in enumerate(text) if c.isalnum() and at not in covered and c not in "ʼʻʹº"]
    for word in words:
        assert word.phones
        assert all(word.phones)
        assert word.punctuation in ["", *",.!?;:—…"]
        assert re.fullmatch(r"[^\W\d_](?:[^\W\d_]|['-]| (?! ))*", word.spoken)
    return words


@SETTINGS
@given(TEXTS)
def test_any_text_is_read_and_nothing_speakable_is_lost(text):
    check(text)


@SETTINGS
@given(texts_with_given())
def test_any_stretch_can_be_settled(case):
    check(*case)


@settings(SETTINGS, max_examples=300)
@given(st.lists(st.sampled_from([piece for piece in PIECES if not piece.isspace()]), max_size=8))
def test_the_kind_of_white_space_changes_nothing(pieces):
    def heard(space):
        return [(word.spoken, word.punctuation) for word in read(space.join(pieces))[0]]

    assert heard(" ") == heard("\r\n  ") == heard("\t")


@pytest.mark.parametrize("unit", ["7", "1.", "1-", "(", "a", "a.", "x/", "$1 ", "é"])
def test_a_very_long_run_becomes_words_short_enough_to_speak(unit):
    words = check(unit * 3000)
    assert all(sum(map(len, word.phones)) < 300 for word in words)
