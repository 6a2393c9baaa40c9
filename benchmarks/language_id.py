"""How often text in another language is noticed, and how often English is taken for one.

    python benchmarks/language_id.py LANGUAGES [NOVEL ...]

LANGUAGES has a folder for each language, named by its code, with a test.txt of a sentence to a line. Each sentence is
read alone, and again after a paragraph of English. A NOVEL is a text file, or a folder of a book's .xhtml pages, in
English. Every alarm in one is printed, since it may be a true quotation.
"""

import argparse
from pathlib import Path

from parrotlet.documents import read_sentences
from parrotlet.text.language_id import NAMES
from parrotlet.text.words import Sentence, Skipped

LEAST_WORDS = 8
ENGLISH = "It was late when they came home. She had lost the key. They could not get in.\n\n"


def alarms(sentences: list[Sentence]) -> list[Skipped]:
    return [each for sentence in sentences for each in sentence.skipped if each.reason.startswith("text in")]


def score_language(path: Path) -> None:
    lines = path.read_text("utf-8").splitlines()
    long = [line for line in lines if len(line.split()) >= LEAST_WORDS]
    short = [line for line in lines if len(line.split()) < LEAST_WORDS]

    def noticed(texts: list[str], before: str = "", name: str = "") -> str:
        found = [alarms(list(read_sentences(before + text))) for text in texts]
        return f"{sum(any(name in each.reason for each in own) for own in found)}/{len(texts)}"

    print(
        f"{path.parent.name}: of {LEAST_WORDS} words or more, noticed {noticed(long)}, "
        f"named {noticed(long, name=NAMES[path.parent.name])}, after English {noticed(long, ENGLISH)}; "
        f"shorter, noticed {noticed(short)}"
    )


def score_novel(path: Path) -> None:
    pages, markup = (sorted(path.glob("*.xhtml")), "html") if path.is_dir() else ([path], "plain")
    count, found = 0, []
    for page in pages:
        sentences = list(read_sentences(page.read_text("utf-8"), markup=markup))
        count += len(sentences)
        found += alarms(sentences)
    print(f"{path.name}: {len(found)} alarms in {count:,} sentences")
    for each in found:
        print(f"  {each.reason}: {' '.join(each.written.split())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", type=Path)
    parser.add_argument("novels", type=Path, nargs="*")
    arguments = parser.parse_args()
    for path in sorted(arguments.languages.glob("*/test.txt")):
        score_language(path)
    for novel in arguments.novels:
        score_novel(novel)


if __name__ == "__main__":
    main()
