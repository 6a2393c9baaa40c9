"""The source-filter vocoder, run from its graph piece by piece."""

import abc
import contextlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from parrotlet.audio.samples import Floats, Samples
from parrotlet.errors import InputError
from parrotlet.synthesis.engine import Seed
from parrotlet.synthesis.fast.render import Renderer
from parrotlet.synthesis.graphs import Graph
from parrotlet.threads import Result

_FIRST_PIECE_FRAMES = 32  # 0.4 s, which outlasts what encoders hold back and a crowd's first steps
_LEAST_SHARE_FRAMES = 48  # worth waking a thread for
_BLOCK_FRAMES = 192  # rendered at once: more would fall out of the processor's cache


class Cores:
    """Shares one sentence's work with cores that have none: those beside a lone sentence, or at a text's end."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._busy: list[None] = []  # only its length matters; appending and popping need no lock
        self._helpers = ThreadPoolExecutor(count, "parrotlet")  # whose threads start when first needed

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        self._busy.append(None)
        try:
            yield
        finally:
            self._busy.pop()

    def in_runs(self, work: Callable[[range], list[Result]], whole: range, *, least: int, most: int) -> list[Result]:
        """`work`'s results over runs of up to `most`. Before each, an idle core takes half of what is left."""
        results: list[Result] = []
        given: list[tuple[range, Future[list[Result]]]] = []
        while whole:
            if len(self._busy) < self._count and len(whole) >= 2 * least:
                whole, share = whole[: len(whole) // 2], whole[len(whole) // 2 :]
                self._busy.append(None)
                job = self._helpers.submit(self.in_runs, work, share, least=least, most=most)
                job.add_done_callback(lambda _: self._busy.pop())
                given.append((share, job))
            size = math.ceil(len(whole) / math.ceil(len(whole) / most))
            results += work(whole[:size])
            whole = whole[size:]
        for share, job in reversed(given):
            # Never wait for a helper that has not begun: it may have been lost in a fork.
            results += work(share) if job.cancel() else job.result()
        return results


class SourceFilter(abc.ABC):
    """The fast voices' `Vocoder`, and the one for any speaker. It can apply a gain at no cost."""

    is_light = True

    def __call__(
        self, mel: Floats, seed: Seed, pitch_hz: Floats | None = None, *, low_latency: bool = False, gain: float = 1.0
    ) -> Iterator[Samples]:
        if pitch_hz is None:
            raise InputError("the voice is damaged: its vocoder needs a pitch, and its acoustic model gives none")
        number = seed if isinstance(seed, int) else int(seed.integers(1 << 32))
        return self.render(mel, pitch_hz, number, gain, low_latency)

    @abc.abstractmethod
    def render(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, low_latency: bool) -> Iterator[Samples]: ...


class SourceFilterVocoder(SourceFilter):
    def __init__(self, controls: Graph, reach_frames: int, fft_samples: int, threads: int = 1) -> None:
        self._controls, self._reach_frames, self._fft_samples = controls, reach_frames, fft_samples
        self.cores = Cores(threads)

    def render(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, low_latency: bool) -> Iterator[Samples]:
        return self._pieces(mel, pitch_hz, Renderer(pitch_hz, self._fft_samples, seed, gain), low_latency)

    def _pieces(self, mel: Floats, pitch_hz: Floats, renderer: Renderer, low_latency: bool) -> Iterator[Samples]:
        def vocode(wanted: range) -> list[Floats]:
            def render(block: range) -> list[Floats]:
                return [renderer.sounds(block.start, controls[0, block.start - seen.start : block.stop - seen.start])]

            reach = self._reach_frames
            seen = slice(max(wanted.start - reach, 0), wanted.stop + reach)
            (controls,) = self._controls(mel[None, seen], pitch_hz[None, seen])
            return self.cores.in_runs(render, wanted, least=_LEAST_SHARE_FRAMES, most=_BLOCK_FRAMES)

        whole = range(len(mel))
        for piece in filter(
            None, (whole[:_FIRST_PIECE_FRAMES], whole[_FIRST_PIECE_FRAMES:]) if low_latency else [whole]
        ):
            with self.cores.working():
                for sounds in self.cores.in_runs(vocode, piece, least=_LEAST_SHARE_FRAMES, most=len(piece)):
                    renderer.add(sounds)
            yield renderer.take()
