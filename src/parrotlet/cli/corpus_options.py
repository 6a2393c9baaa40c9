"""The options of every command that reads a corpus."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parrotlet.corpus.source import Source


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a folder of recordings, or its metadata file")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    add = parser.add_argument_group("reading the corpus").add_argument
    add("--columns", metavar="NAMES", help="what the metadata's columns hold, as in name,speaker,text")
    add("--encoding", metavar="NAME", help="of the transcripts, if not UTF-8: gbk or cp1252, say")
    add("--language", help="en or zh (default: by the transcripts' letters)")
    add("--lexicon", type=Path, metavar="FILE", help="the speaker's own pronunciations")
    add("--speaker", metavar="NAME", help="take only this speaker's recordings")


def source_of(arguments: argparse.Namespace) -> "Source":
    from parrotlet.corpus.source import Source

    return Source(arguments.corpus, *(getattr(arguments, name) for name in Source._fields[1:]))
