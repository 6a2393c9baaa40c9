"""Time `parrotlet say --batch` on 1,000 short prompts, beside hibari in a loop, both on two threads.

    python benchmarks/batch.py PEERS_PYTHON

PEERS_PYTHON is the interpreter of an environment with `hibari-tts[fast]`. Each side is a new process that writes a WAV
file for each prompt, so its start counts. No two prompts are the same.
"""

import argparse
import csv
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HIBARI = """
import csv, sys, wave
from hibari import Hibari
voice = Hibari(threads=2)
for name, text in csv.reader(open(sys.argv[1], newline="")):
    with wave.open(f"{sys.argv[2]}/{name}.wav", "wb") as file:
        file.setparams((1, 2, 24_000, 0, "NONE", ""))
        file.writeframes((voice(text).clip(-1, 1) * 32767).astype("<i2"))
"""
FORMS = (
    "For {}, press {}.",
    "The {} desk opens in {} minutes.",
    "You are caller number {1} for {0}.",
    "Please hold for {}, extension {}.",
    "There are {1} new messages from {0}.",
)
DESKS = "sales billing support repairs bookings accounts deliveries returns security reception".split()


def seconds_of(command):
    """On the clock, and of the processors."""
    before, began = os.times(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers_python")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--prompts", type=int, default=1000, help="at most 4,000")
    arguments = parser.parse_args()
    texts = [form.format(desk, number) for form, desk, number in itertools.product(FORMS, DESKS, range(2, 82))]
    times = {"parrotlet": [], "parrotlet, with no row changed": [], "hibari": []}
    for _ in range(arguments.rounds):
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "prompts.csv")
            with table.open("w", newline="") as file:
                csv.writer(file).writerows(enumerate(random.Random(0).sample(texts, arguments.prompts)))
            ours = [sys.executable, "-m", "parrotlet", "say", "--batch", table, "-o", f"{folder}/out", "--threads", "2"]
            commands = ours, ours, [arguments.peers_python, "-c", HIBARI, table, folder]
            for command, rounds in zip(commands, times.values(), strict=True):
                rounds.append(seconds_of(command))
    medians = {name: [*map(statistics.median, zip(*rounds, strict=True))] for name, rounds in times.items()}
    print("| | seconds | CPU seconds |\n| --- | ---: | ---: |")
    for name, (clock, processors) in medians.items():
        print(f"| {name} | {clock:.2f} | {processors:.2f} |")
    print(f"\nparrotlet is {medians['hibari'][0] / medians['parrotlet'][0]:.1f} times as fast.")


if __name__ == "__main__":
    main()
