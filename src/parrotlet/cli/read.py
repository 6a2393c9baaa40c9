"""Show how a text will be read, in lines that can be pasted into a lexicon."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence

from parrotlet.cli.source import Source, add_source_options
from parrotlet.synthesis.subtitles import width_of
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence, Word


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON array of the words, with their spans")


def run(arguments: argparse.Namespace) -> None:
    source = Source(arguments)
    sentences = reporting_skipped(source.sentences(None), need_words=True, source=source.places)
    if arguments.json:
        _print_json(sentences)
        return
    for index, sentence in enumerate(sentence for sentence in sentences if sentence.words):
        rows = [_columns(word) for word in sentence.words]
        lines = _aligned(rows) if sys.stdout.isatty() else map("\t".join, rows)
        print("\n" * bool(index) + "\n".join(line.rstrip() for line in lines))


def _columns(word: Word) -> tuple[str, str, str]:
    notes = [word.spoken] * (word.spoken.casefold() != word.written.casefold()) + ["(guessed)"] * word.guessed
    return " ".join(word.written.split()), word.pronunciation, " ".join(["#", *notes]) if notes else ""


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True))


def _print_json(sentences: Iterable[Sentence]) -> None:
    fields = ("written", "span", "spoken", "pronunciation", "language", "punctuation", "guessed")
    before = "[\n"
    for sentence in sentences:
        for word in sentence.words:
            print(before, json.dumps({name: getattr(word, name) for name in fields}, ensure_ascii=False), end="")
            before = ",\n"
    print("\n]")
