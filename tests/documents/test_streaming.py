"""What holds for any text, however it arrives."""

import itertools
import tracemalloc
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.documents import MARKUPS, read_sentences
from parrotlet.errors import InputError
from parrotlet.text.sentences import LONGEST_SENTENCE

PROSE = [
    *"The cat Dr. No. no. p.m. U.S. J. I IV 5 1. 12.5 $4 Chapter exam- ple said 你好 第一章 é 😀 Ж".split(),
    *" .,!?…。！“”\"'()《》-*#>\n\r\t\xad\u3000",
    *[" ", " ", ". ", "\n\n", "\r\n", "* * *", "word " * 70],
]
MARKDOWN = [
    *"[]_`~|\\<&:{",
    *"** ``` ](a) ![ [^1] --- === &amp; :tada: <!-- --> $ $$ == ^ \\( \\) \\frac{".split(),
    "- ",
    "# ",
    "    ",
    "[a]: /b",
]
HTML = [
    *"<p> </p> <br> <h1> </h1> <ol> <li> <td> <pre> </pre> <nav> </nav> <sup> </sup> <script> &nbsp; &#10; < &".split(),
    '<img alt="A b">',
    *"<sub> <span> </span> <math> <msup> &amp".split(),
]
SSML_ELEMENTS = [
    "<p>{}</p>",
    "<s>{}</s>",
    '{}<break time="10ms"/>',
    '{}<break strength="none"/>',
    '<mark name="m"/>{}',
    "{}&amp;",
    '<prosody rate="95%">{}</prosody>',
    '<voice name="finch">{}</voice>',
    '<lang xml:lang="zh">{}</lang>',
    '<sub alias="Dr. Who">{}</sub>',
    '<say-as interpret-as="characters">{}</say-as>',
]


def joined(pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=30).map("".join)


def in_element(inner):
    return st.builds(
        lambda form, parts: form.format("".join(parts)), st.sampled_from(SSML_ELEMENTS), st.lists(inner, max_size=4)
    )


TEXTS = {
    "plain": joined(PROSE),
    "markdown": joined(PROSE + MARKDOWN * 2 + HTML),
    "html": joined(PROSE + HTML * 2),
    "subtitles": joined([*PROSE, *["\n00:01.000 --> 00:02.000\n", "<i>", "&amp;", "WEBVTT\n", "NOTE"] * 4]),
    "ssml": st.recursive(joined(PROSE), in_element, max_leaves=8),
}
seeded = settings(max_examples=250, deadline=None, derandomize=True, database=None)


def outcome(text, markup):
    with warnings.catch_warnings(action="ignore"):
        try:
            return list(read_sentences(text, markup=markup))
        except InputError as error:
            assert markup == "ssml"  # nothing else may refuse a short text
            return str(error)


@pytest.mark.parametrize("markup", MARKUPS)
@seeded
@given(data=st.data())
def test_fragments_change_nothing_and_spans_are_in_order(markup, data):
    text = data.draw(TEXTS[markup])
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    whole = outcome(text, markup)
    assert outcome([text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)])], markup) == whole
    assert outcome(iter(text), markup) == whole
    if isinstance(whole, list):
        places = [place for sentence in whole for word in sentence.words for place in word.span]
        assert [0, *places, len(text)] == sorted([0, *places, len(text)])


@seeded
@given(TEXTS["plain"])
def test_plain_text_loses_nothing(text):
    parts = [part for sentence in read_sentences(text) for part in sentence.words + sentence.skipped]
    assert all(text[slice(*part.span)] == part.written for part in parts)
    covered = {place for part in parts for place in range(*part.span)}
    assert all(place in covered for place, character in enumerate(text) if character.isalnum())


@pytest.mark.parametrize(
    ("markup", "arrived"),
    [
        ("plain", "Hello there. "),
        ("plain", "A heading\n\n"),
        ("plain", "你好。"),
        ("plain", "<speak>Hello there<break/>"),
        ("markdown", "**Hello there.** "),
        ("markdown", "*It is [here](a.md). "),
        ("markdown", "It is $5. "),
        ("markdown", "## A heading\n"),
        ("markdown", "1. An item\n2. T"),
        ("html", "<p>Hello <b>there</b>. "),
        ("ssml", '<speak><voice name="finch">Hello there. '),
    ],
)
def test_a_sentence_comes_without_waiting_for_more(markup, arrived):
    def fragments():
        yield from arrived
        pytest.fail("waited for more text")

    assert next(read_sentences(fragments(), markup=markup)).words


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("unit", ["word ", "7", "[a", "字", "😀", "Dr. ", "a\n"])
def test_text_with_no_end_does_not_pile_up(markup, unit):
    arrived = itertools.count()
    endless = (character for character, _ in zip(itertools.cycle(unit), arrived, strict=False))
    *_, sentence = itertools.islice(read_sentences(endless, markup=markup), 4)
    assert next(arrived) - (sentence.words or sentence.skipped)[-1].span[1] < 2 * LONGEST_SENTENCE


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("unit", [" ", "\n", "*", "("])
def test_silent_text_takes_no_memory(markup, unit):
    def peak(hundreds):
        tracemalloc.start()
        assert not any(each.words for each in read_sentences(itertools.repeat(unit * 100, hundreds), markup=markup))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(30) + 10_000 > peak(200)
