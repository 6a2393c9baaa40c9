"""An acoustic model after FastSpeech (Ren et al., 2019), with convolutions in place of its decoder's attention.

Only the encoder sees the whole sentence, so the rest can be run piece by piece.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from parrotlet.audio.framing import FRAMES_PER_STEP, MEL_BANDS
from parrotlet.models.duration_predictor import DurationPredictor
from parrotlet.models.fast_voice.blocks import AttentionBlock, ConvBlock, DepthwiseConv, Stack
from parrotlet.models.fast_voice.features import MIDDLE_PITCH_HZ, PitchFeatures
from parrotlet.models.layers import round_half_up

TONES = 8
PLACE_FEATURES = 8

_SLOW_FRAMES, _MIDDLE_FRAMES = 17, 5
_MOST_GAIN = 3.0
_EXCESS = 1.2  # as a power of the gain, since the vocoder blurs a little too


class Encoded(NamedTuple):
    log_durations: Tensor
    """(batch, tokens): log(steps + 1)."""
    for_pitch: Tensor
    """(batch, tokens, channels)."""
    for_mel: Tensor
    """(batch, tokens, channels)."""


class Steps(NamedTuple):
    """The length regulator's result."""

    token: Tensor
    """(batch, steps): which token each step belongs to."""
    place: Tensor
    """(batch, steps, PLACE_FEATURES): where in that token it is."""
    padding: Tensor | None = None

    def spread(self, x: Tensor) -> Tensor:
        """(batch, tokens, channels) to (batch, steps, channels)."""
        first_rows = torch.arange(x.shape[0], device=x.device)[:, None] * x.shape[1]
        return nn.functional.embedding(self.token + first_rows, x.flatten(0, 1))


def regulate_length(durations: Tensor, steps: Tensor) -> Steps:
    """`durations` is (batch, tokens), in steps. `steps` is (batch, count): which steps of each item are wanted."""
    ends = durations.cumsum(1)
    token = (steps[:, :, None] >= ends[:, None, :-1]).sum(-1)
    length = durations.gather(1, token).clamp(min=1).float()
    left = (ends.gather(1, token) - steps - 1).clamp(min=0).float()
    done = (length - 1 - left).clamp(min=0)
    return Steps(token, place_features(done, length), steps >= ends[:, -1:])


def place_features(done: Tensor, length: Tensor) -> Tensor:
    """For a step that has `done` steps of its token before it, out of `length`."""
    done, length = done[..., None], length[..., None]
    share = (done + 0.5) / length
    from_edges = torch.cat([-done, done + 1 - length], -1)
    whole = [2 * share - 1, torch.cos(2 * math.pi * share), length.log() - 1, 1 / length]
    return torch.cat([*whole, from_edges.exp(), (from_edges / 4).exp()], -1)


