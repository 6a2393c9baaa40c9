"""The model of the bundled voices: tokens to durations, pitch and a log-mel, then filters on pulses and on noise."""

from parrotlet.models.fast_voice.acoustic import Acoustic
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.fast_voice.voice import FastVoice

__all__ = ["Acoustic", "FastVoice", "Vocoder"]
