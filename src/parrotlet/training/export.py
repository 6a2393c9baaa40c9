"""A user's own vocoder to a voice file."""

from pathlib import Path

import torch
from torch import Tensor, nn

from parrotlet.audio.framing import HOP_SAMPLES, MEL_BANDS
from parrotlet.convert.export import export_graph
from parrotlet.convert.two_stage.audio_settings import FAST_SETTINGS
from parrotlet.convert.two_stage.components import Component, acoustic_of
from parrotlet.convert.two_stage.graphs import Exported
from parrotlet.convert.two_stage.voice import write_pair
from parrotlet.errors import InputError
from parrotlet.models.storage import Model
from parrotlet.training.recipe import Credits, Request
from parrotlet.voices.catalogue import bundled_voice

_EXAMPLE_FRAMES = 13


def write_vocoder(path: Path, model: Model, request: Request, credits: Credits, *, context_frames: int) -> None:
    """Write a voice in which the nearest bundled acoustic model speaks through `model`.

    The voice holds the model as an ONNX graph, so speaking on a CPU needs neither its code nor PyTorch.

    Args:
        path: The voice file.
        model: From log-mels as `mel_of` gives them, (batch, frames, 80), to audio at 24 kHz, (batch, 300 * frames).
        request: The recipe's.
        credits: As `Recipe.write` got them.
        context_frames: How far the model sees to either side. Speech is made in pieces that overlap by this much.
    """
    mel, wanted = torch.zeros(_EXAMPLE_FRAMES, MEL_BANDS), (1, _EXAMPLE_FRAMES * HOP_SAMPLES)
    if (shape := tuple(model(mel[None]).shape)) != wanted:
        raise InputError(f"the vocoder turns {_EXAMPLE_FRAMES} frames into audio of shape {shape}, not {wanted}")
    graph = export_graph(_Unbatched(model), {"mel": mel}, ["audio"], {"mel": [0]}).SerializeToString()
    exported = Exported({"generator": graph}, {"kind": "convolutional", "context_frames": context_frames})
    vocoder = Component(model, FAST_SETTINGS, credits.name, exported=exported)
    acoustic, inputs = acoustic_of(bundled_voice(request.nearest_voice))
    licence = f"{credits.licence or 'that of the recordings'} and {acoustic.licence}"
    provenance = f"{credits.provenance} The acoustic model is that of {acoustic.origin}."
    write_pair(path, acoustic, inputs, vocoder, licence=licence, provenance=provenance, name=credits.name)


class _Unbatched(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, mel: Tensor) -> Tensor:
        return self.model(mel[None]).transpose(0, 1)
