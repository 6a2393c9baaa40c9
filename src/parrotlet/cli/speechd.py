"""Let Speech Dispatcher, and so Orca and other screen readers on Linux, speak with parrotlet."""

import argparse
import os
import sys
import warnings
from pathlib import Path

from parrotlet.cli.streams import tell
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.server.speech_dispatcher import launcher
from parrotlet.text.lexicon import Lexicon
from parrotlet.voices.catalogue import find_voice

_SWITCH_SECONDS = 0.001  # how long a stop may wait for the thread that reads the text


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("install", "remove", "run"), help="for this user; run is for Speech Dispatcher itself")
    add("--voice", metavar="NAME|FILE", action="append", default=[], help="the default voice; repeat it to offer more")
    add("--lexicon", metavar="FILE", help="your own pronunciations")


def run(arguments: argparse.Namespace) -> None:
    if sys.platform == "win32":
        raise InputError("Speech Dispatcher does not run on Windows")
    if arguments.action == "remove":
        print(f"Removed {launcher.remove()}")
    elif arguments.action == "install":
        _install(arguments)
    else:
        _serve(arguments)


def _install(arguments: argparse.Namespace) -> None:
    voices = [(name, find_voice(name).path) for name in arguments.voice]
    options = [f"--voice={path.absolute() if path == Path(name) else name}" for name, path in voices]
    if arguments.lexicon is not None:
        Lexicon.of(arguments.lexicon)
        options.append(f"--lexicon={Path(arguments.lexicon).absolute()}")
    path = launcher.install(options)
    print(f"Wrote {path}")
    if config := launcher.config_that_omits_us():
        print(f'{config} lists its modules, so add this line to it:\nAddModule "parrotlet" "{path}" "parrotlet.conf"')
    print('Log in again, so that Speech Dispatcher restarts. Then try: spd-say -o parrotlet "Hello there."')


def _serve(arguments: argparse.Namespace) -> None:

    from parrotlet.server.speech_dispatcher.module import Module, Voices

    # A file that has gone or is broken must not leave a blind user with no speech.
    files, lexicon = [], None
    for name in arguments.voice:
        try:
            files.append(find_voice(name))
        except InputError as error:
            tell(error)
    try:
        lexicon = None if arguments.lexicon is None else Lexicon.of(arguments.lexicon)
    except InputError as error:
        tell(error)
    warnings.simplefilter("ignore", ParrotletWarning)  # they would put what is on the screen into a log
    sys.setswitchinterval(_SWITCH_SECONDS)
    Module(sys.stdin.buffer, sys.stdout.buffer, Voices(files), lexicon).run()
    os._exit(0)  # a thread may still be inside ONNX Runtime
