"""Tables of sentences, all model-labelled. In pronunciations.tsv, brackets mark the characters that are checked."""

import json
from pathlib import Path

import pytest

from parrotlet.documents import read_sentences
from parrotlet.text import mandarin

DATA = Path(__file__).parents[2] / "data"


def table(name):
    return [line.split("\t") for line in (DATA / "mandarin" / name).read_text(encoding="utf-8").splitlines()]


def cases(name, answer):
    rows = map(json.loads, (DATA / name).read_text(encoding="utf-8").splitlines())
    return [pytest.param(row, id=row["kind"]) for row in rows if row["lang"] == "zh" and answer in row]


def said(words):
    return "".join(word.spoken for word in words).replace(" ", "").replace("-", "").lower()


def pinyin_of(text, start, end):
    syllables = []
    for word in mandarin.read(text)[0]:
        if word.span[0] < end and start < word.span[1]:
            stop = None if word.span[1] <= end else end - word.span[0]
            syllables += word.pronunciation.split()[max(start - word.span[0], 0) : stop]
    return " ".join(syllables)


@pytest.mark.parametrize("case", cases("cases/normalize.jsonl", "say") + cases("mandarin/reported.jsonl", "say"))
def test_common_reading_cases(case):
    sentences = read_sentences(
        case["text"], language="zh", markup="markdown" if case["kind"] == "markdown" else "plain"
    )
    assert said(word for sentence in sentences for word in sentence.words) in [
        s.replace(" ", "").lower() for s in case["say"]
    ]


@pytest.mark.parametrize("case", cases("cases/pronounce.jsonl", "phones") + cases("mandarin/reported.jsonl", "phones"))
def test_common_pronunciation_cases(case):
    start = case["text"].index(case["word"])
    assert pinyin_of(case["text"], start, start + len(case["word"])) in case["phones"]


@pytest.mark.parametrize("item", ["1、Git", "（1）Git", "1）Git"])
def test_a_list_of_english_names_is_numbered_in_mandarin(item):
    sentences = read_sentences(f"工具如下。\n\n{item}\n\n它很好。")
    assert said(word for sentence in sentences for word in sentence.words) == "工具如下一git它很好"


@pytest.mark.parametrize(("text", "spoken"), table("readings.tsv"))
def test_readings(text, spoken):
    words, skipped = mandarin.read(text)
    assert (said(words), skipped) == (spoken, [])


@pytest.mark.parametrize(("marked", "pinyin"), table("pronunciations.tsv"))
def test_pronunciations(marked, pinyin):
    assert pinyin_of(marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1) == pinyin
