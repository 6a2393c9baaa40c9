import types

import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.convert.two_stage.components import vocoder_of
from parrotlet.corpus.prompts import prompts
from parrotlet.errors import InputError
from parrotlet.evaluation.copy_synthesis import CopySynthesizer
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.training.budget import Budget
from parrotlet.training.dataset import Dataset, Label
from parrotlet.training.distributed import launch_fabric
from parrotlet.training.log import Log
from parrotlet.training.recipe import Credits, Request
from parrotlet.training.trainer import StageTrainer
from parrotlet.training.waveflow.recipe import WaveFlowRecipe
from parrotlet.training.waveflow.stages import upsample_factors
from tests.reference import ROOT, files

TINY = "batch_seconds = 0.15\nmodel = {n_flows = 2, n_layers = 2, channels = 8}\n"
CREDITS = Credits("mine", "CC0-1.0", "Trained in a test.")


@pytest.fixture
def recipe_for(tmp_path):
    def recipe_for(config=None, preset="small", base=None, vocoder=None):
        path = tmp_path / "config.toml"
        path.write_text(config or "")
        return WaveFlowRecipe(Request("waveflow", preset, path, base, vocoder, Budget(1), False, 0, "en", [], "wren"))

    return recipe_for


@pytest.fixture(scope="module")
def clips(wren):
    return {text: wren.say(text, seed=0).samples for text in [*prompts("en")[:4], "Oh."]}


@pytest.fixture
def stage_of(clips, tmp_path):
    def stage_of(recipe):
        examples = [
            (Label(text, None, len(samples) / 24_000), recipe.example(types.SimpleNamespace(samples=samples)))
            for text, samples in clips.items()
        ]
        torch.manual_seed(0)
        [stage] = recipe.stages(Dataset.write(tmp_path / "features", {}, examples))
        return stage

    return stage_of


def trainer_of(stage):
    return StageTrainer(stage, launch_fabric("cpu", "32"), 0)


def test_it_overfits_one_batch(recipe_for, stage_of):
    stage = stage_of(recipe_for("learning_rate = 0.02\n" + TINY))
    stage.batch = lambda step: [0, 1, 2]
    stage_trainer = trainer_of(stage)
    losses = [stage_trainer.train_step(step, step / 150)["loss"] for step in range(150)]
    # White noise of the right level, at about -22 dB, would score -1.1.
    assert losses[0] > 0.9
    assert losses[-1] < -3
    assert losses[-1] < stage_trainer.validate(Log(None, print), 1, np.inf) - 0.3


def test_how_a_batch_is_shared_out_changes_nothing(recipe_for, stage_of):
    stage = stage_of(recipe_for(TINY))
    stage_trainer = trainer_of(stage)
    for step in range(20):
        stage_trainer.train_step(step, 0)
    items = stage.batch(20)
    whole, *each = (stage(piece, 0)["loss"].item() for piece in [items, *([item] for item in items)])
    assert len(set(each)) == len(items) > 1
    assert whole == pytest.approx(np.mean(each), abs=1e-5)


def test_the_adversarial_stage_moves_both_networks_and_resumes_exactly(recipe_for, stage_of):
    config = TINY + "adversarial = {share = 1.0, batch_seconds = 0.1, crop_seconds = 0.1}\n"
    unbroken, resumed = (trainer_of(stage_of(recipe_for(config))) for _ in range(2))
    first = stage_of(recipe_for(config))
    assert unbroken.train_step(0, 0).keys() >= {"loss", "fooled", "judged"}
    for name in ("model", "critic"):
        before, after = (stage.get_submodule(name).parameters() for stage in (first, unbroken.stage))
        assert not all(map(torch.equal, before, after))
    resumed.stage.load_state_dict(unbroken.stage.state_dict())
    resumed.restore(unbroken.state())
    assert resumed.train_step(1, 0.5) == unbroken.train_step(1, 0.5)
    torch.testing.assert_close(resumed.stage.state_dict(), unbroken.stage.state_dict(), atol=0, rtol=0)
    torch.testing.assert_close(resumed.state(), unbroken.state(), atol=0, rtol=0)


