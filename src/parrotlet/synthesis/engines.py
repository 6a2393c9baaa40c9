"""The table from a voice file's `engine` to the code that speaks it."""

import importlib

from parrotlet.errors import InputError
from parrotlet.synthesis.engine import Engine
from parrotlet.voices.file import VoiceFile

# Each module has `open_engine(file, threads)`, and is imported only for a voice of its kind.
_MODULES = {
    "fast": "parrotlet.synthesis.fast.engine",
    "imported": "parrotlet.synthesis.two_stage.engine",
    "relay": "parrotlet.synthesis.two_stage.relay",
}


def open_engine(file: VoiceFile, threads: int) -> Engine:
    kind = file.manifest.engine
    if kind not in _MODULES:
        raise InputError(f"{file.path} needs the engine {kind!r}, which this parrotlet lacks: upgrade parrotlet")
    module = importlib.import_module(_MODULES[kind])
    with file.blamed():
        return module.open_engine(file, threads)
