"""List the bundled voices, with their languages and licences, or describe one voice."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("voice", nargs="?", metavar="NAME|FILE", help="a bundled voice, or a voice file")
    parser.add_argument("--json", action="store_true", help="a list, for programs")


def run(arguments: argparse.Namespace) -> None:
    import json

    from parrotlet.voices.catalogue import bundled_names, bundled_voice, find_voice

    files = map(bundled_voice, bundled_names()) if arguments.voice is None else [find_voice(arguments.voice)]
    manifests = [file.manifest for file in files]
    if arguments.json:
        print(json.dumps([manifest.summary() for manifest in manifests], indent=1))
    elif arguments.voice is None:
        for manifest in manifests:
            print(f"{manifest.name:6} {manifest.language}  {manifest.licence}  {manifest.description}")
    else:
        for field, value in manifests[0]._asdict().items():
            if value and field != "settings":
                text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
                print(f"{field + ':':13}{''.join(filter(str.isprintable, text))}")  # a stranger's file may hold escapes
