"""Tiny models, on a few sentences that two bundled voices read."""

import types

import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.corpus.segmentation import clip_of
from parrotlet.corpus.source import Corpus, Source
from parrotlet.errors import InputError
from parrotlet.synthesis.engine import open_engine
from parrotlet.training import memory
from parrotlet.training.attention.transformer_tts import TransformerStage
from parrotlet.training.budget import Budget
from parrotlet.training.dataset import Dataset, Label
from parrotlet.training.distributed import launch_fabric
from parrotlet.training.log import Log
from parrotlet.training.recipe import Credits, Request, recipe_named
from parrotlet.training.trainer import StageTrainer
from tests.reference import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")

TEXTS = ["Good morning.", "Shut the gate.", "We like fish.", "Not so fast.", "Pass the jam.", "It may rain."]
SPEAKERS = ["finch", "wren"]
TINY = {
    "tacotron2": "[model]\nd_encoder = 32\nencoder_conv_layers = 1\nd_prenet = 16\nd_attention_rnn = 48\n"
    "d_decoder_rnn = 48\nd_attention = 16\nd_postnet = 16\nreduction_factor = 6\np_prenet_dropout = 0.0\n",
    "transformer_tts": "reduction_factor = [[0, 8], [0.2, 6]]\n[model]\nd_encoder = 32\nd_decoder = 48\nd_ffn = 48\n"
    "n_heads = 2\nencoder_layers = 1\ndecoder_layers = 1\nd_postnet = 8\nmax_reduction_factor = 8\n"
    "prenet_dropout = 0.0\n",
}
QUICK = "learning_rate = 0.02\nwarm_up_steps = 5\naveraging = 0.0\n"
STEPS = 150
WAVEFLOW = str(ROOT / "waveflow_two_flows")


def recipe_for(folder, model, config="", *, preset=None, base=None, vocoder=None, language="en", speakers=()):
    (path := folder / "config.toml").write_text(config)
    request = Request(model, preset, path, base, vocoder, Budget(1), False, 0, language, list(speakers), "wren")
    return recipe_named(model)(request)


def clips_of(folder, said):
    for number, (name, text) in enumerate(said):
        parrotlet.load(name, threads=1).say(text, seed=0).save(folder / f"{number}.wav")
    lines = [f"{number}|{name}|{text}\n" for number, (name, text) in enumerate(said)]
    (folder / "metadata.csv").write_text("".join(lines), "utf-8")
    validation = Corpus(Source(folder, columns="name|speaker|text")).validation(1)
    return list(validation.usable(lambda aligned, segments: clip_of(aligned, segments[0])))


def stage_of(recipe, clips, folder):
    labels = [Label(clip.entry.text, clip.entry.speaker, len(clip.samples) / 24_000) for clip in clips]
    dataset = Dataset.write(folder / "features", {}, zip(labels, map(recipe.example, clips), strict=True))
    torch.manual_seed(0)
    return recipe.stages(dataset)[0]


def validated(stage, step, progress):
    log = Log(None, (lines := []).append, step)
    log.picture = lambda name, figure: None
    with torch.no_grad():
        return stage.eval().validate(log, progress), " ".join(lines)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return clips_of(tmp_path_factory.mktemp("corpus"), list(zip(SPEAKERS * 3, TEXTS, strict=True)))


@pytest.fixture(scope="module", params=TINY)
def trained(request, clips, tmp_path_factory):
    folder, model = tmp_path_factory.mktemp(request.param), request.param
    recipe = recipe_for(folder, model, QUICK + TINY[model], speakers=SPEAKERS)
    stage = stage_of(recipe, clips, folder)
    assert len({frozenset(stage.batch(step)) for step in range(5)}) == 1
    stage_trainer = StageTrainer(stage, launch_fabric("cpu", "32"), 0)
    losses = [stage_trainer.train_step(step, step / STEPS) for step in range(STEPS)]
    recipe.write(folder / "tiny.voice", stage.eval().dataset, Credits("tiny", None, "Trained in a test."))
    voice = parrotlet.load(folder / "tiny.voice", threads=1)
    return types.SimpleNamespace(model=model, stage=stage, losses=losses, voice=voice, path=str(voice.file.path))


