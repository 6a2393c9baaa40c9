"""Written sentences and the words said for them. The tables are model-labelled."""

import json
import re
from pathlib import Path

import pytest

from parrotlet.documents import read_sentences
from parrotlet.text.english import read

DATA = Path(__file__).parents[2] / "data"
CASES = [
    json.loads(line)
    for name in ("cases/normalize.jsonl", "english/reported.jsonl")
    for line in (DATA / name).read_text(encoding="utf-8").splitlines()
]
READINGS = [line.split("\t") for line in (DATA / "english/readings.tsv").read_text(encoding="utf-8").splitlines()]


def letters(spoken):
    return re.sub("[ '-]", "", spoken.lower())


@pytest.mark.parametrize("case", [case for case in CASES if case["lang"] == "en"], ids=lambda case: case["text"])
def test_case_is_read_in_an_accepted_way(case):
    markup = "markdown" if case["kind"] == "markdown" else "plain"
    words = [word for sentence in read_sentences(case["text"], language="en", markup=markup) for word in sentence.words]
    assert letters(" ".join(word.spoken for word in words)) in map(letters, case["say"])


@pytest.mark.parametrize(("written", "spoken"), READINGS, ids=[written for written, _ in READINGS])
def test_sentence_is_read_word_for_word(written, spoken):
    words, skipped = read(written)
    assert " ".join(word.spoken for word in words).lower().replace("-", " ") == spoken
    assert not skipped


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("Wait... what?! No!!!", "Wait… what? No!"),
        ("Well . . . fine", "Well… fine"),
        ("It is (I think) fine.", "It is, I think, fine."),
        ("He left (at last).", "He left, at last."),
        ("Yes -- no - maybe—so", "Yes— no— maybe— so"),
        ('"Stop," she said; "now!"', "Stop, she said; now!"),
        ("...and so, , on", "and so, on"),
        ("Dr. J. K. Lee of the U.S. Navy", "doctor j k Lee of the u s Navy"),
        ("Bring pens, etc.", "Bring pens, et cetera."),
        ("It shuts at 5 p.m. The rest is yours", "It shuts at five p m. The rest is yours"),
        ("Call 555-0142.", "Call five five five, zero one four two."),
        ("File > Save", "File, Save"),
        ("## **Bold** _and_ `code` ~~gone~~", "Bold and code gone"),
    ],
)
def test_marks_become_one_pause(text, heard):
    assert " ".join(word.spoken + word.punctuation for word in read(text)[0]) == heard
