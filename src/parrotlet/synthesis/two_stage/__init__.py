"""The engine of voices that pair any acoustic model with any vocoder. Other packages import only these names."""

from parrotlet.synthesis.two_stage.acoustic import (
    AttentionRunner,
    AutoregressiveRunner,
    Decoding,
    FastVoiceRunner,
    ParallelRunner,
)
from parrotlet.synthesis.two_stage.engine import (
    MAX_TOKENS,
    MODEL_PART,
    SPEAKERS_PART,
    TwoStageEngine,
    engine_from_parts,
    sounds_by_word,
)
from parrotlet.synthesis.two_stage.prosody import Mel
from parrotlet.synthesis.two_stage.relay import RelayEngine, at_level, reader_of
from parrotlet.synthesis.two_stage.vocoders import BaseConvolutional, BaseFlow, ConvolutionalVocoder, FlowVocoder

__all__ = [
    "MAX_TOKENS",
    "MODEL_PART",
    "SPEAKERS_PART",
    "AttentionRunner",
    "AutoregressiveRunner",
    "BaseConvolutional",
    "BaseFlow",
    "ConvolutionalVocoder",
    "Decoding",
    "FastVoiceRunner",
    "FlowVocoder",
    "Mel",
    "ParallelRunner",
    "RelayEngine",
    "TwoStageEngine",
    "at_level",
    "engine_from_parts",
    "reader_of",
    "sounds_by_word",
]