def test_it_overfits_one_batch(trained):
    first, last = trained.losses[0], trained.losses[-1]
    assert last["loss"] < first["loss"] / 4
    stage = trained.stage
    batch = stage.collated(stage.dataset.training, 1)
    with torch.no_grad():
        assert batch.target.share_within(stage.teacher_forced(batch)[1], 1).max() > 0.9
    said = stage.free_running(batch, 200)
    assert not said.reached_limit.any()
    assert (said.frame_lens - batch.frame_lens).abs().max() <= 12


def test_the_voice_says_what_the_model_does_at_the_times_that_it_learned(trained, clips):
    stage, engine, errors = trained.stage, open_engine(trained.voice.file, 1), []
    for item in stage.dataset.training:
        clip, batch = clips[item], stage.collated([item], 1)
        tokens = engine.tokens(clip.words)
        found = engine.predict(
            tokens, np.ones(len(tokens)), SPEAKERS.index(clip.entry.speaker), np.random.default_rng(0)
        )
        expected = stage.statistics.inverse(stage.free_running(batch, 200).frames[0])
        np.testing.assert_allclose(found.mel, expected[: len(found.mel)], atol=0.02)

        speech = trained.voice.say(clip.entry.text, speaker=clip.entry.speaker, seed=0)
        starts = [clip.heard_seconds[first] for first, _ in clip.tokens.words]
        errors += [abs(word.start - start) for word, start in zip(speech.words, starts, strict=True)]
    # A step lasts 75 ms, and with some seeds so small a model is two late for one word.
    assert np.median(errors) < 0.04
    assert max(errors) < 0.2


def test_a_trained_voice_is_continued_with_its_weights_and_speakers(trained, clips, tmp_path):
    recipe = recipe_for(tmp_path, trained.model, base=trained.path, speakers=["a", *SPEAKERS])
    stage = stage_of(recipe, clips, tmp_path).eval()
    assert torch.equal(stage.speakers[1:], trained.stage.speakers)
    stage.settings = trained.stage.settings
    items = stage.dataset.training
    assert stage(items, 1)["loss"].item() == pytest.approx(trained.stage(items, 1)["loss"].item(), abs=0.01)
    with pytest.raises(InputError, match=r"model\.d_encoder is 64, but the model to continue has 32"):
        recipe_for(tmp_path, trained.model, "model.d_encoder = 64", base=trained.path)
    with pytest.raises(InputError, match="logarithm fast against ln"):
        recipe_for(tmp_path, trained.model, base=trained.path, vocoder=WAVEFLOW)


@pytest.mark.parametrize("name", ["tacotron2_reduction", "tacotron2_nostop", "transformer_tts"])
def test_a_paddle_checkpoint_gains_speakers_and_goes_on_learning(name, clips, tmp_path):
    model, stages = name.removesuffix("_reduction").removesuffix("_nostop"), []
    short = [clip._replace(samples=clip.samples[:1200], heard_seconds=clip.heard_seconds / 20) for clip in clips]
    for speakers in ((), SPEAKERS):
        recipe = recipe_for(tmp_path, model, QUICK, base=str(ROOT / name), vocoder=WAVEFLOW, speakers=speakers)
        stages.append(stage_of(recipe, short, tmp_path).eval())
    before, widened = (stage([0, 1], 0)["loss"].item() for stage in stages)
    assert widened == pytest.approx(before, rel=1e-5)
    stage_trainer = StageTrainer(stages[1], launch_fabric("cpu", "32"), 0)
    losses = [stage_trainer.train_step(step, 0)["loss"] for step in range(10)]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(("vocoder", "channels"), [(None, 81), ("myna", 81), (str(ROOT / "hifigan"), 7)])
def test_mandarin_has_tones_and_the_vocoder_decides_the_features(vocoder, channels, mandarin, tmp_path):
    recipe = recipe_for(
        tmp_path, "tacotron2", 'tones = "mandarin"\n' + TINY["tacotron2"], vocoder=vocoder, language="zh"
    )
    stage = stage_of(recipe, mandarin, tmp_path)
    assert stage.dataset[0]["frames"].shape[1] == stage.model.d_mels == channels
    stage([0], 0)["loss"].backward()
    assert stage.model.embedding_tones.weight.grad.any(1).tolist() == [False] * 3 + [True] * 5


@pytest.fixture(scope="module")
def mandarin(tmp_path_factory):
    return clips_of(tmp_path_factory.mktemp("mandarin"), [("myna", "他来买菜了。")])


