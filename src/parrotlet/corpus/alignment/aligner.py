"""Forced alignment of one recording, by dynamic time warping onto a bundled voice's reading of its words.

The reading gives each phone in its context, so there is no model to train. A linear map from that voice to the
speaker, fitted on some of the corpus in turns with the warping, makes up for their difference.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.audio.samples import Floats
from parrotlet.corpus.alignment.dtw import Path, distances, warp
from parrotlet.corpus.alignment.reference import FEATURES, Indices, Pair
from parrotlet.corpus.entries import Entry
from parrotlet.corpus.recording import Recording
from parrotlet.text.tokens import Tokens
from parrotlet.text.words import Word

_ROUNDS, _TRUSTED_SHARE, _FITTED_FRAMES = 3, 0.8, 14_400
_PRIOR_FRAMES, _PHONE_PRIOR_FRAMES = 500, 50
_CODEBOOK_SIZE, _DECOYS = 512, 25
_BLOCK_FRAMES = 4096
_LIKE_A_DECOY = 0.6
_PACE_PENALTIES = (0.3, 0.0, 0.3, 1.0)
_FOREIGN_PENALTY = 2.5  # for a frame of sound in a pause: more than the right word costs, and less than a wrong one

FRAME_SECONDS = HOP_SAMPLES / RATE


class Alignment(NamedTuple):
    """In frames of the recording."""

    starts: Indices
    """Of each token and of the end, as the fast voice counts them, which is a little after they are heard."""
    heard_starts: Indices
    """Likewise. The first space or mark after a word has the pause, if there is one."""
    misfit: Floats
    """For each frame, how much worse it matches its place in the text than it matches any speech. NaN in pauses.

    It is near 0 for the right text, and near 1 for a wrong one.
    """
    usual_misfit: float
    """The mean in most of this corpus's recordings. Noise and casual speech raise it."""
    audible: NDArray[np.bool_]
    complete: bool
    """Whether the recording was long enough for the text."""


class Aligner(NamedTuple):
    mapping: Floats
    """From the features of the reading to those of the speaker."""
    offsets: dict[str, Floats]
    """What to add for each symbol."""
    whitening: Floats
    """Of what then remains."""
    codebook: Floats
    """Whitened frames of all kinds, as they are expected."""
    wrong_cost: float = 1.0
    """What a frame costs, beyond its nearest in the codebook, when the text is wrong."""
    usual_misfit: float = 0.0

    def align(self, pair: Pair) -> Alignment:
        path, misfit = self.warped(pair)
        starts, heard_starts = (np.searchsorted(path.states, states) for states in (pair.starts, pair.heard_starts))
        complete = path.states[-1] >= len(pair.is_pause) - 2
        return Alignment(starts, heard_starts, misfit, self.usual_misfit, pair.audible, complete)

    def warped(self, pair: Pair) -> tuple[Path, Floats]:
        heard, expected = pair.heard @ self.whitening, self.expected(pair) @ self.whitening
        blocks = np.split(heard, range(_BLOCK_FRAMES, len(heard), _BLOCK_FRAMES))
        nearest = np.concatenate([distances(block, self.codebook).min(1) for block in blocks])

        def costs(frames: slice, states: slice) -> Floats:
            matrix, pauses = distances(heard[frames], expected[states]), pair.is_pause[states]
            matrix[:, pauses] = np.minimum(matrix[:, pauses], nearest[frames, None] + _FOREIGN_PENALTY)
            return matrix

        path = warp(costs, len(heard), pair.is_pause, _PACE_PENALTIES)
        return path, np.where(pair.is_pause[path.states], np.nan, (path.costs - nearest) / self.wrong_cost)

    def expected(self, pair: Pair) -> Floats:
        names, index = np.unique(pair.symbols, return_inverse=True)
        offsets = np.stack([self.offsets.get(name, np.zeros(FEATURES, np.float32)) for name in names])
        return np.where(pair.is_pause[:, None], pair.expected, pair.expected @ self.mapping + offsets[index])


