"""Show how a text will be read, in lines that can be pasted into a lexicon."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence

from parrotlet.cli.source import Source, add_source_options
from parrotlet.errors import InputError
from parrotlet.synthesis.subtitles import width_of
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence, Word


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON array of the words, with their spans")
    parser.add_argument("--guessed", action="store_true", help="print each guessed word once, as a lexicon to edit")


def run(arguments: argparse.Namespace) -> None:
    if arguments.chapters == "":
        if arguments.guessed:
            raise InputError("with --guessed, --chapters needs numbers, such as 4-26,30")
        arguments.chapters = None
        _print_chapters(Source(arguments), as_json=arguments.json)
        return
    source = Source(arguments)
    sentences = reporting_skipped(source.sentences(None), need_words=True, source=source.places)
    if arguments.guessed:
        _print_guesses(sentences, as_json=arguments.json)
        return
    if arguments.json:
        _print_json(sentences)
        return
    for index, sentence in enumerate(sentence for sentence in sentences if sentence.words):
        print("\n" * bool(index), end="")
        _print_rows([_columns(word) for word in sentence.words])


def _print_chapters(source: Source, *, as_json: bool) -> None:
    listed = [(each.number, each.title, *each.length(), each.matter) for each in source.book.contents]
    if as_json:
        fields = ("number", "title", "words", "minutes", "left_out")
        print(json.dumps([dict(zip(fields, each, strict=True)) for each in listed], ensure_ascii=False))
        return
    _print_rows(
        [
            (
                str(number),
                title,
                f"{words:,} word{'s' * (words != 1)}",
                f"{max(1, round(minutes)):,} min",
                matter and f"left out: {matter}",
            )
            for number, title, words, minutes, matter in listed
        ]
    )


def _print_guesses(sentences: Iterable[Sentence], *, as_json: bool) -> None:
    from parrotlet.documents.guessed import guesses_in

    guesses = guesses_in(sentences)
    if as_json:
        print(json.dumps([guess._asdict() for guess in guesses], ensure_ascii=False))
    else:
        print("".join(f"{guess.line}\n" for guess in guesses), end="")


def _print_rows(rows: Sequence[Sequence[str]]) -> None:
    lines = _aligned(rows) if sys.stdout.isatty() else map("\t".join, rows)
    print("\n".join(line.rstrip() for line in lines))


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
