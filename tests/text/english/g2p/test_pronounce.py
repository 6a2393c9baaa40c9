import json
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.text import english
from parrotlet.text.english.g2p import SpokenWord, is_word, notate, pronounce
from parrotlet.text.english.g2p.dictionary import EVERYDAY, PATH
from parrotlet.text.english.g2p.table import DATA, Table, pack
from parrotlet.text.english.g2p.transcription import CONSONANTS, VOWELS, from_phones
from parrotlet.text.words import Phone

SAMPLES = Path(__file__).parents[3] / "data"
CASES = [json.loads(line) for line in (SAMPLES / "cases" / "pronounce.jsonl").read_text("utf-8").splitlines()]


def marked(sentence):
    """The result for the word between stars."""
    found = re.findall(r"(\*?)([^\s*,.?!:]+)\*?([,.?!:]?)", sentence)
    results = pronounce([SpokenWord(word, mark) for _, word, mark in found])
    return next(result for (star, _, _), result in zip(found, results, strict=True) if star)


def arpabet(sentence):
    return notate([marked(sentence if "*" in sentence else f"see *{sentence}* now").phones])


@pytest.mark.parametrize("case", [case for case in CASES if case["lang"] == "en"], ids=lambda case: case["text"])
def test_cases(case):
    words, _ = english.read(case["text"])
    assert next(word for word in words if word.written == case["word"]).pronunciation in case["phones"]


def test_words_have_the_phones_that_the_voices_were_trained_on():
    agreed = []
    for line in (SAMPLES / "english_g2p" / "spellings.tsv").read_text("utf-8").splitlines():
        sentence, tokens = line.split("\t")
        wanted = [re.findall(r"([^\W\d])(?:/(\d))?", word) for word in tokens.split("|")]
        wanted = [tuple(Phone(symbol, int(tone or 0)) for symbol, tone in word) for word in wanted]
        said = [phones for word in english.read(sentence)[0] for phones in word.phones]
        agreed += [phones in said for phones in wanted if phones]
    assert len(agreed) > 2500
    assert sum(agreed) / len(agreed) > 0.97


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("lived", "L IH1 V D"),
        ("tours", "T UH1 R Z"),
        ("permitted", "P ER0 M IH1 T IH0 D"),
        ("tensing", "T EH1 N S IH0 NG"),
        ("googled", "G UW1 G AH0 L D"),
        ("unfriendable", "AH2 N F R EH1 N D AH0 B AH0 L"),
        ("rebloggers", "R IY2 B L AA1 G ER0 Z"),
        ("cloudforest", "K L AW1 D F AO2 R AH0 S T"),
        ("criticising", "K R IH1 T AH0 S AY2 Z IH0 NG"),
        ("flavourful", "F L EY1 V ER0 F AH0 L"),
        ("Charles's", "CH AA1 R L Z IH0 Z"),
        ("boys'", "B OY1 Z"),
        ("couldn't've", "K UH1 D AH0 N T AH0 V"),
        ("Kate'll", "K EY1 T AH0 L"),
        ("nothin'", "N AH1 TH IH0 N"),
        ("sooooo", "S OW1"),
        ("résumés", "R EH1 Z AH0 M EY2 Z"),
        ("cafe\u0301", "K AE0 F EY1"),
        ("façade", "F AH0 S AA1 D"),
        ("Martín", "M AA2 R T IY1 N"),
        ("T-shirt", "T IY1 SH ER2 T"),
        ("anti-NATO", "AE2 N T AY0 N EY1 T OW0"),
    ],
)
def test_forms_of_known_words_are_not_guessed(word, phones):
    assert arpabet(word) == phones
    assert not marked(f"*{word}*").guessed


@pytest.mark.parametrize(
    ("sentence", "phones"),
    [
        ("Ask the *IT* department.", "AY2 T IY1"),
        ("GIVE *IT* BACK!", "IH1 T"),
        ("PLEASE HELP *US* NOW", "AH1 S"),
        ("JOIN THE *US* ARMY", "Y UW2 EH1 S"),
        ("*US* IT spending rose.", "Y UW2 EH1 S"),
        ("It *IS* true.", "IH1 Z"),
        ("Do *NOT* touch.", "N AA1 T"),
        ("The *WHO* said so.", "D AH2 B AH0 L Y UW0 EY2 CH OW1"),
        ("*WHO* said so?", "HH UW1"),
        ("Show your *ID* here.", "AY2 D IY1"),
        ("I *DON'T* care.", "D OW1 N T"),
        ("It is *NASA's* plan.", "N AE1 S AH0 Z"),
        ("The *FBI's* case.", "EH2 F B IY2 AY1 Z"),
        ("Two *CEOs* met.", "S IY2 IY2 OW1 Z"),
        ("It runs on *AWS*.", "EY2 D AH2 B AH0 L Y UW0 EH1 S"),
        ("She left *UCLA*.", "Y UW2 S IY2 EH2 L EY1"),
        ("Join the *YMCA*.", "W AY2 EH2 M S IY2 EY1"),
        ("Call *FLORP* today.", "F L AO1 R P"),
        ("We live in Portland, *OR*.", "OW2 AA1 R"),
        ("THE *FBI* IS HERE", "EH2 F B IY2 AY1"),
        ("Try plan *A* first.", "EY1"),
        ("*A* is for apple.", "EY1"),
        ("She got an *A*.", "EY1"),
        ("Choose *a* or b.", "EY1"),
        ("*A* dog barked.", "AH0"),
        ("We plan *a* trip.", "AH0"),
        ("He said: *A* dog barked.", "AH0"),
        ("How To Build *A* Boat", "AH0"),
        ("THIS IS *A* TEST", "AH0"),
    ],
)
def test_capitals_and_letters(sentence, phones):
    assert arpabet(sentence) == phones