def test_attention_that_is_not_forming_is_reported_once_it_should_have(clips, tmp_path):
    stage = stage_of(recipe_for(tmp_path, "tacotron2", 'guide = "none"\n' + TINY["tacotron2"]), clips, tmp_path)
    assert "not forming" not in validated(stage, 100, 0.1)[1]
    assert (
        'not forming, and without it the voice will babble. Set guide = "durations"' in validated(stage, 10**4, 0.1)[1]
    )


def test_the_schedules_set_the_model_and_only_the_last_step_size_is_scored(clips, tmp_path):
    config = "drop_n_heads = [[0.5, 1], [0, 0]]\n" + TINY["transformer_tts"]
    stage = stage_of(recipe_for(tmp_path, "transformer_tts", config), clips, tmp_path)
    assert isinstance(stage, TransformerStage)
    for progress, constants in ((0.1, (8, 0)), (0.2, (6, 0)), (0.9, (6, 1))):
        assert (validated(stage, 1, progress)[0] is None) == (progress < 0.2)
        assert (stage.model.r, stage.model.drop_n_heads) == constants


@pytest.mark.parametrize("model", TINY)
def test_the_paper_presets_have_the_released_sizes(model, tmp_path):
    weights = sum(x.numel() for x in recipe_for(tmp_path, model, preset="paper")._outline.parameters())
    assert weights == pytest.approx({"tacotron2": 28.2e6, "transformer_tts": 16.4e6}[model], rel=0.01)


def test_a_batch_that_cannot_fit_is_refused_with_a_number_of_pieces_that_can(clips, tmp_path, monkeypatch):
    recipe = recipe_for(tmp_path, "tacotron2", TINY["tacotron2"])
    stage = stage_of(recipe, clips, tmp_path)
    monkeypatch.setattr(memory, "_room", lambda: 1e9)
    with pytest.raises(InputError, match=r"batch needs about .* set pieces = \d+") as refusal:
        memory.check_batch(stage, [0] * 10_000, 0)
    stage.pieces = int(str(refusal.value).split("pieces = ")[1].split()[0])
    memory.check_batch(stage, [0] * 10_000, 0)


@pytest.mark.parametrize(
    ("model", "config", "options", "cause"),
    [
        ("tacotron2", "lerning_rate = 1", {}, "did you mean learning_rate"),
        ("tacotron2", "[model]\nn_heads = 2", {}, r"model\.n_heads is not a setting"),
        ("tacotron2", "", {"preset": "huge"}, "choose from medium, paper, small"),
        ("tacotron2", "model.d_encoder = 33", {}, "d_encoder must be even"),
        ("tacotron2", "model.d_prenet = 'wide'", {}, "d_prenet cannot be 'wide'"),
        ("tacotron2", "model = 3", {}, "model"),
        ("tacotron2", "model.d_decoder_rnn = 60000", {}, r"GB of memory.*lower the sizes under \[model\]"),
        ("tacotron2", "guide = 'forced'", {}, "guide"),
        ("tacotron2", "tones = 'mandarin'", {}, "the corpus is in en, which has none"),
        ("tacotron2", "speakers = 'several'", {}, "the corpus has only one"),
        ("tacotron2", "", {"base": "wren"}, "holds a FastVoice, not a Tacotron2"),
        ("tacotron2", "", {"base": "tacotron2_stop"}, "add --vocoder"),
        ("tacotron2", "", {"base": "tacotron2_stop", "vocoder": "hifigan"}, "audio settings .* differ"),
        ("tacotron2", "", {"base": "tacotron2_stop", "vocoder": "waveflow", "language": "zh"}, "speaks en, but"),
        ("tacotron2", "", {"vocoder": "tacotron2_stop"}, "where a vocoder belongs"),
        ("transformer_tts", "reduction_factor = [[0, 9]]", {}, "max_reduction_factor, which is"),
        ("transformer_tts", "reduction_factor = [[80000, 2]]", {}, "<= 1.0.*reduction_factor"),
        ("transformer_tts", "guide = 'diagonal'", {}, "set model.attention_reach = 0"),
        ("transformer_tts", "drop_n_heads = [[0, 4]]", {}, "below the model's n_heads"),
        ("transformer_tts", "model.n_heads = 7", {}, "cannot be shared among 7"),
    ],
)
def test_bad_settings_are_refused_before_the_corpus_is_heard(model, config, options, cause, tmp_path):
    options = {name: str(ROOT / value) if (ROOT / value).exists() else value for name, value in options.items()}
    with pytest.raises(InputError, match=cause):
        recipe_for(tmp_path, model, config, **options)
