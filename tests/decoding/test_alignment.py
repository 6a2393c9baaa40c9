import numpy as np
import pytest

from parrotlet.decoding.alignment import clearest, faults, monotonic_path

WORDS = [[first, first + 1, first + 2] for first in (0, 4, 8, 12, 16, 20, 24, 27)]


def attention(order, tokens=30, frames_each=5):
    """Soft and noisy attention that visits the tokens in this order."""
    random = np.random.default_rng(0)
    centres = np.repeat(order, frames_each) + random.normal(0, 0.3, len(order) * frames_each)
    weights = np.exp(-((np.arange(tokens) - centres[:, None]) ** 2) / 0.5) + 0.002
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def found(order):
    return list(faults(attention(order), WORDS))


def test_the_path_follows_the_text_through_a_stray_glance():
    weights = attention(range(30))
    weights[40] = weights[140]
    path = monotonic_path(weights)
    assert not list(faults(weights, WORDS))
    assert (np.diff(path) >= 0).all()
    assert np.abs(path - np.repeat(range(30), 5)).max() <= 1


@pytest.mark.parametrize("order", [range(30), [*range(10), *range(12, 30)], [*range(10), *[10] * 9, *range(11, 30)]])
def test_an_unattended_space_or_a_long_pause_is_no_fault(order):
    assert found(list(order)) == []


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([*range(11), *range(16, 30)], [("skipped", 13)]),
        (list(range(23)), [("skipped", 25), ("skipped", 28)]),
        ([*range(16), *range(12, 30)], [("repeated", 13)]),
        ([*range(30), *range(22, 30)], [("repeated", 25)]),
    ],
)
def test_a_skipped_or_repeated_word_is_found(order, expected):
    for fault, (kind, token) in zip(found(order), expected, strict=True):
        assert fault.kind == kind
        assert token in fault.tokens


def test_the_head_that_follows_the_text_is_chosen():
    following, stuck = attention(range(30)), np.eye(30, dtype=np.float32)[[0] * 150]
    scattered = np.eye(30, dtype=np.float32)[np.arange(150) * 7 % 30]
    heads = np.stack([stuck, scattered, np.full_like(stuck, 1 / 30), following], axis=1)
    assert np.array_equal(clearest(heads), following)
