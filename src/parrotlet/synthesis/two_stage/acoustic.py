"""The kinds of acoustic model, run from their graphs: tokens in; a log-mel and the end of each token out."""

import abc
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.mel import with_pitch
from parrotlet.decoding.alignment import Attention, clearest, monotonic_path
from parrotlet.decoding.autoregressive import Array, AttentionStop, Step, StopRule, decode, stop_token
from parrotlet.synthesis.fast import FastAcousticModel, Settings
from parrotlet.synthesis.graphs import Network
from parrotlet.synthesis.two_stage.prosody import Mel, Numbers, stretched
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Phone, Style

Arrays = Mapping[str, NDArray[Any]]
"""By the names of a graph's inputs: `ids` and `tones`, (1, tokens), and `speaker`, (1, features)."""


class Prediction(NamedTuple):
    mel: Mel
    """With the pitch as one more channel, if the model gives that."""
    ends: Numbers
    """The frame at which each token ends, which need not be whole."""
    attention: Attention | None = None
    """Of a model that has it, for as long as the text was being said."""
    reached_limit: bool = False


class AcousticModel(Protocol):
    def __call__(self, text: Arrays, stretches: Numbers, random: np.random.Generator) -> Prediction:
        """Each token lasts its natural time multiplied by its stretch."""


