"""The acoustic model and the vocoder together, for one speaker or for many.

Each of many has its own biases, and shares every matrix. So one speaker, or a weighted mean of several, is an ordinary
model with other biases, and costs nothing more to run.
"""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Self

import torch
from torch import Tensor, nn

from parrotlet.models.fast_voice.acoustic import (
    Acoustic,
    Encoder,
    MelDecoder,
    PitchPredictor,
    Sharpener,
)
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.storage import Count, Depth, Model, Size

_GAIN = 4  # on the stored offsets, which so learn faster than the weights that all share


class FastVoice(Model):
    def __init__(
        self,
        symbols: Size = 116,
        width: Size = 256,
        hidden: Size = 640,
        pitch_width: Size = 128,
        vocoder_width: Size = 192,
        vocoder_hidden: Size = 512,
        sharpened: bool = False,
        attention_layers: Depth = 4,
        pitch_layers: Depth = 4,
        mel_layers: Depth = 6,
        vocoder_layers: Depth = 8,
        speakers: Count = 0,
    ) -> None:
        super().__init__()
        self.acoustic = Acoustic(
            Encoder(symbols, width, hidden, pitch_width, attention_layers),
            PitchPredictor(pitch_width, pitch_layers),
            MelDecoder(width, hidden, mel_layers),
        )
        self.vocoder = Vocoder(vocoder_width, vocoder_hidden, vocoder_layers)
        if speakers:
            _add_speakers(self, speakers)
        self.set_sharpener(Sharpener() if sharpened else None)

    @torch.no_grad()
    def speaker(self, blend: Tensor) -> Self:
        """The model of one speaker, who has these shares, (speakers,), of this model's."""
        model = copy.deepcopy(self)
        for layer in _layers(model):
            layer.bias += _offsets(layer, blend)
            del layer.speaker_offsets
        model.config["speakers"] = 0
        return model

    def set_vocoder(self, vocoder: Vocoder) -> None:
        self.vocoder = vocoder
        self.config |= {f"vocoder_{name}": size for name, size in vocoder.config.items()}

    def set_sharpener(self, sharpener: Sharpener | None) -> None:
        self.acoustic.mel.sharpener, self.config["sharpened"] = sharpener, sharpener is not None

    def forward(
        self, phones: Tensor, tones: Tensor, semitones: float = 0.0, noise: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """One sentence's ids, (tokens,), to its samples and to the steps that each token lasts."""
        durations, pitch_hz, mel = self.acoustic(phones, tones, semitones)
        return self.vocoder(mel, pitch_hz, None if noise is None else noise[None])[0], durations[0]


def _add_speakers(model: nn.Module, count: int) -> None:
    """All begin alike. A layer's offsets are kept flat, or an optimiser would take them for a matrix."""
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and not name.endswith(".down"):
            layer.register_parameter("speaker_offsets", nn.Parameter(torch.zeros(count * layer.out_features)))


@contextlib.contextmanager
def speaking_as(model: nn.Module, blends: Tensor | None) -> Iterator[None]:
    """`blends` is (batch, speakers): each item's share of each speaker."""

    def add_offsets(layer: Any, _: Any, output: Tensor) -> Tensor:
        assert blends is not None
        return output + _offsets(layer, blends)[:, None].to(output.dtype)

    with contextlib.ExitStack() as stack:
        for layer in _layers(model):
            stack.enter_context(layer.register_forward_hook(add_offsets))
        yield


def _layers(model: nn.Module) -> list[Any]:
    return [layer for layer in model.modules() if "speaker_offsets" in layer._parameters]


def _offsets(layer: Any, blends: Tensor) -> Tensor:
    return (_GAIN * blends) @ layer.speaker_offsets.view(-1, layer.out_features)
