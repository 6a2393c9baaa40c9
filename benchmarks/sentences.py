"""How well text is cut into sentences, beside sentencex if it is installed.

    python benchmarks/sentences.py en_ewt-ud-test.conllu

The file is a treebank from Universal Dependencies, whose sentences are joined into their paragraphs and cut again.
"""

import argparse
import importlib.util
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from parrotlet.text.sentences import sentence_end


def paragraphs_of(treebank: Path) -> list[list[str]]:
    parts = re.split(r"(?m)^# new(?:par|doc)\b", treebank.read_text(encoding="utf-8"))
    return [sentences for part in parts if (sentences := re.findall(r"(?m)^# text = (.*)", part))]


def split(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end, gap = sentence_end(text, start, start, complete=True)
        end = end if gap else len(text)
        yield text[start:end]
        start = end


def boundaries(sentences: list[str]) -> set[int]:
    """Counted in letters and digits, so that it does not matter which side a quote or a space falls."""
    places = list(itertools.accumulate(sum(map(str.isalnum, sentence)) for sentence in sentences))
    return set(places) - {0, places[-1]}


def score(name: str, splitter: Callable[[str], Iterator[str]], paragraphs: list[list[str]]) -> None:
    right = found = wanted = 0
    for sentences in paragraphs:
        truth, guess = boundaries(sentences), boundaries(list(splitter(" ".join(sentences))))
        right, found, wanted = right + len(truth & guess), found + len(guess), wanted + len(truth)
    print(f"{name}: precision {right / found:.1%}, recall {right / wanted:.1%} of {wanted} boundaries")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    paragraphs = paragraphs_of(parser.parse_args().treebank)
    score("parrotlet", split, paragraphs)
    if importlib.util.find_spec("sentencex"):
        import sentencex

        score("sentencex", lambda text: sentencex.segment("en", text), paragraphs)


if __name__ == "__main__":
    main()
