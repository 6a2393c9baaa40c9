"""How well and how fast `parrotlet check` finds swapped transcripts, and what a large corpus costs.

    python benchmarks/checking.py swaps CORPUS...      5% of each corpus's transcripts are exchanged in pairs
    python benchmarks/checking.py large CORPUS HOURS   the corpus is repeated to that size, and then trained on

A CORPUS has metadata.csv, as name|text, and its audio in wavs/.
"""

import argparse
import random
import tempfile
from pathlib import Path

import soundfile
from timings.corpora import link_corpus, rows_of
from timings.processes import PARROTLET, cost_of_command


def hours_of(paths):
    return sum(soundfile.info(path).duration for path in paths) / 3600


def run_on(paths, texts, *arguments):
    """The command's output and cost, on a corpus of links to these files."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        link_corpus(corpus := Path(folder, "corpus"), list(zip(paths, texts, strict=True)))
        cost = cost_of_command([*PARROTLET, *arguments, corpus], stdout=output)
        output.seek(0)
        return output.read(), cost


def swaps(*corpora):
    for corpus in map(Path, corpora):
        paths, true = zip(*rows_of(corpus), strict=True)
        texts, chosen = list(true), random.Random(0).sample(range(len(true)), 2 * max(round(len(true) / 40), 1))
        for one, other in zip(chosen[::2], chosen[1::2], strict=True):
            texts[one], texts[other] = texts[other], texts[one]
        wrong = {index for index in chosen if texts[index] != true[index]}
        output, (seconds, *_) = run_on(paths, texts, "check")
        lines = [line for line in output.splitlines() if line.startswith("metadata.csv:")]
        named = {int(line.split(":")[1]) - 1 for line in lines}
        print(
            f"{corpus.name}: found {len(named & wrong)} of {len(wrong)}; named {len(named - wrong)} of the other "
            f"{len(true) - len(wrong)}; {seconds:.1f} s, or {seconds / hours_of(paths):.0f} s for each hour"
        )
        print(*(f"    {line}" for line in lines if int(line.split(":")[1]) - 1 not in wrong), sep="\n", flush=True)


def large(corpus, hours):
    paths, texts = zip(*rows_of(Path(corpus)), strict=True)
    for repeats in (1, round(float(hours) / hours_of(paths))):
        _, cost = run_on(paths * repeats, texts * repeats, "train", "-o", "large.voice", "--steps", "50")
        print(f"{repeats * hours_of(paths):.1f} hours: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("swaps", "large"))
    parser.add_argument("values", nargs="+", metavar="CORPUS")
    options = parser.parse_args()
    {"swaps": swaps, "large": large}[options.measure](*options.values)
