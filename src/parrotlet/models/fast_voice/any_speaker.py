"""The vocoder for any speaker and its critic, which ship with the package so that training works offline.

They learned from mixtures of 31 voices, with rooms, noise and the colour of microphones added.
"""

from parrotlet.models.fast_voice.critic import Critic
from parrotlet.models.fast_voice.vocoder import Vocoder
from parrotlet.voices.catalogue import BUNDLED

VOCODER_PATH, CRITIC_PATH = BUNDLED / "any-speaker-vocoder.safetensors", BUNDLED / "any-speaker-critic.safetensors"


def any_speaker_vocoder() -> Vocoder:
    return Vocoder.load(VOCODER_PATH)


def any_speaker_critic() -> Critic:
    return Critic.load(CRITIC_PATH)
