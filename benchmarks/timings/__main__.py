"""Time every feature through each interface that offers it, and print the tables of benchmarks/timings/README.md.

    python -m benchmarks.timings ENGLISH.txt MANDARIN.txt CORPUS [--only PATTERN...]

The texts are books, with a blank line between paragraphs. CORPUS has English recordings, and a metadata.csv as
name|text. It needs Linux, and the extras `test` and `evaluate`.
"""

import argparse
import re
import tempfile
from pathlib import Path

from . import learning, reading, speaking, table
from .case import Results
from .corpora import Corpus
from .texts import Texts


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    for name in ("english", "mandarin", "corpus"):
        add(name, type=absolute)
    add(
        "--only", nargs="+", default=[""], metavar="PATTERN", help='regular expressions for "Table: feature, interface"'
    )
    add("--sizes", type=int, choices=(1, 2, 3), default=3, help="2 leaves out the largest input, and 1 the usual too")
    add("--voice", type=absolute, action="append", default=[], metavar="FILE", help="an English voice to time as well")
    add("--hibari", type=absolute, metavar="PYTHON", help="the interpreter of an environment with hibari-tts[fast]")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as name:
        folder, results = Path(name), Results(options.sizes)
        texts = Texts(options.english, options.mandarin, folder)
        own = learning.OwnVoices(Corpus(options.corpus, folder), folder)
        tables = {
            "Starting": reading.starts(),
            "Reading": reading.cases(texts),
            "Speaking": speaking.features(texts, options.hibari),
            "Books": speaking.books(texts),
            "Recordings and models": learning.cases(texts, own),
            "Trained and imported voices": speaking.voices(texts, own, options.voice),
        }
        for title, cases in tables.items():
            chosen = [
                case
                for case in cases
                if any(re.search(each, f"{title}: {case.name}, {case.interface.name}", re.I) for each in options.only)
            ]
            if chosen:
                print(table.heading(title))
            for case in chosen:
                print(table.row(case, results.of(case), results.ratio(case)), flush=True)


def absolute(path):
    return Path(path).absolute()


if __name__ == "__main__":
    main()
