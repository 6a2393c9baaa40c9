import functools
import itertools

import pytest
import torch
import yaml

from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.models.layers import padding_mask
from parrotlet.models.optimized.lstm import bidirectional, lstm_throughout
from parrotlet.models.optimized.tacotron2 import Operands, attend_throughout, specialized, teacher_forced
from parrotlet.models.tacotron2 import Tacotron2, Tacotron2Loss
from tests.reference import case, cases, close, corner, files, items, names, padded

pytestmark = pytest.mark.filterwarnings("ignore:.*reached max_decoder_steps")
every_model = pytest.mark.parametrize("name", names("tacotron2"))
SMALL = {"d_mels": 4, "d_encoder": 6, "d_prenet": 5, "d_attention_rnn": 8, "d_decoder_rnn": 7, "d_postnet": 6}


def load(name):
    return Tacotron2.from_pretrained(*files(name))


def unfolded(model, outputs):
    return {key: x.reshape(len(x), -1, model.d_mels) if key.startswith("mel") else x for key, x in outputs.items()}


def check_item(model, found, index, expected):
    for key, array in unfolded(model, expected).items():
        close(corner(found[key][index : index + 1], array), array)


@every_model
def test_inference_matches_paddle(name):
    model = load(name)
    for group in cases(name, "infer").values():
        found = model.infer(**group["in"])
        assert found.keys() == group["out"].keys() | {"output_lens", "reached_limit"}
        for key, array in unfolded(model, group["out"]).items():
            close(found[key], array)


@every_model
def test_each_text_of_a_batch_stops_by_itself(name):
    model, groups = load(name), [case(name, f"infer{i}") for i in range(3)]
    inputs = {key: padded([g["in"][key] for g in groups]) for key in groups[0]["in"] if key != "max_decoder_steps"}
    found = model.infer(**inputs, max_decoder_steps=groups[0]["in"]["max_decoder_steps"])
    for index, group in enumerate(groups):
        check_item(model, found, index, group["out"])
        assert found["output_lens"][index] == group["out"]["mel_output"].shape[1] * model.reduction_factor
        assert not found["mel_outputs_postnet"][index, found["output_lens"][index] :].any()


@every_model
def test_teacher_forcing_matches_paddle_whatever_the_padding(name):
    model, full, ragged = load(name), case(name, "forward_full"), case(name, "forward")
    found = model(**full["in"])
    assert found.keys() == full["out"].keys()
    for key, array in unfolded(model, full["out"]).items():
        close(found[key], array)

    longer = {
        key: torch.cat([x, x[:, :1]], dim=1) if key in ("text_inputs", "tones", "mels") else x
        for key, x in ragged["in"].items()
    }
    for inputs in (ragged["in"], longer):
        found = model(**inputs)
        assert found["mel_output"].shape == inputs["mels"].shape
        for index, expected in items(ragged):
            check_item(model, found, index, expected)


def test_training_mode_matches_paddle_in_outputs_and_running_statistics():
    model, group = load("tacotron2_stop").train(), case("tacotron2_stop", "train")
    found = model(**group["in"])
    for key, array in group["out"].items():
        close(found[key], array)
    for key, array in group["state"].items():
        stack, _, layer, _, statistic = key.split(".")
        norm = model.get_submodule(f"{stack}.norms.{layer}")
        close(norm.running_mean if statistic == "_mean" else norm.running_var, array)


def test_padding_changes_neither_the_training_loss_nor_its_gradient():
    inputs, results = case("tacotron2_reduction", "forward")["in"], []
    for extra in (0, 5):
        model = load("tacotron2_reduction").train()
        text = torch.nn.functional.pad(inputs["text_inputs"], (0, extra), value=3)
        mels = torch.nn.functional.pad(inputs["mels"], (0, 0, 0, extra), value=9.0)
        out = model(text, inputs["text_lens"], mels, inputs["output_lens"] - 1)
        mel_terms = out["mel_output"], out["mel_outputs_postnet"], mels
        lengths = inputs["output_lens"] - 1, inputs["text_lens"]
        loss = Tacotron2Loss(True, True)(*mel_terms, out["alignments"], *lengths, out["stop_logits"])["loss"]
        loss.backward()
        results.append((loss.detach(), model.embedding.weight.grad))
    for plain, with_more in zip(*results, strict=True):
        close(with_more, plain)


class SettledDropout(torch.nn.Module):
    """Drops the same units of each step, whether it is given the steps in turn or all at once, with time first."""

    def __init__(self, *shape):
        super().__init__()
        self.factors = torch.nn.functional.dropout(torch.ones(shape), 0.3)
        self.in_turn = itertools.cycle(self.factors)

    def forward(self, x):
        return x * (self.factors if x.ndim == 3 else next(self.in_turn))


