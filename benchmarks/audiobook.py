"""Records a book as an M4B with subtitles, times ffmpeg's encoder alone on the same audio, and checks the chapters.

Needs Linux, ffmpeg and ffprobe. To measure two cores of a larger machine, run it under `taskset -c 0,1`.
"""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import parrotlet
from parrotlet.audio.formats.aac import ENCODER
from parrotlet.documents.books import open_book
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.reader import read_script

RATE = 24_000
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
RAW = ["-f", "s16le", "-ar", str(RATE), "-ac", "1"]


def memory_of(pid: int) -> float:
    """Of a process and its children, in MB. A page that several share counts once (PSS)."""
    with contextlib.suppress(OSError, TypeError):
        own = int(re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) / 1024
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(memory_of(int(child)) for child in children.split())
    return 0.0


@contextlib.contextmanager
def timed(label: str):
    before, start = os.times(), time.perf_counter()
    yield
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{label}: {time.perf_counter() - start:.1f} s, and {cpu:.1f} s of CPU", flush=True)


def record(book: Path, chapters: str | None, m4b: Path) -> None:
    command = [sys.executable, "-m", "parrotlet", "say", "-f", book, "-o", m4b, "--subtitles", "srt", "--seed", "1"]
    peak = 0.0
    with timed("parrotlet"), subprocess.Popen(command + ["--chapters", chapters] * bool(chapters)) as process:
        while process.poll() is None:
            peak = max(peak, memory_of(process.pid))
            time.sleep(0.2)
    if process.returncode:
        sys.exit("the recording failed")
    print(f"peak memory, with ffmpeg's: {peak:.0f} MB; the file: {m4b.stat().st_size / 1e6:.0f} MB")


def chapter_errors(book: Path, chapters: str | None, raw: Path, starts: list[float]) -> list[float]:
    """Speaks each chapter's opening again, and finds it in the decoded audio within a second of its mark."""
    voice, audio, errors = parrotlet.load(threads=1), np.memmap(raw, "<i2", "r"), []
    for chapter, start in zip(open_book(book, chapters=chapters).chapters, starts, strict=True):
        opening = np.zeros(0, np.float32)
        for chunk in voice.synthesize(read_script(chapter.script, None, voice.language, None), Delivery(seed=1)):
            if len(opening := np.concatenate([opening, chunk.samples])) > 5 * RATE:
                break
        first = max(round((start - 1) * RATE), 0)
        heard, size = audio[first : first + 7 * RATE], 14 * RATE
        match = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(opening[: 5 * RATE], size).conj())
        errors.append((first + match[: 2 * RATE].argmax()) / RATE - start)
    return errors


def encode_alone(raw: Path, cores: int) -> None:
    seconds = raw.stat().st_size / 2 / RATE / cores

    def encode(part: int) -> None:
        source = [*RAW, "-ss", str(part * seconds), "-t", str(seconds), "-i", raw]
        subprocess.run([*FFMPEG, *source, *ENCODER, "-f", "null", "-"], check=True)

    with timed(f"ffmpeg's encoder alone, on {cores} cores"), ThreadPoolExecutor(cores) as pool:
        list(pool.map(encode, range(cores)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="an EPUB. Each hour of it takes 200 MB in the temporary folder")
    parser.add_argument("--chapters", help="as `parrotlet say` takes them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        m4b, raw = Path(folder, "book.m4b"), Path(folder, "book.raw")
        record(arguments.book, arguments.chapters, m4b)
        subprocess.run([*FFMPEG, "-i", m4b, *RAW, raw], check=True)
        encode_alone(raw, len(os.sched_getaffinity(0)))
        probed = json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-show_chapters", "-of", "json", m4b]))
        starts = [float(chapter["start_time"]) for chapter in probed["chapters"]]
        worst = max(map(abs, chapter_errors(arguments.book, arguments.chapters, raw, starts)))
        hours = raw.stat().st_size / 2 / RATE / 3600
        print(f"{hours:.2f} hours in {len(starts)} chapters, each within {1000 * worst:.1f} ms of its audio")
    sys.exit(int(worst > 0.05))


if __name__ == "__main__":
    main()
