"""Which models listen, and where they come from."""

from collections.abc import Callable, Sequence

from safetensors import SafetensorError

from parrotlet.errors import InputError, ParrotletError
from parrotlet.evaluation.downloads import HubModel, folders_of
from parrotlet.evaluation.quality import distill_mos
from parrotlet.evaluation.scores import Listeners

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
DEFAULT_RECOGNISERS = {"en": ("wav2vec2", "whisper-base"), "zh": ("whisper-small",)}


def open_listeners(language: str, names: Sequence[str] | None, announce: Callable[[str], object]) -> Listeners:
    """With the language's own recognisers, unless some are named."""
    names = DEFAULT_RECOGNISERS[language] if names is None else list(dict.fromkeys(names))
    if "wav2vec2" in names and language != "en":
        raise InputError("wav2vec2 hears only English: choose whisper-small or whisper-base")
    from parrotlet.evaluation.recognisers import open_recogniser  # the tests run without transformers

    quality, recognisers = distill_mos(), {}
    for name, folder in zip(names, folders_of([RECOGNISERS[name] for name in names], announce), strict=True):
        try:
            recognisers[name] = open_recogniser(folder, language)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).partition("\n")[0]
            raise ParrotletError(f"cannot open {name} ({cause}): delete {folder.parents[1]}, and run again") from error
    return Listeners(quality, recognisers)
