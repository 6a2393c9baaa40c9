"""Serve OpenAI's speech API, a WebSocket for agents, a web page and, if asked, Wyoming."""

import argparse
import os

from parrotlet.server.settings import WYOMING_PORT, Settings


def configure(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, Settings()
    add("--host", default=usual.host, help="0.0.0.0 serves other machines, and needs a key (default: %(default)s)")
    add("--port", type=int, default=usual.port, help="default: %(default)s")
    add(
        "--wyoming",
        nargs="?",
        const="",
        metavar="HOST:PORT",
        help=f"for Home Assistant (default: 127.0.0.1:{WYOMING_PORT}; from another machine it needs 0.0.0.0)",
    )
    add("--voices", metavar="FOLDER", help="serve each .voice file there too, by the name of its file")
    add("--voice", metavar="NAME|FILE", help="for requests that name none (default: wren), and all OpenAI's names")
    add("--lexicon", metavar="FILE", help="your own pronunciations")
    add("--encoding", metavar="NAME", help="of the lexicon, if not UTF-8: cp1252 or gbk, say")
    key = parser.add_mutually_exclusive_group().add_argument
    key("--api-key", metavar="KEY", help="PARROTLET_API_KEY sets it too, and keeps it out of the list of processes")
    key("--no-api-key", action="store_true", help="serve other machines even without a key")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a Host name to answer to, behind a proxy")
    add("--allow-origin", action="append", default=[], metavar="ORIGIN", type=_origin, help="a web site to serve")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    add("--device", default="cpu", help="cuda, or cuda:1, speaks on a GPU (default: cpu)")
    add("--max-requests", type=int, default=usual.max_requests, metavar="N", help="at once (default: %(default)s)")
    add("--max-characters", type=int, default=usual.max_characters, metavar="N", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.gpu import backend_for
    from parrotlet.server.service import serve

    arguments.api_key = (arguments.api_key or os.environ.get("PARROTLET_API_KEY", "")).strip()
    serve(Settings(*(getattr(arguments, name) for name in Settings._fields)), backend_for(arguments.device))


def _origin(typed: str) -> str:
    """As browsers send it."""
    if typed != "*" and "://" not in typed:
        raise argparse.ArgumentTypeError("give it with its scheme, as in https://chat.example")
    return "/".join(typed.lower().split("/")[:3])
