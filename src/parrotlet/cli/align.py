"""Write the time of each word and phone in a folder of recordings, as TextGrid and JSON."""

import argparse
from pathlib import Path

from parrotlet.cli.check import validated
from parrotlet.cli.corpus_options import add_corpus_options, source_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="where the files go")


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.corpus.alignment_files import AlignmentFolder
    from parrotlet.corpus.source import Corpus

    corpus = Corpus(source_of(arguments))
    folder = AlignmentFolder(arguments.output, corpus.entries)
    validation = validated(corpus, arguments.threads, folder)
    folder.remove_stale()
    print(f"Wrote the times of {len(validation.recordings)} of {len(corpus.entries)} recordings to {arguments.output}")
