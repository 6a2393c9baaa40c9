"""How well English words are pronounced: homographs, the voices' own conventions, and speed.

    python benchmarks/reading_g2p.py DATA

DATA is the folder that holds `homograph_eval.tsv`, from WikipediaHomographData.
"""

import argparse
import csv
import difflib
import itertools
import re
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

from parrotlet.text import english
from parrotlet.text.english.g2p import SpokenWord, pronounce
from parrotlet.text.english.g2p.transcription import demoted, from_phones
from parrotlet.text.english.g2p.word import guess
from parrotlet.text.words import Phone, Word

SAMPLES = Path(__file__).parent.parent / "tests" / "data" / "english_g2p"


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _share(results: list[bool]) -> str:
    return f"{statistics.mean(results):.1%} of {len(results):,}"


def _word_at(sentence: str, place: int) -> Word:
    return next(word for word in english.read(sentence)[0] if word.span[1] > place)


def wikipedia_homographs(data: Path, split: str) -> list[bool]:
    """Whether each sentence, read by the whole front end, has the sound of its labelled sense."""
    sounds = {row["wordid"]: row["sounds"] for row in _rows(SAMPLES / "wikipedia_senses.tsv")}
    results = []
    for row in _rows(data / f"homograph_{split}.tsv"):
        start = len(row["sentence"].encode()[: int(row["start"])].decode())
        word = _word_at(row["sentence"], start)
        said, wanted = "".join(map(from_phones, word.phones)), sounds[row["wordid"]]
        if word.written.lower() == row["homograph"]:
            results.append(said == wanted)
        else:  # it is part of a longer word, which may have taken its main stress
            results.append(wanted in said or demoted(wanted) in said)
    return results


def everyday_homographs() -> list[bool]:
    results = []
    for line in (SAMPLES / "homographs.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            sentence, phones = line.split("\t")
            results.append(
                f" {phones} " in f" {_word_at(sentence.replace('*', ''), sentence.index('*')).pronunciation} "
            )
    return results


def spellings() -> Iterator[tuple[str, list[tuple[Phone, ...]]]]:
    """Sentences, each with the phones that the voices were trained to expect for its words."""
    for line in (SAMPLES / "spellings.tsv").read_text(encoding="utf-8").splitlines():
        sentence, tokens = line.split("\t")
        words = [re.findall(r"([^\W\d])(?:/(\d))?", word) for word in tokens.split("|")]
        yield sentence, [tuple(Phone(symbol, int(tone or 0)) for symbol, tone in word) for word in words if word]


def agreement() -> list[bool]:
    results = []
    for sentence, wanted in spellings():
        said = [phones for word in english.read(sentence)[0] for phones in word.phones]
        alike = sum(block.size for block in difflib.SequenceMatcher(None, said, wanted).get_matching_blocks())
        results += [True] * alike + [False] * (len(wanted) - alike)
    return results


def _microseconds(sentences: list[list[SpokenWord]]) -> float:
    start = time.perf_counter()
    for tokens in sentences:
        pronounce(tokens)
    return (time.perf_counter() - start) * 1e6


def timings() -> Iterator[tuple[str, str]]:
    first = (
        "import time, parrotlet.files, parrotlet.text.words; start = time.perf_counter();"
        "from parrotlet.text.english.g2p import SpokenWord, pronounce;"
        "pronounce([SpokenWord(word) for word in 'The children walked to the old bridges'.split()]);"
        "print(time.perf_counter() - start)"
    )
    seconds = min(float(subprocess.check_output([sys.executable, "-c", first])) for _ in range(5))
    yield "Importing English and pronouncing a first sentence", f"{seconds * 1e3:.1f} ms"

    sentences = [[SpokenWord(word) for word in re.findall(r"[A-Za-z]+(?:'[a-z]+)?", text)] for text, _ in spellings()]
    words = sum(map(len, sentences))
    pronounce([SpokenWord("record"), SpokenWord("zorp")])  # loads both models
    yield "Pronouncing new prose, a word", f"{_microseconds(sentences) / words:.1f} µs"
    yield "Pronouncing it again, a word", f"{_microseconds(sentences) / words:.1f} µs"
    homograph = [SpokenWord(word) for word in ["They", "will", "record", "the", "song", "tomorrow"]]
    yield "Choosing a homograph", f"{_microseconds([homograph] * 200) / 200:.0f} µs"
    yield (
        "Guessing a word of eight letters",
        f"{timeit.timeit(lambda: guess('blorpish'), number=200) / 200 * 1e6:.0f} µs",
    )


def figures(data: Path) -> Iterator[tuple[str, str]]:
    yield "Wikipedia homographs, eval split", _share(wikipedia_homographs(data, "eval"))
    yield "Everyday homographs, model-labelled", _share(everyday_homographs())
    yield "Words with just the phones that the voices were trained on", _share(agreement())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for label, figure in itertools.chain(timings(), figures(data)):
        print(f"{label}: {figure}")


if __name__ == "__main__":
    main()
