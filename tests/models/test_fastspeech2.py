import pytest
import torch
import yaml

from parrotlet.errors import InputError
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.features import ZScore
from tests.reference import ROOT, case, cases, close, corner, files, names, padded

every_model = pytest.mark.parametrize("name", names("fastspeech2"))


def load(name):
    return FastSpeech2.from_pretrained(*files(name))


@every_model
def test_inference_matches_paddle(name):
    model, statistics = load(name), ZScore.from_file(ROOT / name / "speech_stats.npy")
    for label, group in cases(name).items():
        if label == "no_speaker":
            with pytest.raises(InputError, match="spk_id or spk_emb"):
                model.inference(**group["in"])
            continue
        found = dict(zip(("mel", "durations", "pitch", "energy"), model.inference(**group["in"]), strict=True))
        found["logmel"] = statistics.inverse(found["mel"])
        for key, array in group["out"].items():
            close(found[key], array)


@every_model
def test_a_padded_batch_equals_its_items_in_inference_and_in_teacher_forcing(name):
    model, groups = load(name), [case(name, f"infer{i}") for i in range(3)]
    text = padded([group["in"]["text"][None] for group in groups])
    speakers = torch.cat([group["in"]["spk_id"] for group in groups]) if "spk_id" in groups[0]["in"] else None
    found = model.infer(text, spk_id=speakers)
    true = [found[key] for key in ("mel", "output_lens", "durations", "pitch", "energy")]
    _, forced, _, pitch, *_ = model(text, (text > 0).sum(1), *true, spk_id=speakers)
    close(pitch, found["pitch"])
    for index, group in enumerate(groups):
        expected = group["out"]["mel"]
        assert found["output_lens"][index] == len(expected)
        close(corner(found["mel"][index], expected), expected)
        close(corner(forced[index], expected), expected)


def test_given_durations_are_always_used_and_scaled():
    model, text = load("fastspeech2"), case("fastspeech2", "infer0")["in"]["text"]
    assert len(model.inference(text, durations=torch.full(text.shape, 2), alpha=1.5)[0]) == 3 * len(text)
    assert len(model.inference(text, durations=torch.zeros_like(text))[0]) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"encoder_type": "conformer"},
        {"decoder_type": "cnndecoder"},
        {"encoder_concat_after": True},
        {"tone_embed_dim": 8},
        {"use_batch_norm": False},
        {"misspelt": 1},
    ],
)
def test_other_variants_are_refused(change):
    config, checkpoint = files("fastspeech2")
    settings = yaml.safe_load(config.read_text())
    settings["model"] |= change
    with pytest.raises(InputError, match=next(iter(change))):
        FastSpeech2.from_pretrained(settings, checkpoint)
