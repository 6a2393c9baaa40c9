"""Speaking with a fast voice: a sentence's mel is made whole, and then vocoded piece by piece."""

from collections.abc import Callable, Sequence

import numpy as np

from parrotlet.audio.framing import HOP_SAMPLES, RATE, WEIGHTS_PART
from parrotlet.synthesis.engine import SegmentAudio
from parrotlet.synthesis.fast.acoustic import FastAcousticModel
from parrotlet.synthesis.fast.context import context_of, without_context
from parrotlet.synthesis.fast.loudness import Silences, frame_power, gain_for
from parrotlet.synthesis.fast.retiming import Frames
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.fast.vocoder import Cores, SourceFilter, SourceFilterVocoder
from parrotlet.synthesis.graphs import Graph, Network
from parrotlet.text.tokens import SPACE, Tokens, tokens_of
from parrotlet.text.words import Word
from parrotlet.voices.file import VoiceFile

_SHORTEST_WORD_FRAMES = 3
_LARGE_BLOCK_BYTES = 16 << 20


class FastEngine:
    def __init__(
        self, settings: Settings, graph: Callable[[str], Network], vocoder: SourceFilter, cores: Cores | None = None
    ) -> None:
        self.settings, self.max_tokens = settings, settings.max_tokens
        self.languages: Sequence[str] = settings.languages
        self.acoustic, self.vocoder, self._cores = FastAcousticModel(graph, settings), vocoder, cores or Cores(1)

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        with self._cores.working():
            frames, edges = self._frames(words)
            power = frame_power(frames.mel)
            gain = gain_for(power)
            silences = Silences(power * gain**2, self.settings.silence_db)
            mel, pitch_hz = frames.mel[silences.sounding], frames.pitch_hz[silences.sounding]
            pieces = self.vocoder(mel, seed, pitch_hz, low_latency=low_latency, gain=gain)
            seconds = [(own[0] * HOP_SAMPLES / RATE, own[-1] * HOP_SAMPLES / RATE) for own in edges]
            return SegmentAudio(seconds, silences.restored(pieces), edges)

    def sample_count(self, words: Sequence[Word]) -> int:
        """How many `speak` gives."""
        if any(context_of(words, self.settings)):
            return len(self._frames(words)[0].mel) * HOP_SAMPLES
        return self.acoustic.frame_count(tokens_of(words), [word.style for word in words]) * HOP_SAMPLES

    def _frames(self, words: Sequence[Word]) -> tuple[Frames, list[tuple[float, ...]]]:
        before, after = context_of(words, self.settings)
        read = [*before, *words, *after]
        tokens = tokens_of(read)
        frames = self.acoustic.frames(tokens, [word.style for word in read])
        edges = _token_edges(frames, tokens, read, self.settings.onset_frames)
        return without_context(frames, edges, words, len(before)) if before or after else (frames, edges)


def settings_of(file: VoiceFile) -> Settings:
    settings = Settings(**file.manifest.settings)
    settings.check()
    return settings


def graphs_of(file: VoiceFile) -> Callable[[str], Graph]:
    """Opens a fast voice's graphs by name."""
    # Until glibc has seen a large block freed, it hands each buffer back to the system, and must fault the next one in.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    weights = {WEIGHTS_PART: file.read(WEIGHTS_PART)}
    return lambda name: Graph(file.read(f"{name}.onnx"), files=weights)


def _token_edges(frames: Frames, tokens: Tokens, words: Sequence[Word], onset: float) -> list[tuple[float, ...]]:
    """For each word, the frames at which its phones start and the last ends."""
    edges, phones, by_word = frames.edges.tolist(), tokens.phones, []
    after_pause, end = True, 0.0
    for (first, last), word in zip(tokens.words, words, strict=True):
        # A word's last sound runs on through the space after it.
        runs_on = phones[last] == SPACE
        heard = min(frames.first_sound(first), edges[last + runs_on]) if after_pause else edges[first]
        start = max(heard, end)
        end = max(
            edges[last + runs_on], min(start + _SHORTEST_WORD_FRAMES, edges[min(last + 2, len(edges) - 1)]), start
        )
        # Only a sound after a space is heard before its token. For the others the onset is added back, as measured on
        # the edges of sibilants, which it puts within about 15 ms.
        delay = onset * min(word.style.speed, 1 / word.style.speed)
        inner = [
            edges[at] if phones[at - 1] is SPACE else min(edges[at] + delay, (edges[at] + end) / 2)
            for at in range(first + 1, last)
            if phones[at] is not SPACE
        ]
        by_word.append((start, *inner, end))
        after_pause = not runs_on
    return by_word


def open_engine(file: VoiceFile, threads: int) -> FastEngine:
    settings, graph = settings_of(file), graphs_of(file)
    vocoder = SourceFilterVocoder(graph("controls"), settings.vocoder_reach_frames, settings.fft_samples, threads)
    return FastEngine(settings, graph, vocoder, vocoder.cores)


def open_vocoder(file: VoiceFile, threads: int) -> SourceFilter:
    return open_engine(file, 1).vocoder
