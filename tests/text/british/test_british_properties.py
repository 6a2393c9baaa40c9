"""What holds for any text at all."""

import itertools
import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.text import english
from parrotlet.text.british import notate, parse, read
from parrotlet.text.british.dictionary import PATH, say
from parrotlet.text.british.notation import SYMBOLS, VOWELS, stressed, to_phones
from parrotlet.text.english.g2p.table import Table
from parrotlet.text.english.g2p.transcription import from_phones
from parrotlet.text.languages import Given, Kind

VISIBLE = """
    0 1 3 00 007 12 25 105 0800 2005 1,005 7.45 09.30 0.5 03/04 /2021 2-0 1st ½ ２ £ $ p pcm pt pm st % - – / : . , !
    SW1A 1AA B33 Det Con Gdns Cl Beds plc at on won of the to a A Z R s 's 'll er ing ly April far water record laugh
    ( ' well- U.S. www com café ß 😀 中 th' shh
"""
PIECES = [*VISIBLE.split(), *"\u0301\u00a0\n", *" " * 30]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
SETTINGS = settings(max_examples=600, deadline=None, derandomize=True, database=None)


@st.composite
def texts_with_given(draw):
    text = draw(TEXTS)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
    phones = [parse("/ˈwɔːtə kɑː/"), parse("/bɒks/"), parse("/hɒt/"), english.parse("W AO1 T ER0"), english.parse("R")]
    readings = st.one_of(
        st.fixed_dictionaries({"respelling": TEXTS}),
        st.fixed_dictionaries({"phones": st.sampled_from(phones)}),
        st.fixed_dictionaries({"kind": st.sampled_from(get_args(Kind)), "format": st.sampled_from([None, "mdy"])}),
    )
    return text, [Given(span, **draw(readings)) for span in zip(cuts[::2], cuts[1::2], strict=False)]


def check(text, given=()):
    words, skipped = read(text, given)
    assert all(item.written == text[slice(*item.span)] != "" for item in [*words, *skipped])
    assert all(first.span[1] <= second.span[0] for first, second in itertools.pairwise(words))
    covered = {at for item in [*words, *skipped] for at in range(*item.span)}
    assert not [c for at, c in enumerate(text) if c.isalnum() and at not in covered and c not in "ʼʻʹº"]
    for word in words:
        assert word.language == "en-GB"
        assert word.phones
        assert all(word.phones)
        assert re.fullmatch(r"[^\W\d_](?:[^\W\d_]|['-]| (?! ))*", word.spoken)
        for phone in itertools.chain(*word.phones):
            assert phone.symbol in SYMBOLS
            assert not phone.tone or phone.symbol[0] in VOWELS
    return words


@SETTINGS
@given(TEXTS)
def test_any_text_is_read_and_its_notation_is_taken_back(text):
    for word in check(text):
        assert parse(notate(word.phones)) == tuple(to_phones(stressed(from_phones(group))) for group in word.phones)


@SETTINGS
@given(texts_with_given())
def test_any_stretch_can_be_settled(case):
    check(*case)


@settings(SETTINGS, max_examples=300)
@given(st.lists(st.sampled_from(VISIBLE.split()), max_size=8))
def test_the_kind_of_white_space_changes_nothing(pieces):
    def heard(space):
        return [(word.spoken, word.phones, word.punctuation) for word in read(space.join(pieces))[0]]

    assert heard(" ") == heard("\r\n  ") == heard("\t")


@pytest.mark.parametrize("unit", ["7", "1.", "1-", "a", "a.", "a-", "£1 ", "at 7.45 ", "é"])
def test_a_very_long_run_becomes_words_short_enough_to_speak(unit):
    assert all(sum(map(len, word.phones)) < 300 for word in check(unit * 3000))


def test_the_table_holds_only_the_voices_symbols():
    for word, entry in Table(PATH).items():
        for american in entry.split()[::2]:
            assert SYMBOLS.issuperset(phone.symbol for phone in to_phones(say(word, american))), word
