"""How well Mandarin is read: polyphones, and numbers and symbols.

    python benchmarks/reading_mandarin.py FOLDER [--misses]

FOLDER holds polyphone_cpp_test.tsv, tn_zh_paddle.tsv, tn_zh_nemo.tsv and tn_zh_wetext.tsv.
"""

import argparse
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from parrotlet.text import mandarin
from parrotlet.text.mandarin.pinyin import syllables_of
from parrotlet.text.mandarin.polyphones import choose_readings
from parrotlet.text.mandarin.polyphones.network import choices
from parrotlet.text.mandarin.tokenizer import tokenize
from parrotlet.text.mandarin.utterance import Utterance

NORMALISATION_SETS = {"NeMo": "tn_zh_nemo.tsv", "WeTextProcessing": "tn_zh_wetext.tsv"}


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def said(text: str) -> str:
    return plain("".join(word.spoken for word in mandarin.read(text)[0]))


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).lower()


def syllable_at(marked: str) -> str:
    """What is said for the character between two ▁ marks."""
    position = marked.index("▁")
    for word in mandarin.read(marked.replace("▁", ""))[0]:
        if word.span[0] <= position < word.span[1] and word.language == "zh":
            syllables = []
            for syllable in (syllable for group in word.phones for syllable in syllables_of(group)):
                is_erhua = syllable[-2] == "r" and syllable[:-1] != "er"
                syllables += [syllable[:-2] + syllable[-1], "r5"] if is_erhua else [syllable]
            # Counted from the end, since a word such as 30万 may begin with digits.
            return syllables[max(position - word.span[1], -len(syllables))]
    return ""


def polyphone_results(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each sentence with its label and the answer. The labels are before sandhi, so a raised third tone is put back."""
    for marked, label in rows(path):
        label, answer = label.replace("u:", "v"), syllable_at(marked)
        if label.endswith("3") and answer == label[:-1] + "2":
            answer = before_sandhi(marked)
        yield marked, label, answer


def before_sandhi(marked: str) -> str:
    """Asked of the front end, since a second tone may also be another reading: 蒙 is méng or měng."""
    tokens = tokenize(marked.replace("▁", ""), ())
    utterance = Utterance(tokens)
    choose_readings(utterance)
    position = marked.index("▁")
    token, place = next(pair for pair in zip(tokens, utterance.places, strict=True) if position in range(*pair[0].span))
    return utterance.syllables[place[position - token.span[1]]]


def is_lightened(marked: str, label: str, answer: str) -> bool:
    """Whether the answer is the label in a neutral tone that CPP has no class for: it labels 认识 shi2, never shi5."""
    return answer == label[:-1] + "5" and answer not in choices(marked.split("▁")[1])


def normalisation_misses(path: Path) -> Iterator[tuple[str, str, str]]:
    for written, *readings in rows(path):
        if said(written) not in map(plain, readings):
            yield written, plain(readings[0]), said(written)


def figures(data: Path) -> Iterator[tuple[str, str]]:
    results = list(polyphone_results(data / "polyphone_cpp_test.tsv"))
    right = sum(answer == label for _, label, answer in results)
    light = sum(answer != label and is_lightened(marked, label, answer) for marked, label, answer in results)
    yield "CPP polyphones, test split", f"{right / len(results):.2%} of {len(results)}"
    yield "CPP, allowing the neutral tones that it cannot label", f"{(right + light) / len(results):.2%}"

    paddle = data / "tn_zh_paddle.tsv"
    errors = sum(Levenshtein.distance(wanted, got) for _, wanted, got in normalisation_misses(paddle))
    length = sum(len(plain(row[1])) for row in rows(paddle))
    yield "PaddleSpeech normalisation, character errors", f"{errors / length:.2%} ({errors} of {length})"
    for name, file in NORMALISATION_SETS.items():
        total = len(rows(data / file))
        yield f"{name} normalisation, Mandarin", f"{total - len(list(normalisation_misses(data / file)))} of {total}"

    sentences = [marked.replace("▁", "") for marked, _, _ in results]
    start = time.perf_counter()
    for sentence in sentences:
        mandarin.read(sentence)
    yield (
        "Mandarin reading time",
        f"{(time.perf_counter() - start) / sum(map(len, sentences)) * 1e6:.0f} µs a character",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--misses", action="store_true", help="list the wrong readings in place of the figures")
    options = parser.parse_args()
    if options.misses:
        for file in ("tn_zh_paddle.tsv", *NORMALISATION_SETS.values()):
            for miss in normalisation_misses(options.folder / file):
                print(file, *miss, sep="\t")
    else:
        for label, figure in figures(options.folder):
            print(f"{label}: {figure}")
