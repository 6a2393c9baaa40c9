import copy

import pytest
import torch

from parrotlet.errors import InputError
from parrotlet.models.features import ZScore
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.parallel_wavegan import PWGGenerator
from tests.reference import ROOT, cases, close, files

both = pytest.mark.parametrize(("name", "kind"), [("hifigan", HiFiGANGenerator), ("parallel_wavegan", PWGGenerator)])


@both
def test_it_matches_paddle_with_and_without_weight_norm(name, kind):
    model, statistics = kind.from_pretrained(*files(name)), ZScore.from_file(ROOT / name / "feats_stats.npy")
    folded = copy.deepcopy(model)
    folded.remove_weight_norm()
    for group in cases(name).values():
        normalized = statistics(group["in"].pop("logmel"))
        close(normalized, group["out"]["normalized"])
        for generator in (model, folded, kind.from_bytes(folded.to_bytes())):
            close(generator.inference(normalized, **group["in"]), group["out"]["wav"])


@pytest.mark.parametrize(
    "build",
    [
        lambda: HiFiGANGenerator(3, channels=64),
        lambda: HiFiGANGenerator(3, channels=64, use_additional_convs=False, bias=False),
        lambda: PWGGenerator(residual_channels=4, gate_channels=8, skip_channels=4, aux_channels=3),
    ],
)
def test_a_frame_depends_on_no_more_than_its_context(build):
    torch.manual_seed(0)
    model = build().double()
    middle = model.context_frames + 2
    mel = torch.randn(2 * middle + 1, 3, dtype=torch.float64, requires_grad=True)
    model.inference(mel).view(len(mel), -1)[middle].sum().backward()
    assert (mel.grad.any(1).nonzero() - middle).abs().max() <= model.context_frames


def test_other_variants_are_refused():
    with pytest.raises(InputError, match="use_causal_conv"):
        PWGGenerator(use_causal_conv=True)
    with pytest.raises(InputError, match="use_istft"):
        HiFiGANGenerator(use_istft=True)
