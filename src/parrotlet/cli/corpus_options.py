"""The options of every command that reads a corpus."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parrotlet.corpus.source import Source


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a folder of recordings, or its metadata file")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    add_layout_options(group := parser.add_argument_group("reading the corpus"))
    add = group.add_argument
    add("--language", metavar="CODE", help="such as en or zh; by default, told from the transcripts' letters")
    add("--lexicon", type=Path, metavar="FILE", help="the speaker's own pronunciations")
    add("--speaker", metavar="NAME", help="take only this speaker's recordings")


def add_layout_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--columns", metavar="NAMES", help="what the metadata's columns hold, as in name,speaker,text")
    group.add_argument("--encoding", metavar="NAME", help="of the text files, if not UTF-8: gbk or cp1252, say")


def source_of(arguments: argparse.Namespace) -> "Source":
    from parrotlet.corpus.source import Source

    return Source(arguments.corpus, *(getattr(arguments, name) for name in Source._fields[1:]))
