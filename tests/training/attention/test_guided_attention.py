import math

import pytest
import torch

from parrotlet.training.attention.guided_attention import AttentionTarget

# Three tokens of 1.5, 0 and 2.5 steps; then one of padding, and a step of it.
COURSE = AttentionTarget(torch.tensor([[0, 1.5, 1.5, math.inf, math.inf]]), torch.tensor([4]), torch.tensor([3]))
RIGHT = torch.tensor([[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]])[None, None]
BACKWARDS = RIGHT[..., [2, 1, 0, 3]]


def test_each_step_is_taught_the_tokens_that_it_covers():
    assert COURSE.cross_entropy(RIGHT) == pytest.approx(math.log(2) / 4, abs=1e-4)
    assert COURSE.cross_entropy(BACKWARDS) > 5


def test_a_steps_place_is_the_token_of_the_step_before():
    assert COURSE.places(5, 0).tolist() == [[0, 0, 2, 2, 2]]


def test_each_head_is_scored():
    assert COURSE.share_within(torch.cat([RIGHT, BACKWARDS], 1), 0).tolist() == [1, 0.25]


def test_the_diagonal_asks_only_for_one_good_head():
    assert COURSE.off_diagonal(torch.cat([BACKWARDS, RIGHT], 1)) == COURSE.off_diagonal(RIGHT)
    assert COURSE.off_diagonal(RIGHT) < COURSE.off_diagonal(BACKWARDS) / 2
