"""What the fast voice learns from, for one clip and for a batch."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, RATE
from parrotlet.audio.samples import Floats, Samples
from parrotlet.corpus.features import mel_of, pitch_of
from parrotlet.corpus.segmentation import Clip
from parrotlet.errors import InputError
from parrotlet.models.fast_voice.features import MIDDLE_PITCH_HZ
from parrotlet.models.fast_voice.vocoder import running_phase
from parrotlet.text.words import Phone
from parrotlet.training.dataset import Arrays, padded

Example = Mapping[str, Tensor]

_TOKEN_MULTIPLE, _STEP_MULTIPLE = 8, 16
_LOCK_HOPS, _LOWEST_HZ = 5, 45


def ids_of(phones: Sequence[Phone], symbols: Sequence[str]) -> Tensor:
    """(2, tokens): phones, and tones."""
    if lacking := {phone.symbol for phone in phones}.difference(symbols):
        raise InputError(f"the voice to start from has no symbol {min(lacking)!r}: start from a bundled one")
    return torch.tensor([(symbols.index(phone.symbol), phone.tone) for phone in phones]).T


def example_of(clip: Clip, symbols: Sequence[str]) -> Arrays:
    phones, tones = ids_of(clip.tokens.phones, symbols).numpy()
    pitch = pitch_of(clip.samples)
    prosody = {"steps": clip.steps, "pitch_hz": pitch.hz, "voiced": pitch.voiced}
    return {"phones": phones, "tones": tones, **prosody, **sound_of(clip.samples, pitch.hz)}


def sound_of(samples: Samples, pitch_hz: Floats) -> Arrays:
    """The part of an example that the mel decoder and the vocoder learn from."""
    pulse_hz, phase = locked_pulses(torch.from_numpy(samples), torch.from_numpy(pitch_hz))
    return {
        "mel": mel_of(samples).astype(np.float16),
        "audio": samples.astype(np.float16).reshape(-1, HOP_SAMPLES),
        "pulse_hz": pulse_hz.numpy(),
        "phase": phase.numpy(),
    }


def locked_pulses(audio: Tensor, pitch_hz: Tensor) -> tuple[Tensor, Tensor]:
    """The pitch and phase of a pulse train that keeps in step with the fundamental of `audio`, frame by frame.

    With those, the vocoder's output can be compared with a recording sample for sample.
    """
    turns = (pitch_hz.double() * HOP_SAMPLES / RATE).cumsum(0)
    angle = 2 * math.pi * F.interpolate(turns[None, None], scale_factor=HOP_SAMPLES, mode="linear")[0, 0].frac().float()
    margin, window = _LOCK_HOPS // 2 * HOP_SAMPLES, torch.hann_window(_LOCK_HOPS * HOP_SAMPLES, device=audio.device)
    shifted = F.pad(audio * torch.stack([angle.cos(), -angle.sin()]), (margin, margin))
    real, imaginary = shifted.unfold(1, len(window), HOP_SAMPLES) @ window
    lead = torch.atan2(imaginary, real)
    drift = (lead.diff(prepend=lead[:1]) + math.pi).remainder(2 * math.pi) - math.pi
    return (pitch_hz + drift * RATE / HOP_SAMPLES / (2 * math.pi)).clamp(min=_LOWEST_HZ), running_phase(pitch_hz) + lead


class Sentences(NamedTuple):
    """A padded batch for the acoustic model. Each `weight` is how much a token or a frame counts, and 0 in padding."""

    phones: Tensor
    tones: Tensor
    steps: Tensor
    mel: Tensor
    pitch_hz: Tensor
    duration_weight: Tensor
    mel_weight: Tensor
    pitch_weight: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> Self:
        """An example may give its own weights. Where pitch was only drawn through, it counts for less."""

        def tokens(name: str) -> Tensor:
            return padded([example[name] for example in filled], _TOKEN_MULTIPLE).to(device)

        def frames(name: str, value: float = 0) -> Tensor:
            columns = [example[name].float() for example in filled]
            return padded(columns, _STEP_MULTIPLE * FRAMES_PER_STEP, value).to(device)

        filled = [
            {
                "duration_weight": torch.ones(len(example["phones"])),
                "mel_weight": torch.ones(len(example["mel"])),
                "pitch_weight": 0.2 + example["voiced"],
                **example,
            }
            for example in examples
        ]
        return cls(
            **{name: tokens(name) for name in ("phones", "tones", "steps", "duration_weight")},
            **{name: frames(name) for name in ("mel", "mel_weight", "pitch_weight")},
            pitch_hz=frames("pitch_hz", MIDDLE_PITCH_HZ),
        )


class Crops(NamedTuple):
    """A batch for the vocoder, all of one length. Each is (batch, frames, ...)."""

    mel: Tensor
    pitch_hz: Tensor
    pulse_hz: Tensor
    phase: Tensor
    audio: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], frames: int, device: torch.device) -> Self:
        """From anywhere in each example. One that is too short is repeated: it starts and ends in silence."""
        crops = []
        for example in examples:
            length = len(example["mel"])
            # A crop may hang over either end and be pushed back, so that the ends get their share.
            start = int(torch.randint(-frames // 4, max(length - frames, 0) + frames // 4, ()))
            places = (max(min(start, length - frames), 0) + torch.arange(frames)) % length
            crops.append([example[name][places].float() for name in cls._fields])
        return cls(*(torch.stack(field).to(device) for field in zip(*crops, strict=True)))