def fitted_aligner(pairs: Sequence[Pair]) -> Aligner:
    pairs = [_beginning(pair) for pair in pairs]
    spread = np.concatenate([pair.heard for pair in pairs]).std(0) + 1e-3
    # At first the broad features, which differ least between speakers, count for more.
    weights = 1.6 / spread**0.7 / np.sqrt((spread**0.6).mean())
    aligner = _with_codebook(np.eye(FEATURES, dtype=np.float32), {}, np.diag(weights), pairs)
    for _ in range(_ROUNDS):
        warped = [aligner.warped(pair) for pair in pairs]
        ranked = sorted(range(len(pairs)), key=lambda index: mean_misfit(warped[index][1]))
        trusted = ranked[: max(round(len(pairs) * _TRUSTED_SHARE), 1)]
        aligner = _refitted(aligner, [pairs[index] for index in trusted], [warped[index][0] for index in trusted])
    # If most texts are wrong, the fit grows so loose that anything passes. Decoys tell how loose it is.
    usual, decoy = (
        float(np.median([mean_misfit(aligner.warped(pair)[1]) for pair in some]))
        for some in (pairs[:_DECOYS], map(_decoy, pairs[:_DECOYS]))
    )
    wrong_cost = max(min(usual, decoy) if usual > _LIKE_A_DECOY * decoy else decoy, 0.1)
    return aligner._replace(wrong_cost=wrong_cost, usual_misfit=usual / wrong_cost)


def mean_misfit(misfit: Floats) -> float:
    return float(np.nansum(misfit) / max(np.isfinite(misfit).sum(), 1))


def whitening_of(errors: Floats) -> Floats:
    scatter = errors.T @ errors + np.diag(_PRIOR_FRAMES * (np.square(errors).mean(0) + 1e-4))
    return np.linalg.cholesky(np.linalg.inv(scatter / (len(errors) + _PRIOR_FRAMES))).astype(np.float32)


def _beginning(pair: Pair) -> Pair:
    """Of a long recording. With so much text left over, the warping does not try to reach its end."""
    return pair._replace(heard=pair.heard[:_FITTED_FRAMES]) if len(pair.heard) > 2 * _FITTED_FRAMES else pair


def _decoy(pair: Pair) -> Pair:
    """With the two halves of the text exchanged."""
    last = len(pair.is_pause) - 1
    order = np.r_[0, np.roll(np.arange(1, last), last // 2), last]
    symbols = [pair.symbols[state] for state in order]
    return pair._replace(expected=pair.expected[order], is_pause=pair.is_pause[order], symbols=symbols)


def _refitted(aligner: Aligner, pairs: Sequence[Pair], paths: Sequence[Path]) -> Aligner:
    """Each estimate leans on a prior, so that a corpus of a few seconds is still aligned."""
    frames = [np.flatnonzero(~pair.is_pause[path.states]) for pair, path in zip(pairs, paths, strict=True)]
    states = [path.states[spoken] for path, spoken in zip(paths, frames, strict=True)]
    heard = np.concatenate([pair.heard[at] for pair, at in zip(pairs, frames, strict=True)])
    read = np.concatenate([pair.expected[at] for pair, at in zip(pairs, states, strict=True)])
    symbols = np.concatenate([np.array(pair.symbols)[at] for pair, at in zip(pairs, states, strict=True)])
    if len(heard) < FEATURES:
        return aligner
    prior = np.diag(_PRIOR_FRAMES * (np.square(read).mean(0) + 1e-3))
    mapping = np.linalg.solve(read.T @ read + prior, read.T @ heard + prior)
    rest = heard - read @ mapping
    offsets = {}
    for name in np.unique(symbols):
        own = np.flatnonzero(symbols == name)
        offsets[str(name)] = offset = rest[own].sum(0) / (len(own) + _PHONE_PRIOR_FRAMES)
        rest[own] -= offset
    return _with_codebook(mapping, offsets, whitening_of(rest), pairs)


def _with_codebook(mapping: Floats, offsets: dict[str, Floats], whitening: Floats, pairs: Sequence[Pair]) -> Aligner:
    aligner = Aligner(mapping, offsets, whitening, np.empty(0, np.float32))
    frames = np.concatenate([aligner.expected(pair) for pair in pairs])
    return aligner._replace(codebook=frames[np.linspace(0, len(frames) - 1, _CODEBOOK_SIZE, dtype=int)] @ whitening)


class Utterance(NamedTuple):
    """An entry that could be decoded and read."""

    entry: Entry
    recording: Recording
    power: Floats
    """Of each frame."""
    words: list[Word]
    tokens: Tokens
    skipped: list[str]
    pair: Pair


class Aligned(NamedTuple):
    utterance: Utterance
    alignment: Alignment

    def word_frames(self, words: slice = slice(None)) -> Indices:
        """(words, 2): where each starts to be heard, and stops."""
        return self.alignment.heard_starts[np.array(self.utterance.tokens.words[words])]
