import numpy as np
import pytest

from parrotlet import Speech
from parrotlet.corpus.recording import at_rate
from parrotlet.evaluation.speaker_similarity import speaker_distances, speaker_features, warped_mean

TEXT = "A thick fog settled over the village, and nobody noticed."


def distances(one, other):
    return np.array(speaker_distances(speaker_features([one]), speaker_features([other])))


def test_level_rate_and_silence_do_not_count(wren):
    speech = wren.say(TEXT, seed=0)
    copy = Speech(at_rate(np.pad(speech.samples, 12_000), 24_000, 16_000) / 10, 16_000)
    assert distances(speech, copy).max() < 0.3


def test_a_speaker_at_another_pace_is_nearer_than_another_speaker(wren, finch):
    speech = wren.say(TEXT, seed=0)
    assert (
        1.5 * distances(speech, wren.say(TEXT, seed=1, speed=0.8)) < distances(speech, finch.say(TEXT, seed=0))
    ).all()


def test_pitch_is_in_semitones(wren):
    speech = wren.say(TEXT, seed=0)
    played_faster = Speech(speech.samples, 28_000)
    assert distances(speech, played_faster)[0] == pytest.approx(12 * np.log2(28 / 24), abs=0.3)


def test_silence_has_no_pitch_and_is_far_from_speech(wren):
    pitch, *others = distances(Speech(np.zeros(0, np.float32), 22_050), wren.say(TEXT, seed=0))
    assert pitch is None
    assert all(3 < distance < 100 for distance in others)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (6, 1), (7, 11), (12, 5)])
def test_warping_equals_the_plain_recurrence(shape):
    costs, totals = np.random.default_rng(0).random(shape), np.full(np.add(shape, 1), np.inf)
    totals[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        totals[i + 1, j + 1] = cost + min(totals[i, j] + cost, totals[i, j + 1], totals[i + 1, j])
    assert warped_mean(costs) == pytest.approx(totals[-1, -1] / sum(shape))
