import pytest

from parrotlet.errors import InputError
from parrotlet.text.english.g2p import notate, parse
from parrotlet.text.english.g2p.dictionary import EVERYDAY, PATH
from parrotlet.text.english.g2p.ipa import parse_ipa
from parrotlet.text.english.g2p.syllables import parse_syllables
from parrotlet.text.english.g2p.table import Table
from parrotlet.text.english.g2p.transcription import from_phones, to_phones


@pytest.mark.parametrize(
    ("arpabet", "transcription"),
    [
        ("W AO1 T ER0", "wˈɔTəɹ"),
        ("AH0 T AE1 K", "ətˈæk"),
        ("B AH1 T AH0 N", "bˈʌtn"),
        ("B AA1 T AH0 L", "bˈɑTᵊl"),
        ("R OW1 Z IH0 Z", "ɹˈOzᵻz"),
        ("W EY1 T IH0 D", "wˈATᵻd"),
        ("B ER1 D", "bˈɜɹd"),
        ("DH AH0", "ðə"),
    ],
)
def test_arpabet_both_ways(arpabet, transcription):
    assert parse(arpabet) == (to_phones(transcription),)
    assert notate([to_phones(transcription)]) == arpabet


def test_a_word_with_any_stress_is_written_with_a_main_one():
    assert notate([to_phones("ɡˌO"), to_phones("ˌʌp")]) == "G OW1 | AH1 P"


def test_arpabet_may_lack_stress_and_capitals():
    assert notate(parse("k ae t | d ao g")) == "K AE1 T | D AO1 G"


@pytest.mark.parametrize(("notation", "named"), [("K AE1 TT", "'TT'"), ("K AE3 T", "'AE3'"), (" | ", "no phones")])
def test_bad_arpabet_is_named(notation, named):
    with pytest.raises(InputError, match=named):
        parse(notation)


def test_what_is_printed_reads_back_the_same():
    entries = [entry.removeprefix(EVERYDAY) for _, entry in Table(PATH).items()][::10]
    printed = [notate([to_phones(entry)]) for entry in entries]
    assert [text for text in printed if notate(parse(text)) != text] == []


@pytest.mark.parametrize(
    ("ipa", "transcriptions"),
    [
        ("/təˈmeɪtoʊ/", "təmˈATO"),
        ("təˈmɑːtəʊ", "təmˈɑTO"),
        ("[ˈt͡ʃɛl.oʊ]", "ʧˈɛlO"),
        ("/ˈwɝ.stɚ/", "wˈɜɹstəɹ"),
        ("/bɜːd/", "bˈɜɹd"),
        ("/ˈbərd/", "bˈɜɹd"),
        ("/heə(r)/", "hˈɛɹ"),
        ("ˈbɑt̬l̩", "bˈɑTᵊl"),
        ("/'get/", "ɡˈɛt"),
        ("/nuː ˈjɔːrk/", "nˈu jˈɔɹk"),
        ("/bax/", "bˈɑk"),
        ("/kaˈfe/", "kɑfˈA"),
    ],
)
def test_ipa(ipa, transcriptions):
    assert " ".join(map(from_phones, parse_ipa(ipa))) == transcriptions


@pytest.mark.parametrize(("ipa", "named"), [("/kǁa/", "ǁ"), ("//", "no phones")])
def test_bad_ipa_is_named(ipa, named):
    with pytest.raises(InputError, match=named):
        parse_ipa(ipa)


@pytest.mark.parametrize(
    ("respelling", "arpabet"),
    [("kuh-MAH-luh", "K AH0 M AA1 L AH0"), ("shiv-AWN", "SH IH0 V AO1 N"), ("KEEN-wah", "K IY1 N W AA0")],
)
def test_capitals_mark_the_stress_of_a_respelling(respelling, arpabet):
    assert notate(parse_syllables(respelling)) == arpabet


@pytest.mark.parametrize("respelling", ["chat-GPT", "open-AI", "engine-x", "U-S-A", "New-York"])
def test_other_respellings_are_left_as_words(respelling):
    assert parse_syllables(respelling) is None
