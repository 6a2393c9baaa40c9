"""A checkpoint names weights, and numbers each optimiser's. Those of real runs are too large to keep, so this holds
every recipe to the names, shapes, order and settings that format 1 was first written with."""

import hashlib
import json
from pathlib import Path

import pytest

from parrotlet.corpus.segmentation import clip_of
from parrotlet.corpus.source import Corpus, Source
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.storage import metadata_of
from parrotlet.training.budget import Budget
from parrotlet.training.dataset import Dataset, Label
from parrotlet.training.recipe import Request, recipe_named
from parrotlet.training.settings import flattened
from parrotlet.training.trainer import tensors_of
from recipes.distil.plan import read_plan
from recipes.distil.stages import stages_of

FROZEN = Path(__file__).parents[1] / "data/checkpoints/recipes.json"
RUNS = [("fast", "small", voice) for voice in ("wren", "finch", "myna")] + [
    (model, preset, "wren") for model in ("tacotron2", "transformer_tts", "waveflow") for preset in ("small", "paper")
]


def clips_in(folder, voice):
    voice.say("Shut the gate.", seed=0).save(folder / "gate.wav")
    (folder / "gate.txt").write_text("Shut the gate.")
    return list(Corpus(Source(folder)).validation(1).usable(lambda aligned, segments: clip_of(aligned, segments[0])))


def described(model, preset, voice, clips, folder):
    language, speakers = "zh" if voice == "myna" else "en", [] if model == "fast" else ["ann", "bob"]
    request = Request(model, preset, None, None, None, Budget(1), True, 0, language, speakers, voice)
    recipe = recipe_named(model)(request)
    dataset = Dataset.write(folder, {}, [(Label("", "ann", 1), recipe.example(clip)) for clip in clips])
    return {"identity": recipe.identity, "layouts": layouts_of(recipe.stages(dataset) if voice == "wren" else ())}


def layouts_of(stages):
    layouts = {}
    for stage in stages:
        names = {id(tensor): f"{name}{list(tensor.shape)}" for name, tensor in tensors_of(stage).items()}
        orders = [
            [type(each).__name__, *(names[id(weight)] for group in each.param_groups for weight in group["params"])]
            for each in stage.optimizers()
        ]
        layouts[stage.name] = hashlib.sha256(repr([sorted(names.values()), orders]).encode()).hexdigest()[:12]
    return layouts


@pytest.fixture(scope="module")
def clips(wren, tmp_path_factory):
    return clips_in(tmp_path_factory.mktemp("corpus"), wren)


@pytest.mark.parametrize("run", RUNS, ids=" ".join)
def test_a_checkpoint_of_format_1_still_fits(run, clips, tmp_path):
    frozen, found = json.loads(FROZEN.read_bytes())[" ".join(run)], described(*run, clips, tmp_path)
    assert found["layouts"] == frozen["layouts"]
    assert found["identity"].items() >= frozen["identity"].items()


def test_a_checkpoint_of_the_first_distillation_still_fits():
    frozen, plan = json.loads(FROZEN.with_name("distil.json").read_bytes()), read_plan("tiny", None, None)
    stages = stages_of(FastVoice(116, 32, 64, 32, 32, 64), Discriminators(), None, plan, 0, from_scratch=True)
    assert layouts_of(stages) == frozen["layouts"]
    assert flattened(plan).items() >= frozen["identity"].items()


def test_the_discriminators_keep_their_stored_name():
    assert metadata_of(Discriminators().to_bytes())["architecture"] == "Critic"