def run(graph: Network, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Give a graph those arrays that it has inputs for."""
    return dict(zip(graph.outputs, graph(*(arrays[name] for name in graph.inputs)), strict=True))


def _ends(frames: NDArray[Any], total: int) -> Numbers:
    """Even a token that got no frame gets an instant, so that every word has a time of its own."""
    ends = np.cumsum(frames + 0.01)
    return ends * (total / ends[-1])


def _retimed(mel: Mel, frames: NDArray[Any], stretches: Numbers) -> tuple[Mel, Numbers]:
    """The mel with the frames of each token stretched, and where the tokens then end."""
    ends = _ends(frames, len(mel))
    new_ends = np.cumsum(np.diff(ends, prepend=0) * stretches)
    mel = stretched(mel, ends, new_ends)
    return mel, new_ends * (len(mel) / new_ends[-1])


class FastVoiceRunner:
    """A fast voice's acoustic model, lent to another vocoder."""

    def __init__(self, graph: Callable[[str], Network], **settings: Any) -> None:
        self.settings = Settings(**settings)
        self.settings.check()
        self.model = FastAcousticModel(graph, self.settings)

    def __call__(self, text: Arrays, stretches: Numbers, random: np.random.Generator) -> Prediction:
        pairs = zip(text["ids"][0].tolist(), text["tones"][0].tolist(), strict=True)
        phones = [Phone(self.settings.symbols[index], tone) for index, tone in pairs]
        tokens = Tokens.of_phones(phones)
        mel, pitch_hz, edges = self.model.frames(tokens, [Style()] * len(tokens.words))
        return Prediction(*_retimed(with_pitch(mel, pitch_hz), np.diff([0, *edges[1:-1], len(mel)]), stretches))


class ParallelRunner:
    """FastSpeech2, which predicts each token's frames and so can be told other numbers."""

    MAX_TOKEN_FRAMES = 400

    def __init__(self, graph: Callable[[str], Network]) -> None:
        self.encoder, self.decoder = graph("encoder"), graph("decoder")

    def __call__(self, text: Arrays, stretches: Numbers, random: np.random.Generator) -> Prediction:
        hidden, durations = run(self.encoder, text).values()
        # The ends are rounded, not the durations, or the errors would add up to another speed.
        ends = np.cumsum(durations[0].clip(0, self.MAX_TOKEN_FRAMES) * stretches).round().astype(int)
        ends[-1] = max(ends[-1], 1)
        frames = np.diff(ends, prepend=0)
        [mel] = self.decoder(hidden.repeat(frames, axis=1))
        return Prediction(mel[0], _ends(frames, ends[-1]))


class Decoding(NamedTuple):
    """What a decoder made of one text."""

    mel: Mel
    steps: Step
    """With time in place of the batch."""
    reached_limit: bool


class AttentionRunner(abc.ABC):
    """Tacotron2 and TransformerTTS, whose times and faults are read from their attention."""

    # Natural speech takes five to eight frames a token.
    LIMIT_FRAMES, LIMIT_FRAMES_PER_TOKEN = 100, 16

    def __init__(self, reduction_factor: int, prenet_width: int, stop: str) -> None:
        """`stop` is "token", "attention", or "end_frame" for a model that marks the end with a frame of its own."""
        self.reduction_factor, self.prenet_width, self.stop = reduction_factor, prenet_width, stop

    @abc.abstractmethod
    def decode(self, text: Arrays, max_steps: int, random: np.random.Generator) -> Decoding: ...

    def finished(self, runs: Iterable[Step], postnet: Network | None, reached_limit: bool) -> Decoding:
        """Each run has some steps, with time first."""
        steps = Step(*map(np.concatenate, zip(*runs, strict=True)))
        [mel] = postnet(steps.frames.reshape(1, len(steps.frames), -1)) if postnet else [steps.frames]
        return Decoding(mel.reshape(len(steps.frames) * self.reduction_factor, -1), steps, reached_limit)

    def noise(self, random: np.random.Generator, steps: int) -> NDArray[np.float32]:
        """For the prenet's dropout."""
        return random.random((steps, 2, 1, self.prenet_width), np.float32)

    def stop_rule(self, last_token: Array, *, wait_for_peak: bool = False) -> StopRule:
        return AttentionStop(last_token, wait_for_peak=wait_for_peak) if self.stop == "attention" else stop_token

    def __call__(self, text: Arrays, stretches: Numbers, random: np.random.Generator) -> Prediction:
        tokens, r = len(stretches), self.reduction_factor
        max_steps = (self.LIMIT_FRAMES + self.LIMIT_FRAMES_PER_TOKEN * tokens) // r + 1
        mel, steps, reached_limit = self.decode(text, max_steps, random)
        if self.stop == "end_frame" and not reached_limit:  # it is far louder than silence, and would click
            mel = mel[: max(len(mel) - r + int(np.argmax(steps.stop[-1] > 0)), 1)]

        attention = clearest(steps.attention.reshape(len(steps.attention), -1, tokens)).repeat(r, axis=0)[: len(mel)]
        path = monotonic_path(attention)
        # Once the text is said, attention wanders, and a decoder that fails to stop babbles.
        said = int(np.searchsorted(path, tokens - 1)) + 1
        if reached_limit:
            mel = mel[: said + AttentionStop.STEPS]
        judged = slice(said if reached_limit or self.stop == "attention" else None)

        frames = np.bincount(path[: len(mel)], minlength=tokens)
        return Prediction(*_retimed(mel, frames, stretches), attention[judged], reached_limit)


class AutoregressiveRunner(AttentionRunner):
    """The encoder's outputs are named as the step's inputs, and a step's `next_x` is the following step's `x`."""

    def __init__(
        self, graph: Callable[[str], Network], *, reduction_factor: int, prenet_width: int, stop: str, postnet: bool
    ) -> None:
        super().__init__(reduction_factor, prenet_width, stop)
        self.encoder, self.step = graph("encoder"), graph("step")
        self.postnet = graph("postnet") if postnet else None

    def decode(
        self, text: Arrays, max_steps: int, random: np.random.Generator, *, wait_for_peak: bool = False
    ) -> Decoding:
        def advance(state: dict[str, NDArray[Any]]) -> tuple[Step, dict[str, NDArray[Any]]]:
            made = run(self.step, {**state, "noise": self.noise(random, 1)[0]})
            step = Step(*(made.pop(field) for field in Step._fields))
            return step, {**state, **{name.removeprefix("next_"): array for name, array in made.items()}}

        stops = self.stop_rule(text["ids"].shape[1] - 1, wait_for_peak=wait_for_peak)
        steps, _, [reached_limit] = decode(advance, run(self.encoder, text), stops, range(max_steps))
        return self.finished(steps, self.postnet, bool(reached_limit))
