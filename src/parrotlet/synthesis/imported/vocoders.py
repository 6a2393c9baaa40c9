"""The two kinds of vocoder, run from their graphs: a log-mel in; `hop_samples` for each of its frames out."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from parrotlet.audio.samples import Samples
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.imported.acoustic import run
from parrotlet.synthesis.imported.prosody import Mel
from parrotlet.synthesis.imported.rows import fold, invert


class Vocoder(Protocol):
    def __call__(self, mel: Mel, random: np.random.Generator) -> Iterator[Samples]:
        """Pieces of whole frames."""


class Convolutional:
    """HiFiGAN and Parallel WaveGAN. They see only so far, so pieces made with that much context join exactly."""

    # A short first piece is heard soon. Later ones are longer, since each pays for its context.
    FIRST_FRAMES, MAX_FRAMES = 48, 384

    def __init__(self, graph: Callable[[str], Graph], hop_samples: int, *, context_frames: int) -> None:
        self.generator, self.hop_samples, self.context_frames = graph("generator"), hop_samples, context_frames

    def __call__(self, mel: Mel, random: np.random.Generator) -> Iterator[Samples]:
        return self.render(mel, random.standard_normal(len(mel) * self.hop_samples, np.float32))

    def render(self, mel: Mel, noise: Samples) -> Iterator[Samples]:
        hop, start, size = self.hop_samples, 0, self.FIRST_FRAMES
        while start < len(mel):
            first, last = max(start - self.context_frames, 0), start + size + self.context_frames
            end = start + size if last < len(mel) else len(mel)
            made = run(self.generator, {"mel": mel[first:last], "noise": noise[None, None, first * hop : last * hop]})
            yield made["audio"][(start - first) * hop : (end - first) * hop, 0]
            start, size = end, min(3 * size, self.MAX_FRAMES)


class Flow:
    """WaveFlow. Each row widens what a sample depends on, to far more than a sentence, so there is one piece."""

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

    def __call__(self, mel: Mel, random: np.random.Generator) -> Iterator[Samples]:
        # The upsampler trims up to two frames, and folding up to a column.
        padded = np.pad(mel, ((0, 2 + math.ceil(self.n_group / self.hop_samples)), (0, 0)), "edge")
        noise = self.sigma * random.standard_normal(len(padded) * self.hop_samples, np.float32)
        yield self.render(padded, noise)[: len(mel) * self.hop_samples]

    def render(self, mel: Mel, noise: Samples) -> Samples:
        [condition] = self.upsampler(np.ascontiguousarray(mel.T[None]))
        samples = condition.shape[-1]
        rows = [row.copy() for row in np.split(fold(condition, self.n_group, samples), self.n_group, axis=2)]
        z = fold(noise[None, None], self.n_group, samples)
        return invert([functools.partial(self._predict, flow) for flow in self.flows], z, rows, np)[0]

    def _predict(self, flow: Graph, row: Samples, condition: Mel, history: Any) -> tuple[Samples, Samples, Any]:
        if history is None:
            history = [np.zeros((1, self.channels, rows, row.shape[-1]), np.float32) for rows in self.rows_above]
        log_scale, shift, *history = flow(row, condition, *history)
        return log_scale, shift, history


VOCODER_KINDS: dict[str, Callable[..., Vocoder]] = {"convolutional": Convolutional, "flow": Flow}
