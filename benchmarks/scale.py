"""Time and peak memory of `parrotlet say` as the text grows, and for each audio format. Needs Linux or macOS.

python benchmarks/scale.py BOOK.txt
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(label, text, suffix, *options):
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "text.txt"), Path(folder, f"speech.{suffix}")
        source.write_text(text, "utf-8")
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "parrotlet", "say", "-f", source, "-o", output, *options])
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        raise SystemExit(f"{label} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    words = len(text.split())
    print(f"| {label} | {words:,} | {seconds:.1f} s | {words / seconds:,.0f} | {megabytes:.0f} MB |", flush=True)


def main(path):
    book = Path(path).read_text("utf-8")
    tenth, words = book[: len(book) // 10], re.findall(r"[a-z]+", book.lower())
    print("| Text | Words | Time | Words a second | Peak memory |\n| --- |" + " ---: |" * 4)
    measure("A tenth of the book", tenth, "wav")
    measure("The book, with subtitles", book, "wav", "--subtitles", "srt")
    for count in (1000, 10_000):
        measure("No punctuation", " ".join(words[:count]), "wav")
    for suffix in ("flac", "mp3", "opus"):
        measure(f"A tenth of the book as {suffix}", tenth, suffix)


if __name__ == "__main__":
    main(*sys.argv[1:])
