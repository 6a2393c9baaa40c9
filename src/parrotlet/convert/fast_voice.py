"""A fast voice in PyTorch to the parts of a voice file."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.export import export_graph
from parrotlet.convert.quantize import fold_norms, quantize
from parrotlet.convert.shared_weights import share_weights
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import MelDecoder, PitchPredictor, Steps, place_features
from parrotlet.voices.file import VoiceFile

GRAPHS = ("encoder", "pitch", "mel", "controls")
_CALIBRATION_SEMITONES = (0, 0, -5, 0, 0, 5)


def export_parts(weights: bytes, calibration: Sequence[tuple[Tensor, Tensor]]) -> dict[str, bytes]:
    """`weights` are a `FastVoice`'s `to_bytes(half=True)`, and become a part as they are.

    `calibration` holds the phones and tones of some typical sentences, a hundred or so.
    """
    model = FastVoice.from_bytes(weights)
    gains, examples = fold_norms(model), _examples(model)

    def exercise() -> None:
        for (phones, tones), semitones in zip(calibration, itertools.cycle(_CALIBRATION_SEMITONES)):
            model(phones, tones, semitones)

    quantize(model, exercise)
    acoustic, parts = model.acoustic, {WEIGHTS_PART: weights}
    modules = [acoustic.encoder, _PitchGraph(acoustic.pitch), _MelGraph(acoustic.mel), model.vocoder.controller]
    for name, module, (inputs, outputs) in zip(GRAPHS, modules, examples, strict=True):
        graph = export_graph(module, inputs, outputs, dict.fromkeys(inputs, (1,)))
        share_weights(graph.graph, weights, WEIGHTS_PART, gains)
        parts[f"{name}.onnx"] = graph.SerializeToString()
    return parts


def model_of(file: VoiceFile) -> FastVoice:
    """The PyTorch model that a fast voice was exported from."""
    return FastVoice.from_bytes(file.read(WEIGHTS_PART), file.path)


class _PitchGraph(nn.Module):
    def __init__(self, predictor: PitchPredictor) -> None:
        super().__init__()
        self.predictor = predictor

    def forward(self, encoded: Tensor, token: Tensor, done: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
        place = place_features(done, length)
        return self.predictor(encoded, Steps(token, place)), place


class _MelGraph(nn.Module):
    def __init__(self, decoder: MelDecoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, encoded: Tensor, token: Tensor, place: Tensor, pitch_hz: Tensor) -> Tensor:
        return self.decoder(encoded, Steps(token, place), pitch_hz)


@torch.no_grad()
def _examples(model: FastVoice) -> list[tuple[dict[str, Tensor], Sequence[str]]]:
    """Each graph's example inputs and output names."""
    ids, token = torch.ones(1, 7, dtype=torch.long), torch.arange(21)[None] // 3
    encoded = model.acoustic.encoder(ids, ids)
    for_pitch = {"encoded": encoded.for_pitch, "token": token, "done": torch.zeros(1, 21), "length": torch.ones(1, 21)}
    pitch_hz, place = _PitchGraph(model.acoustic.pitch)(**for_pitch)
    for_mel = {"encoded": encoded.for_mel, "token": token, "place": place, "pitch_hz": pitch_hz}
    return [
        ({"phones": ids, "tones": ids.clone()}, encoded._fields),
        (for_pitch, ["pitch_hz", "place"]),
        (for_mel, ["mel"]),
        ({"mel": _MelGraph(model.acoustic.mel)(**for_mel), "pitch_hz": pitch_hz}, ["controls"]),
    ]
