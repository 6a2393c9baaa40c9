"""Hearing a model as it trains, through its vocoder in PyTorch."""

import torch

from parrotlet.audio.mel import split_pitch
from parrotlet.audio.samples import Samples
from parrotlet.convert.pairing.components import Component
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.synthesis.two_stage.prosody import Mel


def audio_of(frames: Mel, vocoder: Component) -> Samples | None:
    """None for a WaveFlow, which would take longer than the training between two reviews."""
    mel, pitch_hz = split_pitch(frames, vocoder.audio.n_mels)
    if isinstance(vocoder.model, Vocoder):
        return vocoder.model(torch.tensor(mel)[None], torch.tensor(pitch_hz)[None])[0].numpy()
    if isinstance(vocoder.model, HiFiGANGenerator | PWGGenerator) and vocoder.statistics:
        return vocoder.model.inference(vocoder.statistics(torch.tensor(mel)))[:, 0].numpy()
    return None
