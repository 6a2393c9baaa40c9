"""Choosing the subcommand, and turning failures into one line and an exit status."""

import argparse
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from parrotlet.errors import ParrotletError, ParrotletWarning

_COMMANDS = {
    "say": "say",
    "read": "read",
    "voices": "voices",
    "serve": "serve",
    "check": "check",
    "align": "align",
    "train": "train",
    "vocode": "vocode",
    "evaluate": "evaluate",
    "import": "import_",
}
_OPTIONAL_MODULES = (
    "filelock lightning_fabric matplotlib msgspec onnx onnxscript safetensors scipy swift_f0 tensorboardX torch yaml "
    "distillmos huggingface_hub pypinyin rapidfuzz transformers"
)


def main(argv: Sequence[str] | None = None) -> int:
    # Speech uses no BLAS, and starting its threads would add to every command's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # PyTorch's threads spin as they wait. For the default time, one other busy program makes training 20 times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a half-written file is removed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings(action="always", category=ParrotletWarning):
            warnings.showwarning = lambda message, *_: _tell(message)
            arguments.run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        _drop_output()
    except KeyboardInterrupt:
        return 130
    except ParrotletError as error:
        return _fail(error)
    except OSError as error:
        _drop_output()
        return _fail(f"{error.filename or 'standard output'}: {error.strerror}")
    except ModuleNotFoundError as error:
        if error.name not in _OPTIONAL_MODULES.split():
            raise
        extra = "evaluate" if arguments.command == "evaluate" else "train"  # the first holds the second
        return _fail(f'this command needs {error.name}: in parrotlet\'s folder, run pip install ".[{extra}]"')
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"parrotlet: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"parrotlet {version('parrotlet')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="parrotlet", description="Fast offline text-to-speech.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, module_name in _COMMANDS.items():
        module = importlib.import_module(f"parrotlet.cli.{module_name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def _tell(message: object) -> None:
    start = "\r\x1b[K" if sys.stderr.isatty() else ""  # over a progress bar
    print(f"{start}parrotlet: {' '.join(str(message).splitlines())}", file=sys.stderr)


def _fail(message: object) -> int:
    _tell(message)
    return 1


def _drop_output() -> None:
    """Python flushes standard output on exit, and would fail there a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