@pytest.mark.parametrize("hop", [24, 200, 256, 275, 300, 307])
def test_any_hop_can_be_upsampled(hop):
    model = ConditionalWaveFlow(upsample_factors(hop), 2, 1, 8, 2, 3, 3)
    assert model.hop_samples == hop


def test_a_new_upsampler_interpolates_the_mel(recipe_for, stage_of):
    ramp = stage_of(recipe_for(TINY)).model.encoder(torch.arange(5.0).expand(1, 80, 5))[0, 40, 300:-300]
    slopes = ramp.diff()
    assert slopes.min() > 0
    torch.testing.assert_close(slopes, slopes.mean().expand_as(slopes), rtol=0.01, atol=0)


@pytest.mark.parametrize(("preset", "engine", "rate"), [("small", "imported", 24_000), ("paper", "relay", 22_050)])
def test_the_voice_speaks_vocodes_and_can_be_continued(recipe_for, stage_of, clips, tmp_path, preset, engine, rate):
    recipe, path = recipe_for(TINY, preset), tmp_path / "mine.voice"
    stage = stage_of(recipe)
    trainer_of(stage).train_step(0, 0)
    recipe.write(path, None, CREDITS)

    voice = parrotlet.load(path, threads=1)
    assert (voice.file.manifest.engine, voice.rate) == (engine, rate)
    assert voice.file.manifest.licence.startswith("CC0-1.0")
    speech = voice.say("Hello there.", seed=0)
    assert [word.written for word in speech.words] == ["Hello", "there"]
    assert 0.5 < speech.words[-1].end <= len(speech.samples) / rate
    assert 0.01 < speech.samples.std() < 0.2
    assert sum(map(len, CopySynthesizer(voice.file)([next(iter(clips.values()))[:12_000]], 24_000))) == rate // 2

    continued = stage_of(recipe_for(base=str(path))).model
    assert continued.config == vocoder_of(voice.file).model.config
    torch.testing.assert_close(continued.state_dict(), stage.model.state_dict(), atol=1e-3, rtol=1e-3)


def test_it_continues_a_paddle_checkpoint_with_its_sizes_and_audio(recipe_for, stage_of):
    recipe = recipe_for("batch_seconds = 0.1", base=str(ROOT / "waveflow_two_flows"))
    stage, loaded = stage_of(recipe), ConditionalWaveFlow.from_pretrained(*files("waveflow_two_flows"))
    torch.testing.assert_close(stage.model.state_dict(), loaded.state_dict())
    assert recipe.identity["audio.n_mels"] == loaded.config["n_mels"] != 80
    stage_trainer, before = trainer_of(stage), stage([0], 0)["loss"].item()
    for step in range(3):
        stage_trainer.train_step(step, 0)
    assert stage([0], 0)["loss"].item() < before


def test_the_paper_preset_is_the_papers_small_model(recipe_for):
    identity = recipe_for(preset="paper").identity
    sizes = {key.removeprefix("model."): value for key, value in identity.items() if key.startswith("model.")}
    model = ConditionalWaveFlow.outline({**sizes, "upsample_factors": [16, 16], "n_mels": 80}, "the preset")
    assert sum(weight.numel() for weight in model.parameters()) == pytest.approx(5.91e6, rel=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "large"}, "choose from medium, paper, small"),
        ({"vocoder": "wren"}, "give it as --from"),
        ({"config": "chanels = 8"}, "chanels is not a setting"),
        ({"config": "model.n_group = 12"}, "n_group must be one of"),
        ({"config": "model.n_flows = 1"}, "model.n_flows"),
        ({"config": "model.channels = 60000"}, "GB of memory"),
        ({"config": "audio.hop_length = 256"}, "hop_length 256 against 300"),
        ({"config": "audio.fmax = 20000", "preset": "paper"}, "half of sample_rate"),
        ({"config": "audio.sample_rate = 16000", "base": "wren"}, "audio.sample_rate to 16000, but wren has 24000"),
        ({"config": "model.channels = 32", "base": str(ROOT / "waveflow")}, "model.channels to 32, but .* has 5"),
        ({"base": str(ROOT / "hifigan")}, "holds a HiFiGANGenerator"),
    ],
)
def test_bad_settings_are_refused_before_any_work(recipe_for, options, message):
    with pytest.raises(InputError, match=message):
        recipe_for(**options)
