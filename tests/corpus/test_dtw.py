import numpy as np
import pytest

from parrotlet.corpus.alignment import dtw
from parrotlet.corpus.alignment.dtw import warp

FEES = (0.3, 0, 0.3, 1)


def played(seed, count):
    """Distinct states with a pause before every fifth, and a path through them that takes some of the pauses."""
    random = np.random.default_rng(seed)
    is_pause = np.arange(count) % 6 == 0
    lengths = np.where(is_pause, random.choice([0, 0, 9], count), random.integers(1, 4, count))
    points = np.where(is_pause[:, None], 0, 9 * random.normal(size=(count, 8))).astype(np.float32)
    path = np.arange(count).repeat(lengths)

    def costs(frames, states):
        return np.linalg.norm(points[path][frames, None] - points[states], axis=-1)

    return costs, path, is_pause


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_path(seed):
    costs, path, is_pause = played(seed, 61)
    assert warp(costs, len(path), is_pause, FEES).states.tolist() == path.tolist()


def test_windows_find_the_same_path(monkeypatch):
    monkeypatch.setattr(dtw, "_WINDOW_FRAMES", 90)
    monkeypatch.setattr(dtw, "_KEPT_FRAMES", 60)
    costs, path, is_pause = played(0, 601)
    assert warp(costs, len(path), is_pause, FEES).states.tolist() == path.tolist()


def test_too_few_frames_end_early():
    costs, _, is_pause = played(0, 61)
    assert warp(lambda _, states: costs(slice(5), states), 5, is_pause, FEES).states[-1] < 59
