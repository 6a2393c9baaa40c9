"""A bundled voice's reading of a transcript, and its features beside the recording's: alike in level and noise."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from parrotlet.audio.samples import Floats
from parrotlet.synthesis.fast import FastAcousticModel, frame_power, graphs_of, settings_of
from parrotlet.synthesis.routing import clauses_of
from parrotlet.text.tokens import SPACE, Tokens, is_sound, tokens_of
from parrotlet.text.words import Style, Word
from parrotlet.voices.file import VoiceFile

Indices = NDArray[np.int64]

_BANDS, _CEPSTRA = 68, 18  # the bands below 7.5 kHz, which nearly every recording has
FEATURES = 2 * _CEPSTRA
_SILENT_POWER = 10 ** (-55 / 10)
_FLOOR_DEPTH, _ABOVE_NOISE = 0.9, 0.2  # in the mel's unit, which is 22 dB


class Reading(NamedTuple):
    words: list[Word]
    tokens: Tokens
    mel: Floats
    pitch_hz: Floats
    edges: NDArray[np.int64]
    """The frame at which each token starts, and at which the last ends."""
    onset_frames: int
    """How long before that it is heard."""


class ReferenceVoice:
    def __init__(self, file: VoiceFile) -> None:
        self.settings = settings_of(file)
        self._acoustic = FastAcousticModel(graphs_of(file), self.settings._replace(onset_frames=0))

    def read(self, words: list[Word]) -> Reading:
        """Of any length."""
        clauses = list(clauses_of(words, self.settings.max_tokens))
        words = list(itertools.chain(*clauses))
        whole = tokens_of(words)
        edges, parts, word, frame = np.zeros(len(whole.phones) + 1, np.int64), [], 0, 0
        for clause in clauses:
            parts.append(part := self._acoustic.frames(tokens_of(clause), [Style()] * len(clause)))
            first = whole.words[word][0]
            edges[first : first + len(part.edges) - 1] = frame + part.edges[1:]
            word, frame = word + len(clause), frame + len(part.mel)
        mel, pitch_hz = np.concatenate([part.mel for part in parts]), np.concatenate([part.pitch_hz for part in parts])
        return Reading(words, whole, mel, pitch_hz, edges, round(self.settings.onset_frames))


class Pair(NamedTuple):
    """The states are the reading's frames. Its pauses give way to a single state before each word and at the end."""

    heard: Floats
    """(frames, features)."""
    audible: NDArray[np.bool_]
    """Which frames stand out of the noise."""
    expected: Floats
    """(states, features)."""
    is_pause: NDArray[np.bool_]
    symbols: list[str]
    """For each state."""
    starts: Indices
    """The state at which each token starts, and at which the last ends."""
    heard_starts: Indices
    """Likewise, where each is first heard. The first space or mark after a word has the pause."""


def pair_of(mel: Floats, reading: Reading) -> Pair:
    phones, edges = reading.tokens.phones, reading.edges
    sounds = np.array([is_sound(phone) for phone in phones])
    kept = _outside_pauses(reading, ~sounds & np.array([phone != SPACE for phone in phones]))
    heard_at = np.searchsorted(kept, edges - reading.onset_frames)
    heard_at[1] = 0
    firsts = np.flatnonzero(sounds[1:] & ~sounds[:-1]) + 1
    pauses = np.unique([*heard_at[firsts], len(kept)])
    is_pause = np.insert(np.zeros(len(kept), bool), pauses, True)
    state_of = np.append(np.flatnonzero(~is_pause), len(is_pause))

    # A word's last sound runs on through the space after it.
    following = least_from_here(np.where([*sounds, False], heard_at, len(kept)))
    heard_starts = least_from_here(state_of[following] - np.r_[True, sounds[:-1] & ~sounds[1:], False])
    symbols = np.array([phone.symbol for phone in phones]).repeat(np.diff(heard_starts)).tolist()

    recorded, read = mel[:, :_BANDS], reading.mel[:, :_BANDS]
    level = _speech_level(mel)
    noise = ndimage.uniform_filter1d(np.quantile(recorded, 0.05, axis=0), 5)
    floor = np.clip(noise + _ABOVE_NOISE, level - _FLOOR_DEPTH, level - _ABOVE_NOISE)
    features = _features(np.vstack([read + (level - _speech_level(reading.mel)), floor, floor]), floor, level)
    return Pair(
        heard=_features(recorded, floor, level),
        audible=(recorded - floor).clip(0).mean(1) > 0.1,
        expected=features[np.insert(kept, pauses, -1)],
        is_pause=is_pause,
        symbols=symbols,
        starts=state_of[np.searchsorted(kept, edges)],
        heard_starts=heard_starts,
    )


def least_from_here(values: Indices) -> Indices:
    return np.minimum.accumulate(values[::-1])[::-1]


def _outside_pauses(reading: Reading, at_mark: NDArray[np.bool_]) -> Indices:
    """The reading's frames, but for each run of silence that touches a mark or an end."""
    runs, _ = ndimage.label(frame_power(reading.mel) < _SILENT_POWER)
    paused = runs[at_mark.repeat(np.diff(reading.edges))]
    return np.flatnonzero(~np.isin(runs, paused[paused > 0]))


def _speech_level(mel: Floats) -> Floats:
    """The mean spectrum of the frames that sound, without its harmonics."""
    power = frame_power(mel)
    return ndimage.uniform_filter1d(mel[power >= np.quantile(power, 0.98) / 300, :_BANDS].mean(0), 5)


def _features(mel: Floats, floor: Floats, level: Floats) -> Floats:
    cepstra = np.einsum("tb,bc->tc", np.maximum(mel, floor) - level, _cosines())
    return np.hstack([cepstra, 2 * np.gradient(cepstra, axis=0)])


@functools.cache
def _cosines() -> Floats:
    return fft.dct(np.eye(_BANDS, dtype=np.float32), norm="ortho")[:, :_CEPSTRA].copy()
