"""wav2vec2 and Whisper, each opened from a folder."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from parrotlet.audio.samples import Samples
from parrotlet.evaluation.scores import LISTENING_RATE, Recogniser

_WINDOW_SAMPLES = 30 * LISTENING_RATE  # all that Whisper takes


def open_recogniser(folder: Path, language: str) -> Recogniser:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    is_whisper = transformers.AutoConfig.from_pretrained(folder).model_type == "whisper"
    return _in_windows(_whisper(folder, language) if is_whisper else _wav2vec2(folder))


def _wav2vec2(folder: Path) -> Recogniser:
    processor = transformers.Wav2Vec2Processor.from_pretrained(folder)
    model = _hastened(transformers.Wav2Vec2ForCTC.from_pretrained(folder))

    def transcript(clip: Samples) -> str:  # one at a time, since padding would change what it hears
        logits = model(**processor(audio=clip, sampling_rate=LISTENING_RATE, return_tensors="pt")).logits
        return processor.decode(logits[0].argmax(-1)).lower()

    return lambda clips: [transcript(clip) for clip in clips]


def _whisper(folder: Path, language: str) -> Recogniser:
    processor = transformers.WhisperProcessor.from_pretrained(folder)
    model = _hastened(transformers.WhisperForConditionalGeneration.from_pretrained(folder))

    def transcripts(clips: Sequence[Samples]) -> list[str]:
        features = processor(audio=list(clips), sampling_rate=LISTENING_RATE, return_tensors="pt")
        tokens = model.generate(**features, language=language, num_beams=1, max_new_tokens=256)
        return processor.batch_decode(tokens, skip_special_tokens=True)

    return transcripts


def _in_windows(recognise: Recogniser) -> Recogniser:
    """A voice that babbles on must be heard to the end."""

    @torch.inference_mode()
    def transcripts(clips: Sequence[Samples]) -> list[str]:
        counts = [-(-len(clip) // _WINDOW_SAMPLES) for clip in clips]
        heard = iter(recognise([part for pair in zip(clips, counts, strict=True) for part in np.array_split(*pair)]))
        return [" ".join(next(heard).strip() for _ in range(count)) for count in counts]

    return transcripts


def _hastened(model: Any) -> Any:
    """PyTorch gives float32 products to MKL, and on AMD's processors oneDNN makes the same ones twice as fast."""
    if torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.forward = functools.partial(_linear, layer)  # type: ignore[method-assign]
    return model


def _linear(layer: nn.Linear, x: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, layer.weight, layer.bias, "none", [], "")
