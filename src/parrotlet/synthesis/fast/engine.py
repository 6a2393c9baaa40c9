"""Speaking with a fast voice: a sentence's mel is made whole, and then vocoded piece by piece."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from parrotlet.audio.samples import Samples
from parrotlet.synthesis.engine import Take
from parrotlet.synthesis.fast.acoustic import Acoustic
from parrotlet.synthesis.fast.framing import HOP_SAMPLES, RATE, WEIGHTS_PART
from parrotlet.synthesis.fast.loudness import gain_for
from parrotlet.synthesis.fast.render import Floats, Renderer
from parrotlet.synthesis.fast.retiming import Frames
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.fast.tokens import SPACE, Tokens, tokens_of
from parrotlet.synthesis.graphs import Graph
from parrotlet.text.words import Word
from parrotlet.voices.file import VoiceFile

_FIRST_PIECE_FRAMES = 20
_SHORTEST_WORD_FRAMES = 3
_LEAST_SHARE_FRAMES = 32  # worth waking a thread for
_MOST_THREADS = 4  # on one sentence
_BLOCK_FRAMES = 128  # rendered at once: more would fall out of the processor's cache


class FastEngine:
    parallel_sentences = True

    def __init__(self, file: VoiceFile, threads: int) -> None:
        self.settings = Settings(**file.manifest.settings)
        self.settings.check()
        self.languages: Sequence[str] = self.settings.languages
        self.max_tokens = self.settings.max_tokens
        weights = {WEIGHTS_PART: file.read(WEIGHTS_PART)}
        names = ("encoder", "pitch", "mel", "controls", "filters")
        encoder, pitch, mel, self._controls, self._filters = (
            Graph(file.read(f"{n}.onnx"), files=weights) for n in names
        )
        self._acoustic = Acoustic(encoder, pitch, mel, self.settings)
        self._threads = min(threads, _MOST_THREADS)
        self._helpers = ThreadPoolExecutor(_MOST_THREADS - 1, "parrotlet")  # which start only when first used

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, hurry: bool, alone: bool) -> Take:
        tokens = tokens_of(words)
        frames = self._acoustic.frames(tokens, [word.style for word in words])
        return Take(_word_seconds(frames, tokens), self._pieces(frames, seed, hurry, alone))

    def _pieces(self, frames: Frames, seed: int, hurry: bool, alone: bool) -> Iterator[Samples]:
        renderer, count = Renderer(frames.pitch_hz, seed, gain_for(frames.mel)), len(frames.mel)
        sounds = functools.partial(self._sounds, frames, renderer)
        cuts = [0, _FIRST_PIECE_FRAMES, count] if hurry and count > _FIRST_PIECE_FRAMES else [0, count]
        for start, end in itertools.pairwise(cuts):
            threads = min(self._threads if alone else 1, max((end - start) // _LEAST_SHARE_FRAMES, 1))
            own, *others = _divided(range(start, end), threads)
            jobs = [self._helpers.submit(sounds, share) for share in others]
            blocks = sounds(own)
            for share, job in zip(others, jobs, strict=True):
                # A helper that has not begun is busy for another caller, or was lost in a fork.
                blocks += sounds(share) if job.cancel() else job.result()
            for block in blocks:
                renderer.add(block)
            yield renderer.take()

    def _sounds(self, frames: Frames, renderer: Renderer, wanted: range) -> list[Floats]:
        reach = self.settings.vocoder_reach_frames
        seen = slice(max(wanted.start - reach, 0), wanted.stop + reach)
        (controls,) = self._controls(frames.mel[None, seen], frames.pitch_hz[None, seen])
        sounds = []
        for block in _divided(wanted, math.ceil(len(wanted) / _BLOCK_FRAMES)):
            filters = self._filters(controls[:, block.start - seen.start : block.stop - seen.start])
            sounds.append(renderer.sounds(block.start, [each[0] for each in filters]))
        return sounds


def _word_seconds(frames: Frames, tokens: Tokens) -> list[tuple[float, float]]:
    edges, seconds = frames.edges.tolist(), []
    after_pause, end = True, 0.0
    for first, last in tokens.words:
        # A word's last sound runs on through the space after it.
        runs_on = tokens.phones[last] == SPACE
        start = max(frames.first_sound(first) if after_pause else edges[first], end)
        end = max(
            edges[last + runs_on], min(start + _SHORTEST_WORD_FRAMES, edges[min(last + 2, len(edges) - 1)]), start
        )
        seconds.append((start * HOP_SAMPLES / RATE, end * HOP_SAMPLES / RATE))
        after_pause = not runs_on
    return seconds


def _divided(whole: range, count: int) -> list[range]:
    return [whole[len(whole) * index // count : len(whole) * (index + 1) // count] for index in range(count)]


def open_engine(file: VoiceFile, threads: int) -> FastEngine:
    return FastEngine(file, threads)
