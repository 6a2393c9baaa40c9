"""Time parrotlet, hibari and Piper on the same texts, and print the table of benchmarks/README.md.

    python benchmarks/speed.py PEERS_PYTHON PIPER_MODEL.onnx CHAPTER.txt

PEERS_PYTHON is the interpreter of an environment with `hibari-tts[fast]` and `piper-tts`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
ENGINES = ("parrotlet", "hibari", "Piper")
# Loads what an engine loads only on demand: number rules, and the model for unknown words.
WARM_UP = ["On May 4, 1999, at 3 p.m., Dr. Zorblatt read 12% of it for $5.", "This only warms the engine up."] * 3
SENTENCE = "The quick brown fox jumps over the lazy dog."
# hibari's signal processing is faster with SciPy, and its start-up without. It gets the better case each time.
HIBARI_WITHOUT_SCIPY = "import sys; sys.modules['scipy'] = None; from hibari.cli import main; main()"
ENVIRONMENT = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}


def warm_times(arguments, texts, threads):
    """Each round is a new process for each engine in turn, so no cache has seen the texts."""
    rounds = {engine: [] for engine in ENGINES}
    for index in range(arguments.rounds):
        for engine in ENGINES[: 2 if index else 3]:  # Piper is too far behind for noise to matter
            job = {"engine": engine, "threads": threads, "piper_model": arguments.piper_model}
            output = subprocess.check_output(
                [sys.executable if engine == "parrotlet" else arguments.peers_python, HERE / "speed_worker.py"],
                input=json.dumps(job | {"warm_up": WARM_UP, "texts": texts}).encode(),
                env=ENVIRONMENT | {"OPENBLAS_NUM_THREADS": str(threads)},
            )
            rounds[engine].append(json.loads(output))
    return lambda name, measure: [statistics.median(run[name][measure] for run in rounds[each]) for each in ENGINES]


def cold_times(arguments):
    with tempfile.TemporaryDirectory() as folder:
        wav = str(Path(folder, "out.wav"))
        commands = [
            [sys.executable, "-m", "parrotlet", "say", SENTENCE, "-o", wav],
            [arguments.peers_python, "-c", HIBARI_WITHOUT_SCIPY, SENTENCE, "-o", wav],
            [arguments.peers_python, "-m", "piper", "-m", arguments.piper_model, "-f", wav, "--", SENTENCE],
        ]
        times = [[] for _ in commands]
        for _ in range(2 * arguments.rounds + 1):
            for command, seconds in zip(commands, times, strict=True):
                began = time.perf_counter()
                subprocess.run(command, check=True, capture_output=True, env=ENVIRONMENT)
                seconds.append(time.perf_counter() - began)
    return [statistics.median(seconds) for seconds in times]


def row(label, seconds):
    cells = [f"{1000 * each:,.{1 if each < 0.1 else 0}f} ms" for each in seconds]
    print("|", " | ".join([label, *cells, *(f"{each / seconds[0]:.1f}×" for each in seconds[1:])]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers_python")
    parser.add_argument("piper_model")
    parser.add_argument("chapter", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    texts = {name: (HERE / f"texts/{name}.txt").read_text("utf-8").splitlines() for name in ("prompts", "paragraphs")}
    # The peers take each line end for the end of a sentence.
    paragraphs = arguments.chapter.read_text("utf-8").split("\n\n")
    texts["chapter"] = ["\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)]

    print("| |", " | ".join(ENGINES), "| against hibari | against Piper |\n| --- |" + " ---: |" * 5)
    for threads in (1, 2):
        median = warm_times(arguments, texts, threads)
        for measure, label in (("whole", "Wall time"), ("first", "First audio")):
            for name in texts:
                row(f"{label}, {threads} thread{'s' * (threads > 1)}: {name}", median(name, measure))
    row("One sentence from a new process", cold_times(arguments))
    for name, lines in texts.items():
        lengths = ", ".join(
            f"{each} {seconds:.0f} s" for each, seconds in zip(ENGINES, median(name, "audio"), strict=True)
        )
        print(f"\n{name}: {sum(len(line.split()) for line in lines)} words; audio: {lengths}", end="")
    print()


if __name__ == "__main__":
    main()
