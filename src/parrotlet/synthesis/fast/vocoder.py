"""A fast voice's vocoder, run from its graphs piece by piece."""

from collections.abc import Callable, Iterator
from typing import Protocol

from parrotlet.audio.samples import Samples
from parrotlet.synthesis.fast.cores import Cores
from parrotlet.synthesis.fast.render import Floats, Renderer
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.graphs import Graph

_FIRST_PIECE_FRAMES = 32  # 0.4 s, which outlasts what encoders hold back and a crowd's first steps
_LEAST_SHARE_FRAMES = 48  # worth waking a thread for
_BLOCK_FRAMES = 192  # rendered at once: more would fall out of the processor's cache


class Vocoder(Protocol):
    def __call__(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, *, hurry: bool) -> Iterator[Samples]:
        """Pieces of whole hops."""


class PiecewiseVocoder:
    def __init__(self, graph: Callable[[str], Graph], settings: Settings, cores: Cores) -> None:
        self._controls = graph("controls")
        self._settings, self._cores = settings, cores

    def __call__(self, mel: Floats, pitch_hz: Floats, seed: int, gain: float, *, hurry: bool) -> Iterator[Samples]:
        return self._pieces(mel, pitch_hz, Renderer(pitch_hz, self._settings.fft_samples, seed, gain), hurry)

    def _pieces(self, mel: Floats, pitch_hz: Floats, renderer: Renderer, hurry: bool) -> Iterator[Samples]:
        def vocode(wanted: range) -> list[Floats]:
            def render(block: range) -> list[Floats]:
                return [renderer.sounds(block.start, controls[0, block.start - seen.start : block.stop - seen.start])]

            reach = self._settings.vocoder_reach_frames
            seen = slice(max(wanted.start - reach, 0), wanted.stop + reach)
            (controls,) = self._controls(mel[None, seen], pitch_hz[None, seen])
            return self._cores.in_runs(render, wanted, least=_LEAST_SHARE_FRAMES, most=_BLOCK_FRAMES)

        whole = range(len(mel))
        for piece in filter(None, (whole[:_FIRST_PIECE_FRAMES], whole[_FIRST_PIECE_FRAMES:]) if hurry else [whole]):
            with self._cores.working():
                for sounds in self._cores.in_runs(vocode, piece, least=_LEAST_SHARE_FRAMES, most=len(piece)):
                    renderer.add(sounds)
            yield renderer.take()
