"""How well and how fast `parrotlet check` finds swapped transcripts, and what a large corpus costs.

    python benchmarks/checking.py swaps CORPUS...      5% of each corpus's transcripts are exchanged in pairs
    python benchmarks/checking.py large CORPUS HOURS   the corpus is repeated to that size, and then trained on

A CORPUS has metadata.csv, as name|text, and its audio in wavs/.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile


def rows_of(corpus):
    audio = {path.stem: path for path in (corpus / "wavs").iterdir()}
    rows = [line.split("|") for line in (corpus / "metadata.csv").read_text("utf-8").splitlines()]
    return [audio[name] for name, _ in rows], [text for _, text in rows]


def hours_of(paths):
    return sum(soundfile.info(path).duration for path in paths) / 3600


def run_on(paths, texts, *arguments):
    """The command's output, seconds and peak megabytes, on a corpus of links to these files."""
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for index, path in enumerate(paths):
            (corpus / f"clip{index}{path.suffix}").symlink_to(path.resolve())
        (corpus / "metadata.csv").write_text("".join(f"clip{i}|{text}\n" for i, text in enumerate(texts)), "utf-8")
        began, command = time.perf_counter(), [sys.executable, "-m", "parrotlet", *arguments, corpus]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", cwd=folder) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert not status, output
        return output, time.perf_counter() - began, usage.ru_maxrss / 1024


def swaps(*corpora):
    for corpus in map(Path, corpora):
        paths, true = rows_of(corpus)
        texts, chosen = list(true), random.Random(0).sample(range(len(true)), 2 * max(round(len(true) / 40), 1))
        for one, other in zip(chosen[::2], chosen[1::2], strict=True):
            texts[one], texts[other] = texts[other], texts[one]
        wrong = {index for index in chosen if texts[index] != true[index]}
        output, seconds, _ = run_on(paths, texts, "check")
        lines = [line for line in output.splitlines() if line.startswith("metadata.csv:")]
        named = {int(line.split(":")[1]) - 1 for line in lines}
        print(
            f"{corpus.name}: found {len(named & wrong)} of {len(wrong)}; named {len(named - wrong)} of the other "
            f"{len(true) - len(wrong)}; {seconds:.1f} s, or {seconds / hours_of(paths):.0f} s for each hour"
        )
        print(*(f"    {line}" for line in lines if int(line.split(":")[1]) - 1 not in wrong), sep="\n", flush=True)


def large(corpus, hours):
    paths, texts = rows_of(Path(corpus))
    for repeats in (1, round(float(hours) / hours_of(paths))):
        _, seconds, megabytes = run_on(paths * repeats, texts * repeats, "train", "-o", "large.voice", "--steps", "50")
        print(f"{repeats * hours_of(paths):.1f} hours: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    {"swaps": swaps, "large": large}[sys.argv[1]](*sys.argv[2:])
