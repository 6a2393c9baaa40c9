"""Speaking with a fast voice: a sentence's mel is made whole, and then vocoded piece by piece."""

from collections.abc import Callable, Iterator, Sequence

from parrotlet.audio.samples import Samples
from parrotlet.synthesis.engine import Take
from parrotlet.synthesis.fast.acoustic import Acoustic
from parrotlet.synthesis.fast.cores import Cores
from parrotlet.synthesis.fast.framing import HOP_SAMPLES, RATE, WEIGHTS_PART
from parrotlet.synthesis.fast.loudness import frame_power, gain_for
from parrotlet.synthesis.fast.render import Floats, Renderer
from parrotlet.synthesis.fast.retiming import Frames
from parrotlet.synthesis.fast.settings import Settings
from parrotlet.synthesis.fast.silences import Silences
from parrotlet.synthesis.fast.tokens import SPACE, Tokens, tokens_of
from parrotlet.synthesis.graphs import Graph
from parrotlet.text.words import Word
from parrotlet.voices.file import VoiceFile

_FIRST_PIECE_FRAMES = 20
_SHORTEST_WORD_FRAMES = 3
_LEAST_SHARE_FRAMES = 40  # worth waking a thread for
_BLOCK_FRAMES = 128  # rendered at once: more would fall out of the processor's cache


class FastEngine:
    parallel_sentences = True

    def __init__(self, file: VoiceFile, threads: int) -> None:
        self.settings = Settings(**file.manifest.settings)
        self.settings.check()
        self.languages: Sequence[str] = self.settings.languages
        self.max_tokens = self.settings.max_tokens
        graph = graphs_of(file)
        self._acoustic = Acoustic(graph, self.settings)
        self._controls, self._filters = graph("controls"), graph("filters")
        self._cores = Cores(threads)

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, hurry: bool) -> Take:
        with self._cores.working():
            tokens = tokens_of(words)
            frames = self._acoustic.frames(tokens, [word.style for word in words])
            power = frame_power(frames.mel)
            gain = gain_for(power)
            silences = Silences(power * gain**2, self.settings.silence_db)
            mel, pitch_hz = frames.mel[silences.sounding], frames.pitch_hz[silences.sounding]
            renderer = Renderer(pitch_hz, self.settings.fft_samples, seed, gain)
            return Take(_word_seconds(frames, tokens), silences.restored(self._pieces(mel, pitch_hz, renderer, hurry)))

    def vocode(self, mel: Floats, pitch_hz: Floats, seed: int) -> Iterator[Samples]:
        """The vocoder alone, on the mel and pitch of a recording."""
        return self._pieces(mel, pitch_hz, Renderer(pitch_hz, self.settings.fft_samples, seed), hurry=False)

    def _pieces(self, mel: Floats, pitch_hz: Floats, renderer: Renderer, hurry: bool) -> Iterator[Samples]:
        def vocode(wanted: range) -> list[Floats]:
            def render(block: range) -> list[Floats]:
                filters = self._filters(controls[:, block.start - seen.start : block.stop - seen.start])
                return [renderer.sounds(block.start, [each[0] for each in filters])]

            reach = self.settings.vocoder_reach_frames
            seen = slice(max(wanted.start - reach, 0), wanted.stop + reach)
            (controls,) = self._controls(mel[None, seen], pitch_hz[None, seen])
            return self._cores.in_runs(render, wanted, least=_LEAST_SHARE_FRAMES, most=_BLOCK_FRAMES)

        whole = range(len(mel))
        for piece in filter(None, (whole[:_FIRST_PIECE_FRAMES], whole[_FIRST_PIECE_FRAMES:]) if hurry else [whole]):
            with self._cores.working():
                for sounds in self._cores.in_runs(vocode, piece, least=_LEAST_SHARE_FRAMES, most=len(piece)):
                    renderer.add(sounds)
            yield renderer.take()


def graphs_of(file: VoiceFile) -> Callable[[str], Graph]:
    """Opens a fast voice's graphs by name."""
    weights = {WEIGHTS_PART: file.read(WEIGHTS_PART)}
    return lambda name: Graph(file.read(f"{name}.onnx"), files=weights, pooled=False)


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


def open_engine(file: VoiceFile, threads: int) -> FastEngine:
    return FastEngine(file, threads)
