"""The fast voice that a run starts from."""

import hashlib
from typing import NamedTuple

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.fast_voice import model_of
from parrotlet.errors import InputError
from parrotlet.models.fast_voice import FastVoice
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.voices.catalogue import find_voice
from parrotlet.voices.file import VoiceFile


class Base(NamedTuple):
    file: VoiceFile
    settings: Settings
    model: FastVoice
    digest: str
    """Of its weights, for a run that must go on with the same."""


def open_base(name: str) -> Base:
    file = find_voice(name)
    if file.manifest.engine != "fast":
        raise InputError(
            f"{name} is not a fast voice ({file.manifest.description}): leave out --from, or continue it with "
            "parrotlet train --model"
        )
    with file.blamed():
        digest = hashlib.sha256(file.read(WEIGHTS_PART)).hexdigest()[:8]
        return Base(file, Settings(**file.manifest.settings), model_of(file), digest)
