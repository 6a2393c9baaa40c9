import numpy as np
import pytest

from parrotlet.synthesis.imported.alignment import clearest, faults, monotonic_path


def attention(order, tokens=30, frames_each=5):
    """Soft and noisy attention that visits the tokens in this order."""
    random = np.random.default_rng(0)
    centres = np.repeat(order, frames_each) + random.normal(0, 0.3, len(order) * frames_each)
    weights = np.exp(-((np.arange(tokens) - centres[:, None]) ** 2) / 0.5) + 0.002
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def found(order):
    weights = attention(order)
    return list(faults(weights, monotonic_path(weights)))


def test_the_path_follows_the_text_through_a_stray_glance():
    weights = attention(range(30))
    weights[40] = weights[140]
    path = monotonic_path(weights)
    assert (np.diff(path) >= 0).all()
    assert np.abs(path - np.repeat(range(30), 5)).max() <= 1


@pytest.mark.parametrize("order", [range(30), [*range(10), *range(12, 30)], [*range(10), *[10] * 9, *range(11, 30)]])
def test_an_unattended_space_or_a_long_pause_is_no_fault(order):
    assert found(list(order)) == []


@pytest.mark.parametrize(
    ("order", "kind", "token"),
    [
        ([*range(10), *range(17, 30)], "skipped", 13),
        (list(range(20)), "skipped", 29),
        ([*range(18), *range(10, 30)], "repeated", 13),
        ([*range(30), *range(22, 30)], "repeated", 25),
    ],
)
def test_a_skipped_or_repeated_stretch_is_found(order, kind, token):
    [fault] = found(order)
    assert fault.kind == kind
    assert min(abs(token - other) for other in fault.tokens) <= 3


def test_the_head_that_follows_the_text_is_chosen():
    following, stuck = attention(range(30)), np.eye(30, dtype=np.float32)[[0] * 150]
    heads = np.stack([stuck, np.full_like(stuck, 1 / 30), following], axis=1)
    assert np.array_equal(clearest(heads), following)
