"""Find what is wrong with a folder of recordings."""

import argparse
from typing import TYPE_CHECKING

from parrotlet.cli.corpus_options import add_corpus_options, source_of
from parrotlet.cli.progress import progress_bar

if TYPE_CHECKING:
    from parrotlet.corpus.alignment_files import AlignmentFolder
    from parrotlet.corpus.source import Corpus
    from parrotlet.corpus.validation import Validation


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.corpus.source import Corpus
    from parrotlet.corpus.validation import remarks, summary

    validation = validated(Corpus(source_of(arguments)), arguments.threads)
    print(*remarks(validation), summary(validation), sep="\n")


def validated(corpus: "Corpus", threads: int | None, folder: "AlignmentFolder | None" = None) -> "Validation":
    """Prints the problems, and writes each usable recording's alignment to `folder`."""
    from parrotlet.corpus.validation import problem_lines, require_usable
    from parrotlet.threads import thread_count

    print(corpus, flush=True)
    with progress_bar() as report:
        validation = corpus.validation(thread_count(threads))
        for _ in validation.usable(folder.writer(validation.aligner) if folder else lambda *_: None):
            report(validation.examined, len(corpus.entries), "Aligning")
    for line in problem_lines(validation):
        print(line, flush=True)
    require_usable(validation)
    return validation
