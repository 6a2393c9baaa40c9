"""The models that score speech: Distill-MOS for quality, and wav2vec2 and Whisper for word errors.

The recognisers come from Hugging Face: they are announced, fetched once, and then found without the network.
"""

import contextlib
import functools
import io
import sys
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from safetensors import SafetensorError
from torch import Tensor, nn

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError, ParrotletError
from parrotlet.evaluation.scores import SCORING_RATE, Recogniser, Scorers
from parrotlet.text.languages import language_named


class HubModel(NamedTuple):
    repository: str
    commit: str
    """Fixed, so that scores stay comparable and the cache never has to ask whether it is current."""
    files: Sequence[str]
    megabytes: int
    licence: str


_SETTINGS = ("config.json", "preprocessor_config.json", "special_tokens_map.json", "tokenizer_config.json")
_WAV2VEC2_FILES = (*_SETTINGS, "vocab.json", "model.safetensors")
_WHISPER_FILES = (*_SETTINGS, "generation_config.json", "tokenizer.json", "model.safetensors")
RECOGNISERS = {
    "wav2vec2": HubModel(
        "facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156", _WAV2VEC2_FILES, 378, "Apache-2.0"
    ),
    "whisper-base": HubModel(
        "openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", _WHISPER_FILES, 293, "Apache-2.0"
    ),
    "whisper-small": HubModel(
        "openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d", _WHISPER_FILES, 969, "Apache-2.0"
    ),
}

_HOP_SAMPLES, _REACH_FRAMES = 320, 6  # Distill-MOS's convolutions see under 4 frames to either side
_WINDOW_SAMPLES = 30 * SCORING_RATE  # all that Whisper takes


def folders_of(models: Sequence[HubModel], announce: Callable[[str], object]) -> list[Path]:
    """Where the models are. All that are missing are announced before the first is fetched."""
    missing = [model for model in models if _cached(model) is None]
    if missing and constants.HF_HUB_OFFLINE:
        raise _unavailable(missing[0], "HF_HUB_OFFLINE is set")
    for model in missing:
        size = f"{model.megabytes} MB, {model.licence}"
        announce(f"downloading {model.repository} ({size}) from {constants.ENDPOINT} to {constants.HF_HUB_CACHE}")
    return [_cached(model) or _downloaded(model) for model in models]


def _cached(model: HubModel) -> Path | None:
    paths = [try_to_load_from_cache(model.repository, name, revision=model.commit) for name in model.files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _downloaded(model: HubModel) -> Path:
    try:
        # This fails at once without a network, where a download would go on trying for half a minute.
        get_hf_file_metadata(hf_hub_url(model.repository, model.files[0], revision=model.commit))
        paths = [hf_hub_download(model.repository, name, revision=model.commit) for name in model.files]
    except Exception as error:  # the hub's, its HTTP library's and the disk's share no narrower base
        cause = error.__cause__ or error
        raise _unavailable(model, str(cause).strip().partition("\n")[0] or type(cause).__name__) from error
    return Path(paths[0]).parent


def _unavailable(model: HubModel, cause: str) -> ParrotletError:
    return ParrotletError(
        f"cannot download {model.repository} ({model.megabytes} MB): {cause.rstrip('.')}. "
        f"Run this once while online, or copy {constants.HF_HUB_CACHE} from a machine that has"
    )


def load_scorers(language: str, names: Sequence[str] | None, announce: Callable[[str], object]) -> Scorers:
    """With the language's own recognisers, unless some are named."""
    names = language_named(language).recognisers if names is None else list(dict.fromkeys(names))
    if "wav2vec2" in names and language_named(language).base != "en":
        raise InputError("wav2vec2 hears only English: choose whisper-small or whisper-base")
    quality, recognisers = distill_mos(), {}
    for name, folder in zip(names, folders_of([RECOGNISERS[name] for name in names], announce), strict=True):
        try:
            recognisers[name] = open_recogniser(folder, language)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).partition("\n")[0]
            raise ParrotletError(f"cannot open {name} ({cause}): delete {folder.parents[1]}, and run again") from error
    return Scorers(quality, recognisers)


@functools.cache
def distill_mos() -> Callable[[Samples], float]:
    """Predicts the opinion score that people would give. Its weights come in its package."""
    # Only its own command line uses torchaudio, which PyPI builds for CUDA: beside a CPU PyTorch it fails to import.
    stand_in = sys.modules.setdefault("torchaudio", absent := types.ModuleType("torchaudio")) is absent
    try:
        import distillmos
    finally:
        if stand_in:
            del sys.modules["torchaudio"]
    with contextlib.redirect_stdout(io.StringIO()):
        model = distillmos.ConvTransformerSQAModel()
    model.cnn = SkippingPadding(model.cnn)
    model.eval()
    return torch.inference_mode()(lambda clip: float(model(torch.from_numpy(clip)[None])))


class SkippingPadding(nn.Module):
    """Distill-MOS pads each clip to 7.7 s with zeros, in which every frame of its costly convolutions is the same."""

    def __init__(self, convolutions: nn.Module) -> None:
        super().__init__()
        self.convolutions = convolutions

    def forward(self, segments: Tensor) -> Tensor:
        """(segments, samples) to (segments, channels, frames)."""
        frames = segments.shape[1] // _HOP_SAMPLES
        last_sound = int((segments.any(0) * torch.arange(segments.shape[1])).max())
        kept = min(last_sound // _HOP_SAMPLES + 1 + 2 * _REACH_FRAMES, frames)
        repeats = torch.ones(kept, dtype=torch.long)
        repeats[-_REACH_FRAMES] += frames - kept
        return self.convolutions(segments[:, : kept * _HOP_SAMPLES]).repeat_interleave(repeats, -1)


def open_recogniser(folder: Path, language: str) -> Recogniser:
    import transformers  # it takes seconds, and the tests run without it

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    is_whisper = transformers.AutoConfig.from_pretrained(folder).model_type == "whisper"
    return _in_windows(_whisper(folder, language) if is_whisper else _wav2vec2(folder))


def _wav2vec2(folder: Path) -> Recogniser:
    import transformers

    processor = transformers.Wav2Vec2Processor.from_pretrained(folder)
    model = _with_onednn(transformers.Wav2Vec2ForCTC.from_pretrained(folder))

    def transcript(clip: Samples) -> str:  # one at a time, since padding would change what it hears
        logits = model(**processor(audio=clip, sampling_rate=SCORING_RATE, return_tensors="pt")).logits
        return processor.decode(logits[0].argmax(-1)).lower()

    return lambda clips: [transcript(clip) for clip in clips]


def _whisper(folder: Path, language: str) -> Recogniser:
    import transformers

    processor = transformers.WhisperProcessor.from_pretrained(folder)
    model = _with_onednn(transformers.WhisperForConditionalGeneration.from_pretrained(folder))

    def transcripts(clips: Sequence[Samples]) -> list[str]:
        features = processor(audio=list(clips), sampling_rate=SCORING_RATE, return_tensors="pt")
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


def _with_onednn(model: Any) -> Any:
    """PyTorch gives float32 products to MKL, and on AMD's processors oneDNN makes the same ones twice as fast."""
    if torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.forward = functools.partial(_linear, layer)  # type: ignore[method-assign]
    return model


def _linear(layer: nn.Linear, x: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, layer.weight, layer.bias, "none", [], "")
