"""A fast voice in PyTorch to the parts of a voice file."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from parrotlet.convert.export import export_graph
from parrotlet.convert.int8 import quantize
from parrotlet.convert.shared_weights import share_weights
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import MelDecoder, PitchPredictor, Steps, place_features
from parrotlet.models.fast_voice.vocoder import FilterShaper
from parrotlet.synthesis.fast.framing import WEIGHTS_PART
from parrotlet.voices.file import VoiceFile

_CALIBRATION_SEMITONES = (0, 0, -5, 0, 0, 5)


def export_parts(model: FastVoice, calibration: Sequence[tuple[Tensor, Tensor]], fft_samples: int) -> dict[str, bytes]:
    """`calibration` holds the phones and tones of some typical sentences, a hundred or so."""
    weights = model.to_bytes(half=True)
    model = FastVoice.from_bytes(weights)
    model.vocoder.shaper = FilterShaper(fft_samples)
    examples = _examples(model)

    def exercise() -> None:
        for (phones, tones), semitones in zip(calibration, itertools.cycle(_CALIBRATION_SEMITONES)):
            model(phones, tones, semitones)

    quantize(model, exercise)
    parts = {WEIGHTS_PART: weights}
    for name, (module, inputs, outputs) in examples.items():
        graph = export_graph(module, inputs, outputs, dict.fromkeys(inputs, (1,)))
        share_weights(graph.graph, weights, WEIGHTS_PART)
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
def _examples(model: FastVoice) -> dict[str, tuple[nn.Module, dict[str, Tensor], Sequence[str]]]:
    """Each graph's module, example inputs and output names."""
    acoustic, vocoder = model.acoustic, model.vocoder
    ids = torch.ones(1, 7, dtype=torch.long)
    encoded = acoustic.encoder(ids, ids)
    pitch_graph, mel_graph = _PitchGraph(acoustic.pitch), _MelGraph(acoustic.mel)
    token = torch.arange(21)[None] // 3
    for_pitch = {"encoded": encoded.for_pitch, "token": token, "done": torch.zeros(1, 21), "length": torch.ones(1, 21)}
    pitch_hz, place = pitch_graph(**for_pitch)
    for_mel = {"encoded": encoded.for_mel, "token": token, "place": place, "pitch_hz": pitch_hz}
    for_controls = {"mel": mel_graph(**for_mel), "pitch_hz": pitch_hz}
    controls = vocoder.controller(**for_controls)
    return {
        "encoder": (acoustic.encoder, {"phones": ids, "tones": ids.clone()}, encoded._fields),
        "pitch": (pitch_graph, for_pitch, ["pitch_hz", "place"]),
        "mel": (mel_graph, for_mel, ["mel"]),
        "controls": (vocoder.controller, for_controls, ["controls"]),
        "filters": (vocoder.shaper, {"controls": controls}, vocoder.shaper(controls)._fields),
    }
