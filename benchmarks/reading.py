"""Every figure for how well text is read, in English and in Mandarin.

    python benchmarks/reading.py FOLDER [--misses]

FOLDER holds the public test sets: tn_en_nemo.tsv, tn_en_wetext.tsv and harvard.txt, and those that reading_g2p.py
and reading_mandarin.py name. With --misses, it lists the English normalisation misses and prints no figures.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import reading_g2p
import reading_mandarin

from parrotlet.documents import read_sentences
from parrotlet.text import english

CASES = Path(__file__).parents[1] / "tests/data/cases/normalize.jsonl"
NORMALISATION_SETS = {"NeMo": "tn_en_nemo.tsv", "WeTextProcessing": "tn_en_wetext.tsv"}

# Pairs of wordings that are both in everyday use. Each is applied to the reference and to our reading alike.
WORDINGS = (
    (r"(hundred|thousand|million) and ", r"\1 "),
    (r"\boh\b", "zero"),
    (r"\bnegative\b", "minus"),
    (r"\bthe ((?:twenty |thirty )?\w+(?:st|nd|rd|th)) of ([a-z]+)", r"\2 \1"),
)


def comparable(spoken: str) -> str:
    """Without case, spaces, sentence punctuation, quotes, brackets or dashes. Digits and signs stay, and so fail."""
    return re.sub(r"""[\s,.!?;:…'’"`()<>–—，。！？；：、“”（）《》-]""", "", spoken.lower())


def in_one_wording(spoken: str) -> str:
    for pattern, replacement in WORDINGS:
        spoken = re.sub(pattern, replacement, spoken.lower())
    return comparable(spoken)


def said(text: str, language: str = "en", markup: str = "plain") -> str:
    sentences = read_sentences(text, language=language, markup=markup)
    return " ".join(word.spoken for sentence in sentences for word in sentence.words)


def verdicts(path: Path) -> Iterator[tuple[str, str, str, str]]:
    """For each row: "same", "wording" or "different"; the text; the set's reading; and ours."""
    for line in path.read_text(encoding="utf-8").splitlines():
        written, *readings = line.split("\t")
        ours = said(written)
        if comparable(ours) in map(comparable, readings):
            verdict = "same"
        else:
            verdict = "wording" if in_one_wording(ours) in map(in_one_wording, readings) else "different"
        yield verdict, written, readings[0], ours


def figures(data: Path) -> Iterator[tuple[str, str]]:
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    for language, name in (("en", "English"), ("zh", "Mandarin")):
        right = [
            comparable(said(case["text"], language, "markdown" if case["kind"] == "markdown" else "plain"))
            in map(comparable, case["say"])
            for case in cases
            if case["lang"] == language
        ]
        yield f"Reading cases, {name}", f"{sum(right)} of {len(right)}"
    for name, file in NORMALISATION_SETS.items():
        counts = Counter(verdict for verdict, *_ in verdicts(data / file))
        summary = f"{counts['same']} the same, {counts['wording']} in another wording, {counts['different']} different"
        yield f"{name} normalisation, English", f"{summary}, of {counts.total()}"
    texts = {
        "plain sentences": (data / "harvard.txt").read_text(encoding="utf-8").splitlines(),
        "the reading cases": [case["text"] for case in cases if case["lang"] == "en"],
    }
    for name, sentences in texts.items():
        yield f"English reading time, {name}", f"{min(seconds_a_word(sentences) for _ in range(5)) * 1e6:.1f} µs a word"


def seconds_a_word(sentences: list[str]) -> float:
    start = time.perf_counter()
    words = sum(len(english.read(sentence)[0]) for sentence in sentences)
    return (time.perf_counter() - start) / words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="FOLDER")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    if arguments.misses:
        for file in NORMALISATION_SETS.values():
            for verdict, *row in verdicts(arguments.data / file):
                if verdict != "same":
                    print(file, verdict, *row, sep="\t")
        return
    for part in (figures, reading_g2p.figures, reading_mandarin.figures):
        for label, figure in part(arguments.data):
            print(f"{label}: {figure}", flush=True)


if __name__ == "__main__":
    main()
