"""The fast voice's networks, in batches.

What settles durations and pitch stays in float32, since a rounding there would move every later word or pulse.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES, TRAINED_FFT_SAMPLES
from parrotlet.audio.samples import Floats, Samples
from parrotlet.gpu.batches import Arrays, Batched, Layout
from parrotlet.gpu.device import Device
from parrotlet.models.fast_voice import Acoustic, FastVoice, Vocoder
from parrotlet.models.fast_voice.acoustic import Steps, place_features
from parrotlet.models.fast_voice.blocks import Stack
from parrotlet.models.fast_voice.vocoder import FilterShaper, render
from parrotlet.models.layers import zero_padding
from parrotlet.synthesis.fast import SourceFilter, fixed_noise, noise_runs
from parrotlet.synthesis.graphs import Network
from parrotlet.synthesis.two_stage import FastVoiceRunner

_MOST_TOKENS, _MOST_STEPS, _MOST_FRAMES = 1 << 14, 1 << 15, 1 << 15


def acoustic_networks(device: Device, model: Acoustic) -> Callable[[str], Network]:
    """By the names of the graphs that they stand for. Features go from one to the next without leaving the device."""
    _halve(device, model.mel.stack)
    device.place(model)
    sharpener, model.mel.sharpener = model.mel.sharpener, None  # it knows nothing of padding

    def encode(layout: Layout, phones: Arrays, tones: Arrays) -> list[Arrays]:
        encoder = model.encoder
        ids = layout.padded_ids(phones, encoder.phones), layout.padded_ids(tones, encoder.tones)
        log_steps, for_pitch, for_mel = encoder(*ids, layout.padding)
        return [layout.fetched(log_steps), layout.cut(for_pitch), layout.cut(for_mel)]

    def by_token(layout: Layout, features: Sequence[Tensor]) -> Tensor:
        counts = [each.shape[1] for each in features]
        return Layout(device, counts, layout.rows, max(counts)).padded(features)

    def pitch(layout: Layout, features: Sequence[Tensor], token: Arrays, done: Arrays, length: Arrays) -> list[Arrays]:
        place = place_features(layout.padded(done), layout.padded(length))
        pitch_hz = model.pitch(by_token(layout, features), Steps(layout.padded(token), place, layout.padding))
        return [layout.fetched(pitch_hz), layout.cut(place)]

    def mel(layout: Layout, features: Sequence[Tensor], token: Arrays, place: Arrays, pitch_hz: Arrays) -> list[Arrays]:
        steps = Steps(layout.padded(token), layout.padded(place), layout.padding)
        by_step = layout.padded([each.reshape(1, -1, FRAMES_PER_STEP) for each in pitch_hz])
        made = model.mel(by_token(layout, features), steps, by_step.flatten(1))
        if sharpener:  # alone, it would hold a sentence's last frame
            frames = Layout(device, [each.shape[1] for each in pitch_hz], layout.rows, made.shape[1])
            made = sharpener(frames.padded(layout.cut(made)))
        return [layout.fetched(made)]

    return {
        "encoder": Batched(device, encode, most=_MOST_TOKENS),
        "pitch": Batched(device, pitch, most=_MOST_STEPS, by=1),
        "mel": Batched(device, mel, most=_MOST_STEPS, by=1),
    }.__getitem__


def fast_voice_runner(device: Device, model: FastVoice, statistics: None, settings: dict[str, Any]) -> FastVoiceRunner:
    return FastVoiceRunner(acoustic_networks(device, model.acoustic), **settings)


def source_filter_runner(device: Device, model: Vocoder, statistics: None, settings: dict[str, Any]) -> SourceFilter:
    return BatchedSourceFilter(device, model, TRAINED_FFT_SAMPLES)


class BatchedSourceFilter(SourceFilter):
    def __init__(self, device: Device, model: Vocoder, fft_samples: int) -> None:
        controller, shaper = model.controller, FilterShaper(fft_samples)
        noise = nn.Embedding.from_pretrained(torch.from_numpy(fixed_noise())[:, None])
        _halve(device, controller.stack)
        device.place(nn.ModuleList([controller, shaper, noise]))

        def vocode(layout: Layout, mel: Arrays, pitch: Arrays, runs: Arrays, gain: Arrays) -> list[Arrays]:
            pitch_hz, padding = layout.padded(pitch), layout.padding
            filters = shaper(controller(layout.padded(mel), pitch_hz, padding))
            # The frames of padding would ring back into the sentence.
            pulse_gain, noise_gain = (zero_padding(each, padding) for each in (filters.pulse_gain, filters.noise_gain))
            first, others = layout.each([each[:, :1] for each in runs]), layout.padded([each[:, 1:] for each in runs])
            breath = noise.weight[:, 0].unfold(0, HOP_SAMPLES, 1)[torch.cat([first, others], 1)].flatten(1)
            audio = render(filters._replace(pulse_gain=pulse_gain, noise_gain=noise_gain), pitch_hz, breath)
            return [layout.fetched(audio * layout.each(gain))]

        self._network = Batched(device, vocode, most=_MOST_FRAMES)

    def render(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, low_latency: bool) -> Iterator[Samples]:
        runs = noise_runs(seed, len(mel)).astype(np.int64)
        [audio] = self._network(mel[None], pitch_hz[None], runs[None], np.full((1, 1), gain, np.float32))
        yield audio[0]


def _halve(device: Device, stack: Stack) -> None:
    """The sum that runs through its blocks stays in float32, as do the layers before and after it."""
    vars(stack)["forward"] = device.in_half(stack.forward, stack)
