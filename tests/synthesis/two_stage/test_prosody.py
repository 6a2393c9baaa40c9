import numpy as np
import pytest

from parrotlet.audio.mel import mel_edges_hz
from parrotlet.models.features import LogMelFBank
from parrotlet.synthesis.two_stage.prosody import formants_lowered, played_faster, stretched

RATE, HOP = 24000, 300


def strongest_hz(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 10 * RATE)).argmax() / 10


def test_each_stretch_gets_its_own_length():
    mel = np.repeat(np.float32([[0], [1]]), 10, axis=0)
    assert np.array_equal(stretched(mel, np.array([10.0, 20]), np.array([10.0, 20])), mel)
    assert np.bincount(stretched(mel, np.array([10.0, 20]), np.array([30.0, 35]))[:, 0] > 0.5).tolist() == [30, 5]


@pytest.mark.parametrize("cuts", [[], [7, 40, 41, 70]])
def test_each_frame_is_played_at_its_own_pitch_without_a_click(cuts):
    tone = np.sin(2 * np.pi * 200 * np.arange(80 * HOP) / RATE).astype(np.float32)
    pieces = np.split(tone, np.array(cuts, int) * HOP)
    samples = np.concatenate(list(played_faster(pieces, np.repeat([2.0, 0.8], 40), HOP)))
    assert len(samples) == 40 * HOP / 2 + 40 * HOP / 0.8
    assert strongest_hz(samples[: 20 * HOP]) == pytest.approx(400, abs=1)
    assert strongest_hz(samples[20 * HOP :]) == pytest.approx(160, abs=1)
    assert np.abs(np.diff(samples[:-100])).max() < 1.1 * 2 * np.pi * 400 / RATE


@pytest.mark.parametrize("ratio", [0.8, 1.25])
def test_formants_move_and_harmonics_stay(ratio):
    def vowel(formant_ratio):
        harmonics = np.arange(1, 50)[:, None] * 160.0
        levels = 0.05 + sum(np.exp(-(((harmonics * formant_ratio - hz) / 300) ** 2)) for hz in (700, 1800, 3000))
        wave = (levels * np.sin(2 * np.pi * harmonics * np.arange(RATE // 4) / RATE + harmonics**2)).sum(0)
        return LogMelFBank(win_length=1200).get_log_mel_fbank(wave)[5:-5]

    mel, wanted = vowel(1), vowel(ratio)
    lowered = formants_lowered(mel, np.full(len(mel), ratio), mel_edges_hz(80, 80, 7600)[1:-1])
    assert np.abs(lowered - wanted).mean() < 0.4 * np.abs(mel - wanted).mean()
