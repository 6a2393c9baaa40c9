"""Choosing the subcommand, and turning failures into one line and an exit status."""

import argparse
import atexit
import gc
import importlib
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from parrotlet.cli.streams import finish_output, prepare_streams, tell
from parrotlet.errors import ParrotletError, ParrotletWarning

# Each one's module, its line in the help, and the extra that it needs. Only the one that runs is imported.
COMMANDS = {
    "say": ("say", "speak a text, or write it to an audio file", None),
    "read": ("read", "show how a text will be read", None),
    "voices": ("voices", "list the bundled voices, or describe one", None),
    "serve": ("serve", "serve OpenAI's speech API, Wyoming and a web page", None),
    "speechd": ("speechd", "speak for screen readers, through Speech Dispatcher", None),
    "check": ("check", "find what is wrong with a folder of recordings", "train"),
    "align": ("align", "write the time of each word and phone in recordings", "train"),
    "train": ("train", "learn a voice from recordings", "train"),
    "vocode": ("vocode", "rebuild a recording through a voice's vocoder", "train"),
    "evaluate": ("evaluate", "score a voice, and write a page to listen to", "evaluate"),
    "import": ("import_", "make a voice from Parakeet's or PaddleSpeech's models", "train"),
}


def _skip_last_collection() -> None:
    """Python's last search for cycles would be a twentieth of a short `say`. Triton would print what it leaves."""
    if "triton" not in sys.modules:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    # Speech uses no BLAS, and starting its threads would add to every command's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # PyTorch's threads spin as they wait. For the default time, one other busy program makes training 20 times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    atexit.register(_skip_last_collection)
    for stop in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)):
        if signal.getsignal(stop) == signal.SIG_DFL:  # nohup ignores one
            signal.signal(stop, signal.default_int_handler)  # so that a half-written file is removed
    prepare_streams()
    try:
        with warnings.catch_warnings(action="always", category=ParrotletWarning):
            warnings.showwarning = lambda message, *_: tell(message)
            _run(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        return 0
    except KeyboardInterrupt:
        return 130
    except ParrotletError as error:
        tell(error)
        return 1
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        return 1
    finally:
        finish_output()
    return 0


def parser_of(name: str) -> argparse.ArgumentParser:
    module = importlib.import_module(f"parrotlet.cli.{COMMANDS[name][0]}")
    parser = _Parser(prog=f"parrotlet {name}", description=module.__doc__)
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _run(words: Sequence[str]) -> None:
    name, *options = words or ["--help"]
    if name in ("-h", "--help", "help"):
        print(parser_of(options[0]).format_help() if options and options[0] in COMMANDS else _overview(), end="")
    elif name == "--version":
        from importlib.metadata import version

        print(f"parrotlet {version('parrotlet')}")
    elif name in COMMANDS:
        _run_command(name, options)
    else:
        import difflib

        near = difflib.get_close_matches(name.lower(), COMMANDS, 1)
        advice = f"did you mean {near[0]}?" if near else 'a command comes first, as in parrotlet say "Hello."'
        _Parser(prog="parrotlet").error(f"{name!r} is not a command: {advice}")


def _run_command(name: str, options: Sequence[str]) -> None:
    arguments, extra = parser_of(name).parse_args(options), COMMANDS[name][2]
    try:
        arguments.run(arguments)
    except ModuleNotFoundError as error:
        if extra is None or not error.name or error.name.partition(".")[0] in ("parrotlet", *sys.stdlib_module_names):
            raise
        from parrotlet.extras import missing

        raise ParrotletError(missing(error.name, extra)) from error


def _overview() -> str:
    lines = (f"  {name:10}{line}{f' [{extra}]' if extra else ''}\n" for name, (_, line, extra) in COMMANDS.items())
    return (
        "usage: parrotlet COMMAND [options]\n\n"
        'Fast offline text-to-speech. Try: parrotlet say "Hello there."\n\n'
        f"commands, with any [extra] that they need:\n{''.join(lines)}\n"
        "parrotlet COMMAND --help lists its options, and parrotlet --version gives the version.\n"
    )


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"{message} (see {self.prog} --help)")
        self.exit(2)
