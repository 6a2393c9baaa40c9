"""The kinds of vocoder, run from their graphs: a log-mel in; `hop_samples` for each of its frames out."""

import abc
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from parrotlet.audio.framing import TRAINED_FFT_SAMPLES
from parrotlet.audio.samples import Floats, Samples
from parrotlet.decoding.waveflow import fold, invert
from parrotlet.synthesis.engine import Seed, Vocoder
from parrotlet.synthesis.fast import SourceFilterVocoder
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.two_stage.acoustic import run
from parrotlet.synthesis.two_stage.prosody import Mel

# A short first piece is heard soon. Later ones are longer, since each pays for its context.
# Twice as long again would save a HiFiGAN 5% of its time, and cost 120 MB more for each thread.
_FIRST_FRAMES, _MAX_FRAMES = 48, 192
_UPSAMPLER_CONTEXT_FRAMES = 4  # two that it sees, and two that it trims


class BaseConvolutional(abc.ABC):
    """HiFiGAN and Parallel WaveGAN."""

    is_light = False
    hop_samples: int

    def __call__(
        self, mel: Mel, seed: Seed, pitch_hz: Floats | None = None, *, low_latency: bool = False
    ) -> Iterator[Samples]:
        return self.render(mel, np.random.default_rng(seed).standard_normal(len(mel) * self.hop_samples, np.float32))

    @abc.abstractmethod
    def render(self, mel: Mel, noise: Samples) -> Iterator[Samples]: ...


class BaseFlow(abc.ABC):
    """WaveFlow. Each row widens what a sample depends on, to far more than a sentence, so there is one piece."""

    is_light = False
    hop_samples: int
    n_group: int
    sigma: float

    def __call__(
        self, mel: Mel, seed: Seed, pitch_hz: Floats | None = None, *, low_latency: bool = False
    ) -> Iterator[Samples]:
        # The upsampler trims up to two frames, and folding up to a column.
        padded = np.pad(mel, ((0, 2 + math.ceil(self.n_group / self.hop_samples)), (0, 0)), "edge")
        noise = self.sigma * np.random.default_rng(seed).standard_normal(len(padded) * self.hop_samples, np.float32)
        yield self.render(padded, noise)[: len(mel) * self.hop_samples]

    @abc.abstractmethod
    def render(self, mel: Mel, noise: Samples) -> Samples: ...


def _pieces(frames: int, context_frames: int, most: int = _MAX_FRAMES) -> Iterator[tuple[slice, slice]]:
    """The frames to give a network that sees only so far, and which of those to keep."""
    start, size = 0, _FIRST_FRAMES
    while start < frames:
        first, last = max(start - context_frames, 0), start + size + context_frames
        end = start + size if last < frames else frames
        yield slice(first, last), slice(start - first, end - first)
        start, size = end, min(3 * size, most)


class ConvolutionalVocoder(BaseConvolutional):
    """It sees only so far, so pieces made with that much context join exactly."""

    def __init__(self, graph: Callable[[str], Graph], hop_samples: int, *, context_frames: int) -> None:
        self.generator, self.hop_samples, self.context_frames = graph("generator"), hop_samples, context_frames

    def render(self, mel: Mel, noise: Samples) -> Iterator[Samples]:
        hop = self.hop_samples
        for seen, wanted in _pieces(len(mel), self.context_frames):
            made = run(
                self.generator, {"mel": mel[seen], "noise": noise[None, None, seen.start * hop : seen.stop * hop]}
            )
            yield made["audio"][wanted.start * hop : wanted.stop * hop, 0]


def source_filter_runner(graph: Callable[[str], Graph], hop_samples: int, *, context_frames: int) -> Vocoder:
    return SourceFilterVocoder(graph("controls"), context_frames, TRAINED_FFT_SAMPLES)


class FlowVocoder(BaseFlow):
    def __init__(
        self,
        graph: Callable[[str], Graph],
        hop_samples: int,
        *,
        n_flows: int,
        n_group: int,
        sigma: float,
        channels: int,
        rows_above: Sequence[int],
    ) -> None:
        self.upsampler, self.flows = graph("upsampler"), [graph(f"flow{flow}") for flow in range(n_flows)]
        self.hop_samples, self.n_group, self.sigma = hop_samples, n_group, sigma
        self.channels, self.rows_above = channels, rows_above

    def render(self, mel: Mel, noise: Samples) -> Samples:
        condition = np.concatenate(list(self._upsampled(mel)), axis=-1)
        z = fold(noise[None, None], self.n_group, condition.shape[-1])
        rows = [row.copy() for row in np.split(fold(condition, self.n_group, condition.shape[-1]), self.n_group, 2)]
        del condition
        return invert([functools.partial(self._predict, flow) for flow in self.flows], z, rows, np)[0]

    def _upsampled(self, mel: Mel) -> Iterator[Floats]:
        """In short pieces, since the upsampler needs several times the memory of its result."""
        for seen, wanted in _pieces(len(mel), _UPSAMPLER_CONTEXT_FRAMES, _FIRST_FRAMES):
            [condition] = self.upsampler(np.ascontiguousarray(mel[seen].T[None]))
            yield condition[..., wanted.start * self.hop_samples : wanted.stop * self.hop_samples]

    def _predict(self, flow: Graph, row: Samples, condition: Mel, history: Any) -> tuple[Samples, Samples, Any]:
        if history is None:
            history = [np.zeros((1, self.channels, rows, row.shape[-1]), np.float32) for rows in self.rows_above]
        log_scale, shift, *history = flow(row, condition, *history)
        return log_scale, shift, history
