"""Tacotron2's loops over time, which a GPU records and replays."""

import copy

import torch

from parrotlet.models.optimized import tacotron2 as optimized
from parrotlet.models.tacotron2 import Tacotron2
from tests.gpu.pretend import Tape

SMALL = {"d_mels": 4, "d_encoder": 6, "d_prenet": 5, "d_attention_rnn": 8, "d_decoder_rnn": 7, "d_postnet": 6}
SMALL |= {f"p_{part}_dropout": 0 for part in ("encoder", "prenet", "attention", "decoder", "postnet")}


def as_in_a_graph(step, times, device):
    for now in torch.tensor(times)[:, None]:
        with Tape():
            step(now)


def results(model, batch):
    outputs = model(*batch).values()
    loss = sum((x * torch.arange(x.numel(), device=x.device).view(x.shape).cos()).sum() for x in outputs)
    return [x.detach().cpu() for x in (*outputs, *torch.autograd.grad(loss, [*model.decoder.parameters()]))]


def test_replayed_steps_give_the_outputs_and_gradients_of_the_plain_loop(device, monkeypatch):
    torch.manual_seed(0)
    model = Tacotron2(9, **SMALL)
    for frames in (12, 1, 2, 30):
        batch = torch.randint(1, 9, (3, 7)), torch.tensor([7, 3, 5]), torch.randn(3, frames, 4)
        with monkeypatch.context() as patch, torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            expected = results(model, batch)
            if device.where.type == "cpu":
                patch.setattr(optimized, "repeat", as_in_a_graph)
            found = results(copy.deepcopy(model).to(device.where), [x.to(device.where) for x in batch])
        for own, wanted in zip(found, expected, strict=True):
            assert (own - wanted).norm() <= 1e-3 * (wanted.norm() + 0.1)
