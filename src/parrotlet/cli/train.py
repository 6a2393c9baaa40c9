"""Learn a voice from a folder of recordings. Run the same command again to resume."""

import argparse
import math
import os
import sys
import time
from pathlib import Path

from parrotlet.cli.corpus_options import add_corpus_options, source_of
from parrotlet.cli.progress import timed_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_corpus_options(parser)
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the voice file to write")
    add("--from", dest="base", metavar="VOICE", help="the voice to start from (default: the nearest bundled one)")
    add("--minutes", type=_above_zero, metavar="N", help="the whole wall time (default: 10, or 120 with --model)")
    add("--licence", help="to record in the voice")
    add("--restart", action="store_true", help="drop the run's checkpoint, and begin again")
    add = parser.add_argument_group("models and settings").add_argument
    add(
        "--model",
        default="fast",
        metavar="NAME",
        help="fast (default), tacotron2, transformer_tts, waveflow, or module:Recipe",
    )
    add("--preset", metavar="NAME", help="small, for a CPU; for a GPU large, or paper with --model")
    add("--config", type=Path, metavar="FILE.toml", help="settings that override the preset's")
    add("--vocoder", metavar="VOICE", help="whose vocoder a tacotron2 or a transformer_tts is to use")
    add("--steps", type=_whole_above_zero, metavar="N", help="in place of --minutes, for a run that repeats exactly")
    add("--seed", type=_whole, default=0, metavar="N", help="of the batches and of new weights (default: 0)")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="auto takes a GPU if there is one")
    add("--precision", choices=("auto", "bf16", "32"), default="auto", help="auto takes bf16 if the hardware has it")


def run(arguments: argparse.Namespace) -> None:
    began = time.monotonic()
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")  # or each process of torchrun remarks on its own internals
    from parrotlet.training.run import Options, train

    options = Options(source_of(arguments), *(getattr(arguments, name) for name in Options._fields[1:]))
    with timed_progress() as display:
        try:
            train(options, display, began)
        except KeyboardInterrupt:
            command = "command without --restart" if options.restart else "command"
            print(f"\nStopped. The same {command} goes on from the last checkpoint.", file=sys.stderr)
            raise


def _above_zero(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
    return number


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, not {text!r}")
    return int(text)


def _whole_above_zero(text: str) -> int:
    _above_zero(text)
    return _whole(text)
