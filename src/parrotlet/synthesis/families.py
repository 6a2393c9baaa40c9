"""The model families and the engines: all that tells one kind from another when a voice is written or spoken.

Code is named as "module:name" within parrotlet, and imported only for a voice that needs it, so that speaking on a CPU
never imports PyTorch. The keys and the kinds are recorded in voice files, and must not change.
"""

import importlib
from typing import Any, NamedTuple

from parrotlet.errors import InputError
from parrotlet.voices.file import VoiceFile


class Family(NamedTuple):
    """A model that can be one component of a two-stage voice."""

    role: str
    """Either "acoustic" or "vocoder"."""
    model: str
    """The PyTorch class."""
    export: str | None
    """From `(model, statistics)` to its graphs and their settings. None if they can only be taken from a voice."""
    kind: str
    """What the settings call its runner."""
    runner: str
    """From `(graph, **settings)` to an `AcousticModel`, or from `(graph, hop_samples, **settings)` to a `Vocoder`."""
    gpu_runner: str
    """From `(device, model, statistics, settings)` to the same."""
    needs_statistics: bool = False
    shares_weights: bool = False
    """Whether its graphs always take their matrices from the stored model. Such graphs are small."""


class EngineKind(NamedTuple):
    """A kind of voice file."""

    open: str
    """From `(file, threads)` to an `Engine`."""
    open_vocoder: str
    """From `(file, threads)` to its `Vocoder` alone."""
    open_on_gpu: str
    """From `(file, device)` to an `Engine`."""
    is_light: bool = False
    """Whether a call takes so little time and memory that many more may be under way than there are cores."""
    can_align: bool = False
    """Whether it gives the mel and the token times that forced alignment compares a recording with."""
    can_fine_tune: bool = False
    """Whether its acoustic model and its vocoder are one `FastVoice`, which `train` adapts to a speaker."""
    has_acoustic_model: bool = True


_ATTENTION = "autoregressive", "synthesis.two_stage.acoustic:AutoregressiveRunner"
_GENERATOR = (
    "convert.two_stage.graphs:export_generator",
    "convolutional",
    "synthesis.two_stage.vocoders:ConvolutionalVocoder",
    "gpu.vocoders:BatchedConvolutional",
)

FAMILIES = {
    "Tacotron2": Family(
        "acoustic",
        "models.tacotron2:Tacotron2",
        "convert.two_stage.graphs:export_tacotron2",
        *_ATTENTION,
        "gpu.acoustic:Tacotron2Decoder",
    ),
    "TransformerTTS": Family(
        "acoustic",
        "models.transformer_tts:TransformerTTS",
        "convert.two_stage.graphs:export_transformer_tts",
        *_ATTENTION,
        "gpu.acoustic:TransformerTTSDecoder",
    ),
    "FastSpeech2": Family(
        "acoustic",
        "models.fastspeech2:FastSpeech2",
        "convert.two_stage.graphs:export_fastspeech2",
        "parallel",
        "synthesis.two_stage.acoustic:ParallelRunner",
        "gpu.acoustic:fastspeech2_runner",
        needs_statistics=True,
    ),
    "FastVoice": Family(
        "acoustic",
        "models.fast_voice:FastVoice",
        None,
        "fast",
        "synthesis.two_stage.acoustic:FastVoiceRunner",
        "gpu.fast:fast_voice_runner",
        shares_weights=True,
    ),
    "HiFiGANGenerator": Family("vocoder", "models.hifigan:HiFiGANGenerator", *_GENERATOR, needs_statistics=True),
    "PWGGenerator": Family("vocoder", "models.parallel_wavegan:PWGGenerator", *_GENERATOR, needs_statistics=True),
    "ConditionalWaveFlow": Family(
        "vocoder",
        "models.waveflow:ConditionalWaveFlow",
        "convert.two_stage.graphs:export_waveflow",
        "flow",
        "synthesis.two_stage.vocoders:FlowVocoder",
        "gpu.vocoders:BatchedFlow",
    ),
    "Vocoder": Family(
        "vocoder",
        "models.fast_voice:Vocoder",
        "convert.two_stage.graphs:export_source_filter",
        "source_filter",
        "synthesis.two_stage.vocoders:source_filter_runner",
        "gpu.fast:source_filter_runner",
        shares_weights=True,
    ),
}
"""By the name of the model's class."""

_STORED_VOCODER = "synthesis.two_stage.engine:open_vocoder"
ENGINES = {
    "fast": EngineKind(
        "synthesis.fast.engine:open_engine",
        "synthesis.fast.engine:open_vocoder",
        "gpu.backend:open_fast",
        is_light=True,
        can_align=True,
        can_fine_tune=True,
    ),
    "imported": EngineKind("synthesis.two_stage.engine:open_engine", _STORED_VOCODER, "gpu.backend:open_two_stage"),
    "relay": EngineKind(
        "synthesis.two_stage.relay:open_engine", _STORED_VOCODER, "gpu.backend:open_relay", has_acoustic_model=False
    ),
}
"""By a manifest's `engine`."""


def resolve(name: str) -> Any:
    """What a cell of the tables names."""
    module, _, attribute = name.partition(":")
    return getattr(importlib.import_module(f"parrotlet.{module}"), attribute)


def family_of(model: object) -> Family:
    for ancestor in type(model).__mro__:
        if ancestor.__name__ in FAMILIES:
            return FAMILIES[ancestor.__name__]
    raise TypeError(f"a voice cannot hold a {type(model).__name__}")


def engine_kind(file: VoiceFile) -> EngineKind:
    if (name := file.manifest.engine) not in ENGINES:
        raise InputError(f"{file.path} needs the engine {name!r}, which this parrotlet lacks: upgrade parrotlet")
    return ENGINES[name]
