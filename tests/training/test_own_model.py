import sys
from pathlib import Path

import numpy as np
import pytest

import parrotlet
from parrotlet.cli import main
from parrotlet.convert.importing import import_voice
from parrotlet.corpus.prompts import prompts
from parrotlet.errors import InputError
from parrotlet.gpu.backend import TorchBackend
from parrotlet.training import Request
from parrotlet.training.budget import Budget
from parrotlet.training.recipe import RECIPES, recipe_named
from parrotlet.training.trainer import StageTrainer
from parrotlet.voices.file import VoiceFile
from tests.gpu.pretend import cpu_device

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.fixture(autouse=True)
def in_the_examples_folder(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(EXAMPLES)


def test_the_example_learns_and_ends_in_a_voice_that_speaks_without_its_code(wren, tmp_path, monkeypatch):
    (corpus := tmp_path / "corpus").mkdir()
    for index, text in enumerate(prompts("en")[:9]):
        wren.say(text, seed=0).save(corpus / f"{index}.wav")
        (corpus / f"{index}.txt").write_text(text)
    scores, validate = [], StageTrainer.validate
    monkeypatch.setattr(StageTrainer, "validate", lambda *given: scores.append(validate(*given)) or scores[-1])
    path, options = tmp_path / "mine.voice", ["--model=own_model:MyRecipe", "--steps=40", "--precision=32"]
    assert main(["train", str(corpus), "-o", str(path), *options]) == 0
    assert scores[-1] < 0.9 * scores[0]

    monkeypatch.setitem(sys.modules, "own_model", None)
    speech, usual = (voice.say("Hello there, world.", seed=0) for voice in (parrotlet.load(path, threads=1), wren))
    assert [word.written for word in speech.words] == ["Hello", "there", "world"]
    assert len(speech.samples) == pytest.approx(len(usual.samples), rel=0.2)
    assert 0.01 < np.std(speech.samples) < 0.2

    cause = "holds a MyVocoder, which is not one of parrotlet's models: it can speak on a CPU"
    with pytest.raises(InputError, match=cause):
        import_voice("wren", path, tmp_path / "other.voice")
    with pytest.raises(InputError, match=cause):
        TorchBackend(cpu_device()).open_engine(VoiceFile(path))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("tacotron", "choose from fast, tacotron2"),
        ("absent.module:Recipe", "No module named 'absent'"),
        ("own_model:Absent", "no attribute 'Absent'"),
        ("own_model:MyVocoder", "not a subclass"),
        ("own_model:HOP", "not a subclass"),
        ("own_model:Recipe", "lacks these methods of a recipe: example, stages, write"),
        ("./own_model.py:MyRecipe", "cannot import"),
    ],
)
def test_a_wrong_model_is_refused_with_the_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        recipe_named(model)


@pytest.mark.parametrize("model", RECIPES)
def test_the_encoding_reaches_the_config(model, tmp_path):
    (config := tmp_path / "mine.toml").write_bytes("# 我的设置\n".encode("gbk"))
    request = Request(
        model, None, config, "wren" if model == "waveflow" else None, None, Budget(1), False, 0, "en", [], "wren"
    )
    with pytest.raises(InputError, match="encoding"):
        recipe_named(model)(request)
    plain = recipe_named(model)(request._replace(config=None))
    assert recipe_named(model)(request._replace(encoding="gbk")).identity == plain.identity
