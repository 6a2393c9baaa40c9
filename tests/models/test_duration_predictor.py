import math

import torch

from parrotlet.models.duration_predictor import DurationPredictor, DurationPredictorLoss
from tests.reference import case, cases, close, corner, files, items


def test_it_matches_paddle_and_padding_changes_nothing():
    model = DurationPredictor.from_pretrained(*files("duration_predictor"))
    plain, masked = case("duration_predictor", "nomask"), case("duration_predictor", "masked")
    for method in ("forward", "inference"):
        close(getattr(model, method)(**plain["in"]), plain["out"][method])
        found = getattr(model, method)(**masked["in"])
        assert not found[masked["in"]["x_masks"]].any()
        for index, expected in items(masked):
            close(corner(found[index : index + 1], expected[method]), expected[method])
    assert found.dtype == torch.int64


def test_an_even_kernel_keeps_the_length():
    assert DurationPredictor(3, n_chans=4, kernel_size=4)(torch.zeros(2, 7, 3)).shape == (2, 7)


def test_halves_round_up_and_padding_has_no_frames_whatever_the_offset():
    model = DurationPredictor(1, n_chans=1, offset=0.5).requires_grad_(False)
    model.linear.weight.zero_()
    model.linear.bias.fill_(math.log(1))
    assert model.inference(torch.zeros(1, 2, 1), torch.tensor([[False, True]])).tolist() == [[1, 0]]


def test_the_loss_matches_paddle():
    for group in cases("duration_predictor_loss").values():
        offset = group["in"].pop("offset")
        for reduction, expected in group["out"].items():
            close(DurationPredictorLoss(offset, reduction)(**group["in"]), expected)
