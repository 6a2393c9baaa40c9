"""The models in PyTorch, one file or folder each. Needs the `train` extra."""

import importlib
from typing import TYPE_CHECKING

from parrotlet.extras import require

require("train", "torch", "msgspec", "safetensors", "yaml")

if TYPE_CHECKING:
    from parrotlet.models.duration_predictor import DurationPredictor, DurationPredictorLoss
    from parrotlet.models.fastspeech2 import FastSpeech2
    from parrotlet.models.features import AudioProcessor, LogMagnitude, LogMelFBank, ZScore
    from parrotlet.models.hifigan import HiFiGANGenerator
    from parrotlet.models.parallel_wavegan import PWGGenerator
    from parrotlet.models.tacotron2 import Tacotron2, Tacotron2Loss
    from parrotlet.models.transformer_tts import TransformerTTS, TransformerTTSLoss
    from parrotlet.models.waveflow import ConditionalWaveFlow, WaveFlow, WaveFlowLoss

__all__ = [
    "AudioProcessor",
    "ConditionalWaveFlow",
    "DurationPredictor",
    "DurationPredictorLoss",
    "FastSpeech2",
    "HiFiGANGenerator",
    "LogMagnitude",
    "LogMelFBank",
    "PWGGenerator",
    "Tacotron2",
    "Tacotron2Loss",
    "TransformerTTS",
    "TransformerTTSLoss",
    "WaveFlow",
    "WaveFlowLoss",
    "ZScore",
]

# Imported on first use, so that one model never pays for the others.
_MODULES = {
    "duration_predictor": ("DurationPredictor", "DurationPredictorLoss"),
    "fastspeech2": ("FastSpeech2",),
    "features": ("AudioProcessor", "LogMagnitude", "LogMelFBank", "ZScore"),
    "hifigan": ("HiFiGANGenerator",),
    "parallel_wavegan": ("PWGGenerator",),
    "tacotron2": ("Tacotron2", "Tacotron2Loss"),
    "transformer_tts": ("TransformerTTS", "TransformerTTSLoss"),
    "waveflow": ("ConditionalWaveFlow", "WaveFlow", "WaveFlowLoss"),
}


def __getattr__(name: str) -> type:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
