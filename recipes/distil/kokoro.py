"""Kokoro-82M's own ONNX graph, cut in three: durations, then pitch and energy, then the sound.

The last part takes nearly all the time, and most sentences never reach it.
"""

import fnmatch
import hashlib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import onnx.utils
import torch
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from numpy.typing import NDArray

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.synthesis.fast.render import Floats
from parrotlet.synthesis.graphs import quiet_runtime

MOST_CHARACTERS = 512
_STYLES_SHAPE = (MOST_CHARACTERS - 2, 256)

_PITCH, _ENERGY = "/encoder/Reshape_output_0", "/encoder/Reshape_1_output_0"
_ENCODED = [
    "/encoder/predictor/ReduceSum_output_0",
    "/encoder/Transpose_output_0",
    "/encoder/text_encoder/Transpose_2_output_0",
]
_CUTS = [
    (["input_ids", "style"], _ENCODED),
    (["/encoder/MatMul_output_0", "style"], [_PITCH, _ENERGY]),
    (["/encoder/MatMul_1_output_0", _PITCH, _ENERGY, "style"], ["waveform"]),
]


class Files:
    """The folder that docs/distillation.md says how to fill, and those of its voices that match a pattern."""

    def __init__(self, folder: Path, pattern: str) -> None:
        self.model, tokenizer = folder / "onnx" / "model.onnx", folder / "tokenizer.json"
        known = {path.stem: path for path in sorted(folder.glob("voices/*.bin"))}
        if not (self.model.is_file() and tokenizer.is_file() and known):
            raise InputError(
                f"{folder} must hold onnx/model.onnx, tokenizer.json and voices/: see docs/distillation.md"
            )
        self.voices = {name: _styles_in(path) for name, path in known.items() if fnmatch.fnmatch(name, pattern)}
        if not self.voices:
            raise InputError(f"Kokoro has no voice {pattern!r}: choose from {', '.join(known)}")
        try:
            self.vocabulary: dict[str, int] = msgspec.json.decode(read_text(tokenizer))["model"]["vocab"]
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            raise InputError(f"{tokenizer} is damaged or is not Kokoro's: fetch it again") from error
        with self.model.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(np.stack(list(self.voices.values())).tobytes())
        self.fingerprint = digest.hexdigest()[:8]


class Encoded(NamedTuple):
    steps: Floats
    """For each character, before rounding. Kokoro's steps and frames are as long as ours."""
    prosody: Floats
    content: Floats
    style: Floats


class Contours(NamedTuple):
    """For each frame."""

    pitch_hz: Floats
    """Near zero where there is no voice."""
    energy: Floats


class Kokoro:
    """Threads may share it."""

    def __init__(self, files: Files, device: torch.device) -> None:
        self._vocabulary, runtime = files.vocabulary, quiet_runtime()
        try:
            extractor = onnx.utils.Extractor(onnx.load(files.model))
            parts = [extractor.extract_model(*cut) for cut in _CUTS]
        except (DecodeError, KeyError, ValueError) as error:
            raise InputError(
                f"{files.model} is damaged or is not the float32 Kokoro-82M v1.0: fetch it again"
            ) from error
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False
        providers: list[Any] = ["CPUExecutionProvider"]
        if device.type == "cuda" and "CUDAExecutionProvider" in runtime.get_available_providers():
            # Each sentence has a new shape, for which cuDNN would otherwise time all its algorithms.
            cuda = {"device_id": device.index or 0, "cudnn_conv_algo_search": "HEURISTIC"}
            providers.insert(0, ("CUDAExecutionProvider", cuda))
        self._sessions = [runtime.InferenceSession(part.SerializeToString(), options, providers) for part in parts]
        self.on_gpu = "CUDAExecutionProvider" in self._sessions[0].get_providers()

    def encode(self, characters: str, styles: Floats) -> Encoded:
        """`characters` has a `$` at each end. A voice's `styles` has a row for each length of what is between."""
        ids, style = (
            np.array([[self._vocabulary[each] for each in characters]], np.int64),
            styles[None, len(characters) - 3],
        )
        steps, prosody, content = self._run(0, ids, style)
        return Encoded(steps[0], prosody, content, style)

    def contours(self, encoded: Encoded, steps: NDArray[np.int64]) -> Contours:
        pitch_hz, energy = self._run(1, encoded.prosody.repeat(steps, -1), encoded.style)
        return Contours(pitch_hz[0], energy[0])

    def sound(self, encoded: Encoded, steps: NDArray[np.int64], contours: Contours) -> Samples:
        content = encoded.content.repeat(steps, -1)
        return self._run(2, content, contours.pitch_hz[None], contours.energy[None], encoded.style)[0][0]

    def _run(self, part: int, *arrays: NDArray[Any]) -> list[Floats]:
        inputs, outputs = _CUTS[part]
        return self._sessions[part].run(outputs, dict(zip(inputs, arrays, strict=True)))


def _styles_in(path: Path) -> Floats:
    try:
        return np.fromfile(path, "<f4").reshape(_STYLES_SHAPE)
    except ValueError as error:
        raise InputError(f"{path} is damaged or is not a voice of Kokoro v1.0: fetch it again") from error