@pytest.mark.parametrize("kernel_size", [1, 4, 5])
@pytest.mark.parametrize(("autocast", "tolerance"), [(False, 1e-4), (True, 0.2)])
def test_teacher_forcing_under_dropout_has_the_outputs_and_gradients_of_plain_steps(kernel_size, autocast, tolerance):
    torch.manual_seed(0)
    model = Tacotron2(9, **SMALL, p_encoder_dropout=0, attention_kernel_size=kernel_size, use_stop_token=True)
    text, targets, decoder = torch.randint(1, 9, (3, 7)), torch.randn(3, 6, 4), model.decoder
    decoder.attention_dropout, decoder.decoder_dropout = SettledDropout(6, 3, 8), SettledDropout(6, 3, 7)
    noise = torch.rand(2, 3, 6, 5)
    in_turn = itertools.cycle(noise.unbind(2))
    decoder.prenet.register_forward_pre_hook(
        lambda _, given: (given[0], noise if given[0].ndim == 3 else next(in_turn))
    )

    def results(decode, autocast):
        memory = model.encode(text, padding_mask(torch.tensor([7, 3, 5]), 7), None, None)
        with torch.autocast("cpu", enabled=autocast):
            outputs = decode(memory, targets)
        loss = sum((x.float() * torch.arange(x.numel()).view(x.shape).cos()).sum() for x in outputs)
        return *outputs, *torch.autograd.grad(loss, [model.embedding.weight, *decoder.parameters()])

    fast = functools.partial(teacher_forced, decoder)
    for found, expected in zip(results(fast, autocast), results(decoder, False), strict=True):
        assert (found - expected).norm() <= tolerance * (expected.norm() + 0.1)


def test_the_encoders_lstm_reads_each_text_as_if_alone():
    torch.manual_seed(0)
    lstm, x, lengths = torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True), torch.randn(3, 6, 4), [6, 1, 4]
    alone = [lstm(item[None, :length])[0].detach() for item, length in zip(x, lengths, strict=True)]
    close(bidirectional(lstm, x, padding_mask(torch.tensor(lengths), 6)), padded(alone), atol=1e-6)


def test_the_decoder_for_one_text_agrees_with_the_plain_one_under_dropout():
    torch.manual_seed(0)
    model = Tacotron2(9, **SMALL | {"d_encoder": 64, "d_attention_rnn": 256, "d_decoder_rnn": 256}, use_stop_token=True)
    memory, targets = model.encode(torch.randint(1, 9, (1, 20)), None, None, None), torch.randn(1, 8, 4)
    torch.manual_seed(1)
    expected = model.decoder(memory, targets)  # with gradients on, every layer is PyTorch's own
    with torch.no_grad():
        decoder, smaller = specialized(model.decoder, memory, half_weights=False)
        assert smaller.values.shape[2] == 20
        torch.manual_seed(1)
        for found, wanted in zip(decoder(smaller, targets), expected, strict=True):
            close(found, wanted.detach(), atol=1e-5)


def test_the_lstm_loop_has_the_gradient_of_its_outputs():
    torch.manual_seed(0)
    operands = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((4, 2, 12), (12, 3))]
    assert torch.autograd.gradcheck(lstm_throughout, operands, fast_mode=True)


def test_the_attention_loops_gradient_allows_for_dropout():
    torch.manual_seed(0)
    shapes = (4, 2, 12), (12, 5), (4, 2, 3), (3, 3), (3, 3, 2), (3,), (2, 4, 3), (2, 4, 2), (2, 4)
    operands = Operands(*(torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes))
    operands = operands._replace(keep=(operands.keep > 0) * 2.0, mask=operands.mask.detach())
    assert torch.autograd.gradcheck(lambda *each: attend_throughout(Operands(*each)), tuple(operands), fast_mode=True)


def test_reaching_the_limit_is_reported():
    model = load("tacotron2_stop")
    with pytest.warns(ParrotletWarning, match="1 of 1 texts reached max_decoder_steps"):
        assert model.infer(**case("tacotron2_stop", "infer_cap")["in"])["reached_limit"].tolist() == [True]
    natural = case("tacotron2_stop", "infer0")
    just_enough = natural["in"] | {"max_decoder_steps": natural["out"]["mel_output"].shape[1]}
    assert model.infer(**just_enough)["reached_limit"].tolist() == [False]