@pytest.mark.parametrize(
    ("sentence", "transcription"),
    [
        ("see *the* pear", "ðə"),
        ("see *the* apple", "ði"),
        ("see *the* FBI", "ði"),
        ("see *the* US", "ðə"),
        ("go *to* bed", "tə"),
        ("go *to* Ohio", "tʊ"),
        ("I want *to*.", "tu"),
        ("we *can* go", "kæn"),
        ("yes we *can*.", "kˈæn"),
        ("the *can* fell", "kˈæn"),
        ("he said *that* we won", "ðæt"),
        ("at *that* time", "ðˈæt"),
        ("*And* so on", "ˌænd"),
    ],
)
def test_weak_and_strong_forms(sentence, transcription):
    assert from_phones(marked(sentence).phones) == transcription


def test_a_settled_word_is_kept_and_is_context():
    settled = (Phone("æ", 1), Phone("p"))
    the, word = pronounce([SpokenWord("the"), SpokenWord("zzz", phones=settled)])
    assert (from_phones(the.phones), word.phones, word.guessed) == ("ði", settled, False)


def test_spelling_can_be_forced():
    assert notate(
        [result.phones for result in pronounce([SpokenWord("am", spell=True), SpokenWord("GPUs", spell=True)])]
    ) == ("EY2 EH1 M | JH IY2 P IY2 Y UW1 Z")


def test_everyday_homographs():
    rows = [line.split("\t") for line in (SAMPLES / "english_g2p" / "homographs.tsv").read_text("utf-8").splitlines()]
    wrong = [row for row in rows if len(row) == 2 and f" {row[1]} " not in f" {arpabet(row[0])} "]
    assert len(wrong) <= 5, wrong


@pytest.mark.parametrize(
    ("sentence", "phones"),
    [
        ("PLEASE *CLOSE* THE DOOR", "K L OW1 Z"),
        ("How to *Record* Your Screen", "R AH0 K AO1 R D"),
        ("The *record's* cover was torn.", "R EH1 K ER0 D Z"),
        ("She is a *well-read* woman.", "W EH2 L R EH1 D"),
    ],
)
def test_homographs_in_other_dress(sentence, phones):
    assert arpabet(sentence) == phones


def test_unknown_words_are_guessed_and_marked():
    assert marked("*blorfish*").guessed
    assert arpabet("snarp") == "S N AA1 R P"
    assert arpabet("dtype") == "D IY1 T AY2 P"
    assert arpabet("xkcd") == "EH2 K S K EY2 S IY2 D IY1"


def test_is_word():
    assert all(map(is_word, ["cat", "CATS", "london", "iPhone", "café"]))
    assert not any(map(is_word, ["", "zorp", "getElementById"]))


LETTERS = st.characters(categories=["Lu", "Ll"], max_codepoint=0x24F) | st.sampled_from(string.ascii_letters)
PARTS = st.text(LETTERS, min_size=1, max_size=9) | st.sampled_from(["a", "A", "s", "the", "US", "read", "n", "t", "é"])
WORDS = st.builds(
    lambda first, rest, end: first + "".join(map("".join, rest)) + end,
    PARTS,
    st.lists(st.tuples(st.sampled_from("'-"), PARTS), max_size=3),
    st.sampled_from(["", "", "'"]),
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(
            SpokenWord, WORDS, st.sampled_from(["", "", ",", "?"]), st.sampled_from([False, False, True]), st.none()
        ),
        max_size=4,
    )
)
def test_any_word_gets_phones_that_the_voices_have(tokens):
    results = pronounce(tokens)
    assert len(results) == len(tokens)
    assert results == pronounce(tokens)
    for phones, _ in results:
        assert phones
        assert all(symbol in VOWELS or (symbol in CONSONANTS and tone == 0) for symbol, tone in phones)


@pytest.mark.parametrize(
    "word", ["ab" * 5000, "AB" * 5000, "a'" * 5000, "A'B'" * 2500, "ab-" * 3000 + "c", "blorp" * 30]
)
def test_very_long_words_are_said_in_full(word):
    assert len(pronounce([SpokenWord(word)])[0].phones) > len(word) / 3


def test_every_entry_is_in_the_voices_symbols():
    assert "ʔ" not in VOWELS + CONSONANTS
    pattern = re.compile(f"(?:[ˈˌ]?[{VOWELS}]|[{CONSONANTS}])+")
    entries = dict(Table(PATH).items())
    assert len(entries) > 100_000
    assert [word for word, entry in entries.items() if not pattern.fullmatch(entry.removeprefix(EVERYDAY))] == []


def test_a_table_finds_just_what_was_packed(tmp_path):
    entries = {f"wörd{n}": f"wˈɜɹd {n}" for n in range(200)}
    (tmp_path / "table").write_bytes(pack(entries))
    table = Table(tmp_path / "table")
    assert {word: table.get(word) for word in entries} == entries == dict(table.items())
    assert table.get("wörd") is table.get("örd1") is None


def test_the_data_is_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 7_500_000


def test_ordinary_words_load_no_model():
    script = (
        "import sys; from parrotlet.text import english; english.read('The cats sat.'); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
