"""How long it takes to list a large corpus, in each kind of layout. The clips are empty files."""

import argparse
import tempfile
import time
from pathlib import Path

from parrotlet.corpus.metadata import list_corpus

TEXT = "Well, this sentence is about as long as those that people record."


def report(layout: str, path: Path) -> None:
    start = time.perf_counter()
    metadata = list_corpus(path)
    print(f"{layout}: {len(metadata.entries):,} clips in {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=100_000)
    names = [f"take{number:07}" for number in range(parser.parse_args().clips)]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "wavs").mkdir()
        for name in names:
            (root / "wavs" / f"{name}.wav").touch()
        for layout, row in {"pipes": "{}|{}\n", "quoted CSV": '{},"{}"\r\n'}.items():
            (root / "metadata.csv").write_text("".join(row.format(name, TEXT) for name in names), "utf-8")
            report(layout, root)
        (root / "metadata.csv").unlink()
        for name in names:
            (root / "wavs" / f"{name}.txt").write_text(TEXT, "utf-8")
        report("a text file for each clip", root)


if __name__ == "__main__":
    main()
