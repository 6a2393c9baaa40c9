"""The fast voice's networks, in batches.

What settles durations and pitch stays in float32, since a rounding there would move every later word or pulse.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, TRAINED_FFT_SAMPLES
from parrotlet.audio.samples import Floats, Samples
from parrotlet.gpu.batches import Arrays, Batched, InRows, InStrips, Rows, Strip, rounded_up
from parrotlet.gpu.device import Device
from parrotlet.models.fast_voice import Acoustic, FastVoice, Vocoder
from parrotlet.models.fast_voice.acoustic import Steps, place_features
from parrotlet.models.fast_voice.blocks import Stack
from parrotlet.models.fast_voice.vocoder import FilterShaper, render, running_phase
from parrotlet.synthesis.fast import SourceFilter, fixed_noise, noise_runs
from parrotlet.synthesis.graphs import Network
from parrotlet.synthesis.two_stage import FastVoiceRunner

_MARGIN = 3  # as far as a convolution reaches, or a frame's filter rings
_TOKENS, _STEPS, _FRAMES = InRows(1 << 14), InStrips(1 << 16, _MARGIN), InStrips(1 << 15, _MARGIN)


def acoustic_networks(device: Device, model: Acoustic) -> Callable[[str], Network]:
    """By the names of the graphs that they stand for. Features go from one to the next without leaving the device."""
    _for_speed(device, model, in_half=model.mel.stack)
    device.place(model)
    sharpener, model.mel.sharpener = model.mel.sharpener, None  # it knows nothing of padding

    def encode(layout: Rows, phones: Arrays, tones: Arrays) -> list[Sequence[Any]]:
        encoder = model.encoder
        ids = layout.padded_ids(phones, encoder.phones), layout.padded_ids(tones, encoder.tones)
        log_steps, *features = encoder(*ids, layout.padding)
        return [layout.fetched(log_steps), *(each.unbind()[: len(phones)] for each in features)]

    def pitch(layout: Strip, features: Sequence[Tensor], token: Arrays, done: Arrays, length: Arrays) -> list[Any]:
        pitch_hz = model.pitch(*_spread(layout, features, token, done, length))
        return [layout.fetched(pitch_hz), list(zip(done, length, strict=True))]

    def mel(layout: Strip, features: Sequence[Tensor], token: Arrays, place: Arrays, pitch_hz: Arrays) -> list[Arrays]:
        by_step = layout.padded([each.reshape(1, -1, FRAMES_PER_STEP) for each in pitch_hz])
        made = model.mel(*_spread(layout, features, token, *zip(*place, strict=True)), by_step.flatten(1))
        if not sharpener:
            return [layout.fetched(made)]
        lengths, reach = [each.shape[1] for each in pitch_hz], sharpener.mix.reach
        frames = Strip(device, lengths, reach, rounded_up(sum(lengths) + 2 * reach * len(lengths)))
        return [frames.fetched(sharpener(frames.padded(layout.cut(made))))]

    return {
        "encoder": Batched(device, encode, _TOKENS),
        "pitch": Batched(device, pitch, _STEPS, by=1),
        "mel": Batched(device, mel, _STEPS, by=1),
    }.__getitem__


def _spread(layout: Strip, features: Sequence[Tensor], token: Arrays, *place: Arrays) -> tuple[Tensor, Steps]:
    """All the sentences' tokens in one row, and the steps that point into it."""
    firsts = layout.each(np.cumsum([0, *(each.shape[0] for each in features)]))
    steps = Steps(layout.padded(token) + firsts, place_features(*map(layout.padded, place)), layout.padding)
    return torch.cat([*features])[None], steps


def fast_voice_runner(device: Device, model: FastVoice, statistics: None, settings: dict[str, Any]) -> FastVoiceRunner:
    return FastVoiceRunner(acoustic_networks(device, model.acoustic), **settings)


def source_filter_runner(device: Device, model: Vocoder, statistics: None, settings: dict[str, Any]) -> SourceFilter:
    return BatchedSourceFilter(device, model, TRAINED_FFT_SAMPLES)


class BatchedSourceFilter(SourceFilter):
    def __init__(self, device: Device, model: Vocoder, fft_samples: int) -> None:
        controller, shaper = model.controller, FilterShaper(fft_samples)
        noise = nn.Embedding.from_pretrained(torch.from_numpy(fixed_noise())[:, None])
        _for_speed(device, controller, in_half=controller.stack)
        device.place(nn.ModuleList([controller, shaper, noise]))

        def vocode(layout: Strip, mel: Arrays, pitch: Arrays, runs: Arrays, gain: Sequence[float]) -> list[Arrays]:
            pitch_hz, padding = layout.padded(pitch), layout.padding
            filters = shaper(controller(layout.padded(mel), pitch_hz, padding))
            # The frames of padding would ring into the sentences.
            level = layout.each(np.array(gain, np.float32)).masked_fill(padding, 0)[..., None]
            filters = filters._replace(pulse_gain=filters.pulse_gain * level, noise_gain=filters.noise_gain * level)
            # A sentence has one more hop of noise than frames, and its first lies in the margin.
            first, others = layout.each(np.array([each[0, 0] for each in runs])), [each[:, 1:] for each in runs]
            hops = F.pad(torch.where(padding, first, layout.padded(others)), (1, 0))
            breath = noise.weight[:, 0].unfold(0, HOP_SAMPLES, 1)[hops].flatten(1)
            phase = running_phase(pitch_hz)
            return [layout.fetched(render(filters, pitch_hz, breath, phase - phase[0, layout.each(layout.starts - 1)]))]

        self._network = Batched(device, vocode, _FRAMES)

    def render(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, low_latency: bool) -> Iterator[Samples]:
        [audio] = self._network(mel[None], pitch_hz[None], noise_runs(seed, len(mel))[None], gain)
        yield audio[0]


def _for_speed(device: Device, model: nn.Module, *, in_half: Stack) -> None:
    """The sum that runs through that stack's blocks stays in float32, as do the layers before and after it."""
    if device.can_fuse():
        from parrotlet.gpu.fused.fast_voice import fuse

        fuse(model)
    vars(in_half)["forward"] = device.in_half(in_half.forward, in_half)
