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

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES
from parrotlet.audio.samples import Floats, Samples
from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.synthesis.graphs import quiet_runtime

from .istftnet import Decoder

MOST_CHARACTERS = 512
_STYLES_SHAPE = (MOST_CHARACTERS - 2, 256)
TIMBRE = 128
"""So much of a style is for the decoder, and the rest for durations and pitch."""
_STEP_MULTIPLE = 16  # on a GPU each new length is slow at first

_PITCH, _ENERGY = "/encoder/Reshape_output_0", "/encoder/Reshape_1_output_0"
_ENCODED = [
    "/encoder/predictor/ReduceSum_output_0",
    "/encoder/Transpose_output_0",
    "/encoder/text_encoder/Transpose_2_output_0",
]
_CUTS = [
    (["input_ids", "style"], _ENCODED),
    (["/encoder/MatMul_output_0", "style"], [_PITCH, _ENERGY]),
]


class Files:
    """The folder that recipes/distil/README.md says how to fill, and its voices that match some patterns, in order."""

    def __init__(self, folder: Path, *patterns: str) -> None:
        self.model, tokenizer = folder / "onnx" / "model.onnx", folder / "tokenizer.json"
        known = {path.stem: path for path in sorted(folder.glob("voices/*.bin"))}
        if not (self.model.is_file() and tokenizer.is_file() and known):
            raise InputError(
                f"{folder} must hold onnx/model.onnx, tokenizer.json and voices/: see recipes/distil/README.md"
            )
        self.voices: dict[str, Floats] = {}
        for pattern in patterns:
            if not (names := fnmatch.filter(known, pattern)):
                raise InputError(f"Kokoro has no voice {pattern!r}: choose from {', '.join(known)}")
            self.voices |= {name: _styles_in(known[name]) for name in names}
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
            model = onnx.load(files.model)
            extractor = onnx.utils.Extractor(model)
            parts = [extractor.extract_model(*cut) for cut in _CUTS]
            self._decoder = Decoder(model.graph, device)
        except (DecodeError, KeyError, ValueError) as error:
            raise InputError(
                f"{files.model} is damaged or is not the float32 Kokoro-82M v1.0: fetch it again"
            ) from error
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False
        self._sessions = [runtime.InferenceSession(part.SerializeToString(), options) for part in parts]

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

    def sound(self, content: Floats, contours: Contours, style: Floats) -> Samples:
        """`content` has a column for each step."""
        steps = content.shape[-1]
        spare = -steps % _STEP_MULTIPLE
        pitch_hz, energy = (np.pad(each, (0, spare * FRAMES_PER_STEP), "edge")[None] for each in contours)
        arrays = np.pad(content, ((0, 0), (0, 0), (0, spare)), "edge"), pitch_hz, energy, style[:, :TIMBRE]
        return self._decoder(*map(torch.from_numpy, arrays)).numpy()[: steps * FRAMES_PER_STEP * HOP_SAMPLES]

    def _run(self, part: int, *arrays: NDArray[Any]) -> list[Floats]:
        inputs, outputs = _CUTS[part]
        return self._sessions[part].run(outputs, dict(zip(inputs, arrays, strict=True)))


def _styles_in(path: Path) -> Floats:
    try:
        return np.fromfile(path, "<f4").reshape(_STYLES_SHAPE)
    except ValueError as error:
        raise InputError(f"{path} is damaged or is not a voice of Kokoro v1.0: fetch it again") from error