class Encoder(nn.Module):
    def __init__(self, symbols: int, width: int, hidden: int, pitch_width: int, attention_layers: int) -> None:
        super().__init__()
        self.phones = nn.Embedding(symbols, width)
        self.tones = nn.Embedding(TONES, width)
        self.place = nn.Linear(4, width)
        layers: list[nn.Module] = [ConvBlock(width, 2 * width, 5, 0.1)]
        for _ in range(attention_layers):
            layers += [ConvBlock(width, hidden, 7, 0.1), AttentionBlock(width, 4, 0.1)]
        self.stack = Stack(width, [*layers, ConvBlock(width, hidden, 7, 0.1)])
        self.duration = DurationPredictor(width, n_layers=2, n_chans=3 * width // 4, kernel_size=3)
        self.for_pitch = nn.Linear(width, pitch_width)
        self.for_mel = nn.Linear(width, width)

    def forward(self, phones: Tensor, tones: Tensor, padding: Tensor | None = None) -> Encoded:
        """Ids are (batch, tokens)."""
        present = torch.ones_like(phones) if padding is None else ~padding
        before = present.cumsum(1).float()[..., None]
        total = before[:, -1:] + 1
        after = total - before
        place = torch.cat([before.log() / 2, after.log() / 2, before / total, (before + after).log() / 2], -1) - 1
        x = self.stack(self.phones(phones) + self.tones(tones) + self.place(place), padding)
        return Encoded(self.duration(x, padding), self.for_pitch(x), self.for_mel(x))


class PitchPredictor(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.place = nn.Linear(PLACE_FEATURES, width)
        self.stack = Stack(width, (ConvBlock(width, 3 * width, 7) for _ in range(layers)))
        self.out = nn.Linear(width, FRAMES_PER_STEP)

    def forward(self, encoded: Tensor, steps: Steps) -> Tensor:
        """Hertz, (batch, frames). The contour runs on through unvoiced sounds."""
        x = self.stack(steps.spread(encoded) + self.place(steps.place), steps.padding)
        return MIDDLE_PITCH_HZ * (self.out(x).float().flatten(1) / 3).exp()


class MelDecoder(nn.Module):
    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.pitch_features = PitchFeatures()
        self.place = nn.Linear(PLACE_FEATURES + FRAMES_PER_STEP * PitchFeatures.WIDTH, width)
        self.stack = Stack(width, (ConvBlock(width, hidden, 5) for _ in range(layers)))
        self.out = nn.Linear(width, FRAMES_PER_STEP * MEL_BANDS)
        self.sharpener: Sharpener | None = None

    def forward(self, encoded: Tensor, steps: Steps, pitch_hz: Tensor) -> Tensor:
        """The normalised log-mel, (batch, frames, bands)."""
        pitch = self.pitch_features(pitch_hz).reshape(pitch_hz.shape[0], -1, FRAMES_PER_STEP * PitchFeatures.WIDTH)
        x = self.stack(steps.spread(encoded) + self.place(torch.cat([steps.place, pitch], -1)), steps.padding)
        mel = self.out(x).float().reshape(x.shape[0], -1, MEL_BANDS)
        return self.sharpener(mel) if self.sharpener else mel


class Acoustic(nn.Module):
    def __init__(self, encoder: Encoder, pitch: PitchPredictor, mel: MelDecoder) -> None:
        super().__init__()
        self.encoder, self.pitch, self.mel = encoder, pitch, mel

    def forward(self, phones: Tensor, tones: Tensor, semitones: float = 0.0) -> tuple[Tensor, Tensor, Tensor]:
        """One sentence's ids, (tokens,), to its durations in steps, its pitch and its mel, each as a batch of one."""
        encoded = self.encoder(phones[None], tones[None])
        durations = round_half_up(encoded.log_durations.expm1()).clamp(min=1)
        steps = regulate_length(durations, torch.arange(int(durations.sum()), device=phones.device)[None])
        pitch_hz = self.pitch(encoded.for_pitch, steps) * 2 ** (semitones / 12)
        return durations, pitch_hz, self.mel(encoded.for_mel, steps, pitch_hz)


class Sharpener(nn.Module):
    """A post-filter on the mel's modulation spectrum (Takamichi et al., 2014).

    A model that learned from few recordings hedges: its formants are blunt and its changes slow. This restores how much
    each cepstral coefficient varies, at each of three speeds.
    """

    cosines: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.mix = DepthwiseConv(MEL_BANDS, _SLOW_FRAMES)
        bands = torch.arange(MEL_BANDS, device="cpu")
        cosines = F.normalize(torch.cos(math.pi * (bands[:, None] + 0.5) * bands / MEL_BANDS), dim=0)
        self.register_buffer("cosines", cosines, persistent=False)

    def forward(self, mel: Tensor) -> Tensor:
        """(batch, frames, bands), without padding."""
        reach, cepstra = self.mix.reach, mel @ self.cosines
        held = torch.cat([cepstra[:, :1].expand(-1, reach, -1), cepstra, cepstra[:, -1:].expand(-1, reach, -1)], 1)
        return self.mix(held)[:, reach:-reach] @ self.cosines.T

    @torch.no_grad()
    def fit(self, made: Tensor, true: Tensor) -> None:
        """Both are (frames, bands), of sentences that the model has not learned."""
        slow, middle, sharp = (_smoothing(frames) for frames in (_SLOW_FRAMES, _MIDDLE_FRAMES, 1))
        speeds = torch.stack([slow, middle - slow, sharp - middle])
        ours, theirs = (F.conv1d((mel @ self.cosines).T[:, None], speeds[:, None]).std(-1) for mel in (made, true))
        gains = ((theirs / ours.clamp(min=1e-6)) ** _EXCESS).clamp(1, _MOST_GAIN)
        self.mix.weight.copy_((gains @ speeds)[:, None])
        self.mix.get_parameter("bias").copy_((1 - gains[:, 0]) * (made.mean(0) @ self.cosines))


def _smoothing(frames: int) -> Tensor:
    window = torch.hann_window(frames + 2, periodic=False)[1:-1]
    return F.pad(window / window.sum(), [(_SLOW_FRAMES - frames) // 2] * 2)