def test_the_safer_stop_rule_ends_what_parakeets_lets_run():
    model, group = load("tacotron2_nostop"), case("tacotron2_nostop", "infer2")
    assert model.infer(**group["in"])["reached_limit"].all()
    found = model.infer(**group["in"], wait_for_peak=False)
    assert not found["reached_limit"].any()
    close(found["mel_output"], corner(group["out"]["mel_output"], found["mel_output"]))


def test_the_prenet_drops_out_in_evaluation_too():
    torch.manual_seed(0)
    model, text = Tacotron2(9, **SMALL | {"d_prenet": 64}).eval(), torch.tensor([[4, 5, 6]])

    def mel(seed):
        torch.manual_seed(seed)
        return model.infer(text, 5)["mel_output"]

    assert torch.equal(mel(0), mel(0))
    assert not torch.equal(mel(0), mel(1))


def test_the_paths_for_one_text_of_a_large_model_agree_with_a_batch():
    torch.manual_seed(0)
    sizes = SMALL | {"d_encoder": 64, "d_attention_rnn": 256, "d_decoder_rnn": 256}
    model, text = Tacotron2(9, **sizes, p_prenet_dropout=0).eval(), torch.randint(1, 9, (1, 20))
    expected = model.infer(text.expand(9, -1), 20)["mel_output"][:1]
    close(model.infer(text, 20)["mel_output"], expected, atol=1e-6)
    error = (model.infer(text, 20, half_weights=True)["mel_output"] - expected).abs().max()
    assert 0 < error < 1e-3 * expected.abs().max()


@pytest.mark.parametrize("odd", [{"n_tones": 0}, {"postnet_kernel_size": 4}, {"postnet_conv_layers": 1}])
def test_arguments_that_broke_parakeet_work(odd):
    found = Tacotron2(9, **SMALL, **odd)(torch.tensor([[4, 5]]), torch.tensor([2]), torch.zeros(1, 3, 4))
    assert found["mel_outputs_postnet"].shape == (1, 3, 4)


@pytest.mark.parametrize("missing", ["tones", "global_condition"])
def test_a_missing_input_is_named(missing):
    inputs = case("tacotron2_tones_global", "infer0")["in"] | {missing: None}
    with pytest.raises(InputError, match=missing):
        load("tacotron2_tones_global").infer(**inputs)


@every_model
def test_sizes_missing_from_the_config_come_from_the_weights(name):
    config, checkpoint = files(name)
    bare = Tacotron2.from_pretrained({"data": yaml.safe_load(config.read_text())["data"]}, checkpoint.with_suffix(""))
    sizes = {key: value for key, value in load(name).config.items() if not key.startswith("p_")}
    assert sizes.items() <= bare.config.items()


def test_the_aishell3_recipes_wrong_vocabulary_size_is_overruled():
    config, checkpoint = files("tacotron2_tones_global")
    settings = yaml.safe_load(config.read_text())
    settings["model"]["vocab_size"] += 2
    assert Tacotron2.from_pretrained(settings, checkpoint).config == load("tacotron2_tones_global").config


@pytest.mark.parametrize("stop", [0, 1])
@pytest.mark.parametrize("guided", [0, 1])
def test_the_loss_matches_paddle_and_ignores_padding(stop, guided):
    def loss(group):
        return Tacotron2Loss(bool(stop), bool(guided), group["in"].pop("sigma"))(**group["in"])

    def terms(outputs):
        return {key.split(".")[1]: x for key, x in outputs.items() if key.startswith(f"stop{stop}_guided{guided}.")}

    full, ragged = case("tacotron2_loss", "full"), case("tacotron2_loss", "ragged")
    found = loss(full)
    assert found.keys() == terms(full["out"]).keys()
    for key, value in terms(full["out"]).items():
        close(found[key], value)

    found, frames = loss(ragged), ragged["in"]["slens"]
    for key in found.keys() - {"loss"}:
        alone = torch.stack([terms(outputs)[key] for _, outputs in items(ragged)])
        close(found[key], alone.mean() if key == "guided_attn_loss" else (alone * frames).sum() / frames.sum())


@pytest.mark.parametrize("reduction_factor", [1, 2])
def test_without_slens_every_item_fills_the_batch(reduction_factor):
    torch.manual_seed(0)
    mels, logits = torch.randn(3, 2, 6, 4), torch.randn(2, 6 // reduction_factor)
    expected = Tacotron2Loss()(*mels, slens=torch.tensor([6, 6]), stop_logits=logits)
    torch.testing.assert_close(Tacotron2Loss()(*mels, stop_logits=logits), expected)
