"""The fused layers against the models' own: on a GPU if there is one, and else in Triton's interpreter."""

import copy

import pytest
import torch

from parrotlet.gpu.replay import overwrite
from parrotlet.models import transformer_tts, waveflow
from parrotlet.models.layers import BatchNorm
from parrotlet.models.optimized.kv_cache import preallocate
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.weight_norm import fold_weight_norm

pytest.importorskip("triton", None if torch.cuda.is_available() else "3.8")  # older interpreters fail on NumPy 2.4
from parrotlet.gpu.fused.transformer_tts import Steps
from parrotlet.gpu.fused.waveflow import fuse

WHERE = "cuda" if torch.cuda.is_available() else "cpu"


def on_a_gpu_only(*values):
    return pytest.param(*values, marks=pytest.mark.skipif(WHERE == "cpu", reason="too large to interpret"))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


def disturbed(model):
    """A new model's biases, norms and last layers are all zeros and ones, which would hide mistakes."""
    for weight in model.parameters():
        weight += torch.randn_like(weight) * (0.2 if weight.ndim == 1 else 0.01)
    for norm in model.modules():
        if isinstance(norm, BatchNorm):
            norm.running_mean.normal_(0, 0.3), norm.running_var.uniform_(0.5, 2)
    return model.eval()


def assert_alike(found, expected, error):
    assert found.shape == expected.shape
    assert (found - expected).float().norm() <= error * expected.float().norm()


SMALL = {"d_encoder": 8, "d_decoder": 12, "n_heads": 2, "d_ffn": 20, "encoder_layers": 1, "d_prenet": 10, "d_mel": 5}
SMALL |= {"d_postnet": 6, "postnet_kernel_size": 3, "decoder_layers": 1, "postnet_layers": 2, "reduction_factor": 2}


@pytest.mark.parametrize(
    ("sizes", "lengths", "first_slot", "steps"),
    [
        (SMALL | {"attention_reach": 3, "decoder_layers": 2}, [9, 4], 0, 2),
        (SMALL | {"reduction_factor": 1, "postnet_layers": 1}, [140], 126, 2),
        on_a_gpu_only({"d_mel": 80, "reduction_factor": 2}, [200, 31, 128], 250, 8),
    ],
)
def test_transformer_tts_steps(sizes, lengths, first_slot, steps):
    model = disturbed(TransformerTTS(9, **transformer_tts.RELEASED | sizes)).to(WHERE)
    model.final_proj.weight /= 20  # or each frame outgrows the last
    ids = torch.nn.utils.rnn.pad_sequence([torch.randint(1, 9, (count,)) for count in lengths], batch_first=True)
    encoded, _, mask = model.encode(ids.to(WHERE))
    memory, state = model.start(encoded, mask)
    memory, state = preallocate(memory, state, 512)
    for cache in (each for layer in state.layers for each in layer):
        cache.normal_()
    state.slot.fill_(first_slot)
    fused, own = Steps(model), copy.deepcopy(state)
    for noise in torch.rand(2, steps, 2, len(lengths), 1, model.decoder_prenet.width, device=WHERE):
        found, after = fused(memory, own, noise)
        overwrite(own, after)
        for index in range(steps):
            expected, state = model.step(memory, state, noise[index])
            for field, wanted in zip(found, expected, strict=True):
                assert_alike(field[index], wanted, 2e-4)


@pytest.mark.parametrize(
    ("n_group", "channels", "bands", "kernel", "rows", "lengths"),
    [
        (8, 5, 7, (3, 3), 4, [140, 9]),
        (32, 40, 35, (2, 4), 4, [20]),
        on_a_gpu_only(16, 64, 80, (3, 3), 15, [1000, 333]),
        on_a_gpu_only(16, 128, 80, (3, 3), 5, [300]),
    ],
)
def test_waveflow_rows(n_group, channels, bands, kernel, rows, lengths):
    model = disturbed(waveflow.WaveFlow(1, 2 if WHERE == "cpu" else 8, n_group, channels, bands, kernel))
    fold_weight_norm(model)
    fused = copy.deepcopy(model).half()
    fuse(fused, torch.float16, lambda: torch.tensor(lengths, device=WHERE))
    [plain], [flow] = model.to(WHERE).flows, fused.to(WHERE).flows
    x, condition = (torch.randn(len(lengths), depth, rows, lengths[0], device=WHERE) for depth in (1, bands))
    history, made = None, []
    for pair in zip(x.half().split(1, 2), condition.half().split(1, 2), strict=True):
        *found, history = flow.predict(*(row.contiguous(memory_format=torch.channels_last) for row in pair), history)
        made.append(torch.cat(found, 1))
    for row, length in enumerate(lengths):
        expected = plain.predict(x[row, None, ..., :length], condition[row, None, ..., :length])[:2]
        assert_alike(torch.cat(made, 2)[row, None, ..., :length], torch.cat(expected, 1), 3e-3)
