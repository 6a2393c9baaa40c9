"""Sentences that keep a voice from forgetting what its corpus lacks."""

from collections.abc import Sequence

import torch
from torch import Tensor

from parrotlet.audio.framing import FRAMES_PER_STEP
from parrotlet.models.fast_voice import Acoustic
from parrotlet.models.fast_voice.acoustic import regulate_length
from parrotlet.models.layers import round_half_up
from parrotlet.training.dataset import Dataset
from parrotlet.training.fast_voice.features import Example

_RARE_COUNT = 8
_MOST_SENTENCES = 100


@torch.no_grad()
def rehearsal_of(model: Acoustic, dataset: Dataset, sentences: Sequence[Tensor], marks: Sequence[int]) -> list[Example]:
    """The model's own readings of those `sentences`, as ids, that have a phone or a mark that is rare in the corpus.

    Only such a phone counts, or the voice would be drawn back to its base. A rare mark counts for the timing and the
    pitch of the whole sentence, since a question's rise begins well before it.
    """
    counts = torch.zeros(model.encoder.phones.num_embeddings)
    for item in dataset.training:
        counts += dataset[item]["phones"].bincount(minlength=len(counts))
    rehearsal: list[Example] = []
    for phones, tones in sentences:
        rare = counts[phones] < _RARE_COUNT
        if rare.any() and len(rehearsal) < _MOST_SENTENCES:
            counts += 0.5 * phones.bincount(minlength=len(counts))
            whole = bool((rare & torch.isin(phones, torch.tensor(marks))).any())
            rehearsal.append(_reading(model.eval(), phones, tones, rare.float(), whole=whole))
    return rehearsal


def _reading(model: Acoustic, phones: Tensor, tones: Tensor, counted: Tensor, *, whole: bool) -> Example:
    encoded = model.encoder(phones[None], tones[None])
    durations = round_half_up(encoded.log_durations.expm1()).clamp(min=1)
    steps = regulate_length(durations, torch.arange(int(durations.sum()))[None])
    pitch_hz = model.pitch(encoded.for_pitch, steps)
    # A phone is heard from the middle of the one before it.
    counted = torch.maximum(counted, counted.roll(-1))
    frames = counted.repeat_interleave(FRAMES_PER_STEP * durations[0])
    return {
        "phones": phones,
        "tones": tones,
        "steps": durations[0],
        "mel": model.mel(encoded.for_mel, steps, pitch_hz)[0],
        "pitch_hz": pitch_hz[0],
        "voiced": torch.ones_like(frames),
        "mel_weight": frames,
        "duration_weight": counted.clamp(min=0.5 * whole),
        "pitch_weight": frames.clamp(min=0.5 * whole),
    }
