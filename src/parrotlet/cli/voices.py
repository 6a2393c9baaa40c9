"""List the bundled voices, with their languages and licences, or describe one voice."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("voice", nargs="?", metavar="NAME|FILE", help="a bundled voice, or a voice file")


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.voices.catalogue import bundled_names, bundled_voice, find_voice

    if arguments.voice is None:
        for name in bundled_names():
            manifest = bundled_voice(name).manifest
            print(f"{manifest.name:6} {manifest.language}  {manifest.licence}  {manifest.description}")
        return
    for field, value in find_voice(arguments.voice).manifest._asdict().items():
        if value and field != "settings":
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            print(f"{field + ':':13}{''.join(filter(str.isprintable, text))}")  # a stranger's file may hold escapes
