"""How far one speaker is from another, by three measures that need no model to be downloaded."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.fft import dct
from scipy.spatial.distance import cdist

from parrotlet.audio.framing import MEL_SCALE, RATE
from parrotlet.audio.samples import Floats, Samples
from parrotlet.corpus.features import edges_hz, mel_of, pitch_of
from parrotlet.corpus.recording import STEP_SAMPLES, at_rate, levelled
from parrotlet.synthesis.fast import frame_power
from parrotlet.synthesis.speech import Speech

_LOWEST_HZ, _HIGHEST_HZ = 80, 7000  # what a recording at 16 kHz holds unharmed, so that the rate does not count
_SOUNDING_DB = 30  # below the loudest frame
_CEPSTRA = 13  # more would begin to follow the harmonics, and so the pitch


class SpeakerFeatures(NamedTuple):
    """Of some clips by one speaker."""

    pitch_hz: Floats
    """Of every voiced frame."""
    mels_db: list[Floats]
    """Each clip's frames that sound, (frames, bands)."""
    highest_hz: float

    @property
    def median_pitch_hz(self) -> float | None:
        return float(np.median(self.pitch_hz)) if len(self.pitch_hz) else None


class Distances(NamedTuple):
    """Between two speakers: 0 is the same."""

    pitch_semitones: float | None
    """None if either has no voiced sound."""
    spectrum_db: float
    cepstral_db: float


def speaker_features(speeches: Sequence[Speech]) -> SpeakerFeatures:
    pitches, mels = [], []
    for speech in speeches:
        samples = prepared_for_mel(speech)
        pitch, mel = pitch_of(samples), mel_of(samples)
        power = frame_power(mel)
        sounding = power >= power.max() / 10 ** (_SOUNDING_DB / 10)
        pitches.append(pitch.hz[pitch.voiced & sounding])
        mels.append(mel[sounding] * (MEL_SCALE * 20 / math.log(10)))
    return SpeakerFeatures(np.concatenate(pitches), mels, 0.44 * min(speech.rate for speech in speeches))


def prepared_for_mel(speech: Speech) -> Samples:
    samples = at_rate(speech.samples, speech.rate, RATE)
    return levelled(np.pad(samples, (0, STEP_SAMPLES - len(samples) % STEP_SAMPLES)))


def speaker_distances(one: SpeakerFeatures, other: SpeakerFeatures) -> Distances:
    """Of two speakers who say the same texts in the same order."""
    return Distances(pitch_distance(one, other), spectrum_distance(one, other), cepstral_distance(one, other))


def pitch_distance(one: SpeakerFeatures, other: SpeakerFeatures) -> float | None:
    """The mean gap between like quantiles, so that the range counts as well as the level. The tails are left out."""
    if not len(one.pitch_hz) or not len(other.pitch_hz):
        return None
    shares = np.linspace(0.05, 0.95, 19)
    return float(12 * np.abs(np.log2(np.quantile(one.pitch_hz, shares) / np.quantile(other.pitch_hz, shares))).mean())


def spectrum_distance(one: SpeakerFeatures, other: SpeakerFeatures) -> float:
    """The root mean square gap between long-term spectra, whatever their level."""
    first, second = (np.concatenate(mels).mean(0) for mels in _in_common_bands(one, other))
    return float(np.std(first - second))


def cepstral_distance(one: SpeakerFeatures, other: SpeakerFeatures) -> float:
    """Mel-cepstral distortion without the level, warped in time, and averaged over the clips."""

    def cepstra(mel: Floats) -> Floats:  # so scaled that a distance is the root mean square gap between envelopes
        return dct(mel, norm="ortho")[:, 1 : _CEPSTRA + 1] / math.sqrt(mel.shape[1])

    pairs = zip(*_in_common_bands(one, other), strict=True)
    return float(np.mean([warped_mean(cdist(cepstra(first), cepstra(second))) for first, second in pairs]))


def warped_mean(costs: Floats) -> float:
    """Along the cheapest path from corner to corner. A diagonal step counts twice, so all paths weigh the same."""
    totals = costs[0, 0] + costs[0].cumsum()
    for row in costs[1:]:
        entered = row + np.minimum(totals, row + np.r_[np.inf, totals[:-1]])
        along = row.cumsum()
        totals = along + np.minimum.accumulate(entered - along)
    return float(totals[-1] / sum(costs.shape))


def _in_common_bands(*speakers: SpeakerFeatures) -> list[list[Floats]]:
    hz = edges_hz()[1:-1]
    bands = (hz >= _LOWEST_HZ) & (hz <= min(_HIGHEST_HZ, *(features.highest_hz for features in speakers)))
    return [[mel[:, bands] for mel in features.mels_db] for features in speakers]
