import shutil

import pytest
import torch

from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.models.optimized.kv_cache import preallocate
from parrotlet.models.transformer_tts import START_VALUE, TransformerTTS, TransformerTTSLoss
from parrotlet.text import English, EnglishCharacter
from tests.reference import case, cases, close, corner, files, items, names, padded

every_model = pytest.mark.parametrize("name", names("transformer_tts"))


def load(name):
    return TransformerTTS.from_pretrained(None, *files(name))


def check_item(found, index, expected):
    for key, array in expected.items():
        one = slice(index, index + 1)
        close(corner(torch.stack(found[key])[:, one] if key.endswith("weights") else found[key][one], array), array)


@every_model
def test_cached_inference_matches_paddle_alone_and_in_a_batch(name):
    model, groups = load(name), [case(name, f"infer{i}") for i in range(3)]
    for group in groups:
        assert model.r == group["in"].pop("r")
        found = model.infer(**group["in"], verbose=False)
        for key, array in group["out"].items():
            close(found[key], array)

    inputs = {key: padded([g["in"][key] for g in groups]) for key in groups[0]["in"] if key != "max_length"}
    found = model.infer(**inputs, max_length=groups[0]["in"]["max_length"], verbose=False)
    assert found["output_lens"].tolist() == [group["out"]["mel_output"].shape[1] for group in groups]
    assert not found["reached_limit"].any()
    for index, group in enumerate(groups):
        check_item(found, index, group["out"])


@every_model
@pytest.mark.parametrize("less", [0, 1])
def test_max_length_is_never_passed(name, less):
    group = case(name, "infer_cap")
    frames = group["in"]["max_length"] - less
    with pytest.warns(ParrotletWarning, match="max_length"):
        found = load(name).infer(group["in"]["input"], frames, False, group["in"].get("tones"))
    close(found["mel_output"], group["quirk"]["mel_output"][:, :frames])
    assert found["reached_limit"].all()


@every_model
def test_teacher_forcing_matches_paddle_for_each_reduction_factor(name):
    model = load(name)
    for group in cases(name, "forward").values():
        model.set_constants(group["in"]["r"], 0)
        found = model(group["in"]["text"], group["in"]["mel"], group["in"].get("tones"))
        assert found.keys() == group["out"].keys()
        assert found["mel_output"].shape == group["out"]["mel_output"].shape
        for index, expected in items(group):
            check_item(found, index, expected)
            batched = {
                key: corner(x[:, index : index + 1] if key.endswith("weights") else x[index : index + 1], expected[key])
                for key, x in group["out"].items()
            }
            check_item(found, index, batched)


@every_model
def test_the_loss_matches_paddle(name):
    group = case(name, "loss")
    found = TransformerTTSLoss(group["in"].pop("stop_loss_scale"))(**group["in"])
    assert found.keys() == group["out"].keys()
    for key, value in group["out"].items():
        close(found[key], value)


@pytest.mark.parametrize("preallocated", [False, True])
def test_cached_steps_agree_with_teacher_forcing_under_the_prenets_dropout(preallocated, monkeypatch):
    torch.manual_seed(0)
    model = TransformerTTS(9, 8, 8, 3, 2, 8, 1, 2, 16, 4, 2, 3, 2, 0, 0.5, attention_reach=2).eval()
    text, noise = torch.tensor([[4, 5, 6, 7], [8, 3, 0, 0]]), torch.rand(2, 2, 9, 16)
    inputs, places, steps = [], [], []
    with torch.no_grad():
        memory, state = model.start(*model.encode(text)[::2])
        if preallocated:
            memory, state = preallocate(memory, state, 12)
        for own in noise.split(1, dim=2):
            inputs.append(state.frame)
            places.append(state.place)
            step, state = model.step(memory, state, own)
            steps.append(step.frames)
    monkeypatch.setattr(torch, "rand", lambda *shape, **where: noise)
    close(model(text, torch.cat(inputs, 1), places=torch.cat(places, 1))["mel_output"], torch.cat(steps, 1))


def test_a_frame_of_zeros_is_not_taken_for_padding():
    model, inputs = load("transformer_tts"), case("transformer_tts", "forward")["in"]
    zero, nearly = inputs["mel"].clone(), inputs["mel"].clone()
    zero[:, 1], nearly[:, 1] = 0, 1e-7
    close(model(inputs["text"], zero)["mel_output"], model(inputs["text"], nearly)["mel_output"].detach())


def test_a_text_may_have_over_a_thousand_tokens():
    model = load("transformer_tts")
    found = model(torch.full((1, 1100), 5), torch.full((1, 1, model.d_mel), START_VALUE))
    assert found["mel_output"].isfinite().all()


def test_heads_are_dropped_only_in_training_and_the_rest_make_up_for_them():
    attention = load("transformer_tts").encoder[0].self_mha.requires_grad_(False)
    torch.manual_seed(0)
    x = torch.randn(1, 3, attention.affine_q.in_features).expand(4000, -1, -1)
    whole, _ = attention(x, attention.project_kv(x), None, 1)
    dropped, _ = attention.train()(x, attention.project_kv(x), None, 1)
    assert len(whole.round(decimals=2).unique(dim=0)) == 1
    assert len(dropped.round(decimals=2).unique(dim=0)) == attention.heads.count
    close(dropped.mean(0), whole[0], atol=0.1)


@pytest.mark.parametrize("verbose", [True, False])
def test_verbose_governs_the_progress_bar(verbose, capsys):
    load("transformer_tts").infer(case("transformer_tts", "infer0")["in"]["input"], verbose=verbose)
    assert ("Decoding" in capsys.readouterr().err) == verbose


def test_a_renamed_checkpoint_needs_its_reduction_factor(tmp_path):
    config, checkpoint = files("transformer_tts")
    best = shutil.copy(checkpoint, tmp_path / "best.pdparams")
    with pytest.raises(InputError, match="reduction factor"):
        TransformerTTS.from_pretrained(None, config, best)
    assert TransformerTTS.from_pretrained(None, config, tmp_path / "best", reduction_factor=1).r == 1
    with pytest.raises(InputError, match="reduction factor must be from 1"):
        TransformerTTS.from_pretrained(None, config, best, reduction_factor=99)


def test_the_front_end_must_fit_the_weights():
    frontend = English()
    assert TransformerTTS.from_pretrained(frontend, *files("transformer_tts")).frontend is frontend
    with pytest.raises(InputError, match=r"encoder_prenet\.weight has the shape \(81,"):
        TransformerTTS.from_pretrained(EnglishCharacter(), *files("transformer_tts"))
