"""Free running, alike for Tacotron2 and TransformerTTS: the loop over a batch, and one sentence with its picture."""

import abc
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from parrotlet.audio.mel import split_pitch
from parrotlet.decoding.alignment import clearest
from parrotlet.decoding.autoregressive import State, Step, StopRule, decode
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.models.layers import padding_mask
from parrotlet.models.pretrained import Pretrained, VoiceFrontend

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class SentencePrediction(NamedTuple):
    """What `predict` gives, as NumPy arrays.

    Attributes:
        mel: The log-mel, (frames, n_mels), no longer normalised: as a vocoder with the same `audio` takes it.
        attention: The weight on each token at each frame, (frames, tokens). Of a TransformerTTS, it is that of the
            head that follows the text most clearly.
        stop: The probability of stopping at each frame, (frames,). Decoding ends once it passes 0.5. None for a
            Tacotron2 with no stop token.
        symbols: The symbol of each token.
        pitch_hz: The pitch of each frame, (frames,), if the model predicts it. Otherwise None.
    """

    mel: NDArray[np.float32]
    attention: NDArray[np.float32]
    stop: NDArray[np.float32] | None
    symbols: list[str]
    pitch_hz: NDArray[np.float32] | None

    def plot(self) -> "Figure":
        """A Matplotlib figure of the mel, the attention and the stop curve. Its `savefig(path)` writes a file."""
        from matplotlib.figure import Figure

        heights = [2, max(2, len(self.symbols) / 9), *([] if self.stop is None else [1])]
        figure = Figure(figsize=(10, sum(heights) + 1), layout="constrained")
        mel, attention, *stop = figure.subplots(len(heights), sharex=True, height_ratios=heights)
        mel.imshow(self.mel.T, "magma", aspect="auto", interpolation="none", origin="lower")
        mel.set_ylabel("mel band")
        attention.imshow(self.attention.T, aspect="auto", interpolation="none", origin="lower", vmin=0)
        attention.set_yticks(range(len(self.symbols)), self.symbols, fontsize=7, parse_math=False)
        attention.set_ylabel("attention")
        for axes in stop:
            axes.plot(self.stop)
            axes.set(ylabel="stop", ylim=(-0.05, 1.05))
        figure.axes[-1].set_xlabel("frame")
        return figure


class AttentionModel(Pretrained, abc.ABC):
    """What Tacotron2 and TransformerTTS offer alike."""

    @torch.no_grad()
    def predict(self, sentence: str, *, speaker: str | None = None, max_frames: int = 2000) -> SentencePrediction:
        """The mel, the attention and the stop curve of one sentence, for a model that `load` took from a voice.

        The prenet's dropout makes each result a little different. `torch.manual_seed` makes it repeat.

        Args:
            sentence: Text as it is written. Numbers and signs are read out.
            speaker: A name, for a model with several speakers.
            max_frames: The limit of frames. Reaching it gives a `ParrotletWarning`.
        """
        if not isinstance(self.frontend, VoiceFrontend) or not self.audio:
            raise InputError(
                f"this {type(self).__name__} did not come from a voice, so it does not know its symbols and its mel: "
                "make a voice of it with `parrotlet import` and load that, or give ids to `infer`"
            )
        tokens, weight = self.frontend.tokens(sentence), next(self.parameters())
        numbered = self.frontend.alphabet.numbered(tokens)
        ids, tones = (torch.tensor(numbered[name][None], device=weight.device) for name in ("ids", "tones"))
        condition = self.speaker_embedding(speaker)
        condition = None if condition is None else condition.to(weight)
        frames, heads, stop = self._decode_sentence(ids, tones, condition, max_frames)
        frames, statistics = frames.float().cpu(), self.statistics
        frames = statistics.inverse(frames) if statistics else frames
        mel, pitch_hz = split_pitch(frames.numpy(), self.audio["n_mels"])
        probability = None if stop is None else stop.sigmoid().float().cpu().numpy()
        attention = clearest(heads.float().cpu().numpy())
        return SentencePrediction(mel, attention, probability, [t.symbol for t in tokens], pitch_hz)

    @abc.abstractmethod
    def _decode_sentence(self, ids: Tensor, tones: Tensor, condition: Tensor | None, max_frames: int) -> Step:
        """With frames first: the speech, the attention, (frames, heads, tokens), and the stop logits or None."""


def check_request(text: Tensor, limit: int, limit_name: str) -> None:
    if text.ndim != 2 or not text.numel():
        raise InputError(f"the text must be ids shaped (batch, tokens), not {tuple(text.shape)}")
    if limit < 1:
        raise InputError(f"{limit_name} must be at least 1, not {limit}")


def run_free(
    advance: Callable[[State], tuple[Step, State]],
    state: State,
    stops: StopRule,
    budget: Iterable[int],
    limit_name: str,
) -> tuple[Step, Tensor, Tensor]:
    """All the steps as one, each item's number of steps, and whether it reached the limit.

    Time comes after the batch axis, and what follows an item's stop is zero.
    """
    with torch.inference_mode():  # it saves much on such small operations, but its tensors must not reach the caller
        steps, lengths, reached_limit = decode(advance, state, stops, budget)
    if cut := int(reached_limit.sum()):
        message = f"{cut} of {len(lengths)} texts reached {limit_name} before the model chose to stop"
        warnings.warn(message, ParrotletWarning, stacklevel=4)
    stacked = stack_steps(steps)
    for field in stacked:
        field[padding_mask(lengths, len(steps))] = 0
    return stacked, lengths.clone(), reached_limit.clone()


def stack_steps(steps: Iterable[Step]) -> Step:
    """With time after the batch axis."""
    return Step(*(torch.stack(field, dim=1) for field in zip(*steps, strict=True)))


def steps_for(frames: Tensor, reduction_factor: int) -> Tensor:
    return (frames + reduction_factor - 1) // reduction_factor
