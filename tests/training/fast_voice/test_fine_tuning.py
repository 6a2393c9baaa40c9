import errno
import os
import shutil
import sys
import time
import types

import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.cli import main
from parrotlet.convert.fast_voice import model_of
from parrotlet.corpus.features import mel_of, pitch_of
from parrotlet.corpus.recording import at_rate, levelled
from parrotlet.corpus.source import Source
from parrotlet.errors import InputError, OutputError
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.acoustic import Sharpener
from parrotlet.models.fast_voice.any_speaker import any_speaker_discriminator
from parrotlet.models.fast_voice.vocoder import running_phase
from parrotlet.text.words import Phone
from parrotlet.training import trainer
from parrotlet.training.checkpoint import Checkpoint
from parrotlet.training.dataset import Dataset, Label
from parrotlet.training.fast_voice.features import Sentences, ids_of, locked_pulses
from parrotlet.training.fast_voice.losses import acoustic_losses, adversarial_losses, predicted
from parrotlet.training.fast_voice.recipe import FineTuning
from parrotlet.training.fast_voice.speaker_transform import finished
from parrotlet.training.fast_voice.stages import rehearsal_of
from parrotlet.training.log import NullDisplay
from parrotlet.training.run import Options, train
from parrotlet.training.run_directory import RunDirectory

STEPS = 10


class Killer(NullDisplay):
    def __init__(self, steps):
        self.steps = steps

    def progress(self, label, *_):
        self.steps -= label != "checking"
        if not self.steps:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def trained(strangers_corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("voice") / "me.voice"
    assert main(["train", str(strangers_corpus), "-o", str(path), "--steps", str(STEPS), "--device", "cpu"]) == 0
    return path


@pytest.fixture(scope="module")
def interrupted(strangers_corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("voice") / "me.voice"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer, "_CHECKPOINT_SHARE", np.inf)
        for steps in (2, 5):  # once in each stage
            with pytest.raises(KeyboardInterrupt):
                train(
                    Options(Source(strangers_corpus), path, steps=STEPS, device="cpu"), Killer(steps), time.monotonic()
                )
    return path


@pytest.fixture
def refused(strangers_corpus, tmp_path, capsys):
    """Runs the command over an existing voice, which must be left as it was."""

    def run(*options, corpus=strangers_corpus):
        (tmp_path / "me.voice").write_bytes(b"the old voice")
        arguments = ["train", corpus, "-o", tmp_path / "me.voice", "--steps", STEPS, "--device", "cpu", *options]
        assert main(list(map(str, arguments))) == 1
        assert (tmp_path / "me.voice").read_bytes() == b"the old voice"
        [line] = capsys.readouterr().err.splitlines()
        return line

    return run


def portrait(speech):
    samples = at_rate(speech.samples, speech.rate, 24_000)
    samples = levelled(samples[: len(samples) // 600 * 600])
    mel, pitch = mel_of(samples), pitch_of(samples)
    return mel[pitch.voiced, :68].mean(0), np.log(np.median(pitch.hz[pitch.voiced]))


def test_the_voice_speaks_more_like_its_speaker_than_its_base_does(trained, stranger):
    text, voice = "Nobody in the valley had ever seen so much snow, or wanted to.", parrotlet.load(trained, threads=1)
    base = parrotlet.load(voice.file.manifest.description.split()[-1], threads=1)
    speech = voice.say(text, seed=0)
    assert [word.written for word in speech.words] == [word.written for word in parrotlet.read(text)]
    for own, start, speaker in zip(*map(portrait, (speech, base.say(text, seed=0), stranger(text))), strict=True):
        assert np.std(own - speaker) + abs(np.mean(own - speaker)) < 0.7 * (
            np.std(start - speaker) + abs(np.mean(start - speaker))
        )
    assert (voice.name, voice.language) == ("me", "en")
    assert base.file.manifest.gender
    assert voice.file.manifest.gender is None
    assert model_of(voice.file).config["sharpened"]


def test_a_resumed_run_equals_an_unbroken_one(trained, interrupted, strangers_corpus, tmp_path, monkeypatch):
    shutil.copytree(RunDirectory(interrupted).folder, tmp_path / "me.training")
    monkeypatch.setattr(FineTuning, "write", lambda *_: None)  # which is slow, and follows from the weights
    train(Options(Source(strangers_corpus), tmp_path / "me.voice", steps=STEPS, device="cpu"), NullDisplay(), 0)
    resumed, unbroken = (Checkpoint.load(RunDirectory(path).checkpoint) for path in (tmp_path / "me.voice", trained))
    assert resumed.position.finished
    torch.testing.assert_close(resumed.tensors, unbroken.tensors, atol=0, rtol=0)


def test_a_finished_run_repeats_its_check_and_takes_a_new_trust(
    trained, strangers_corpus, tmp_path, monkeypatch, capsys
):
    checkpoint = shutil.copytree(RunDirectory(trained).folder, tmp_path / "me.training") / "checkpoint.safetensors"
    (tmp_path / "my.toml").write_text("half_trust_minutes = 2")
    monkeypatch.setattr(FineTuning, "write", lambda self, *_: print("half trust", self._settings.half_trust_minutes))
    monkeypatch.delattr(FineTuning, "example")
    options = ["-o", tmp_path / "me.voice", "--steps", STEPS, "--device", "cpu", "--config", tmp_path / "my.toml"]
    assert main(list(map(str, ["train", strangers_corpus, *options]))) == 0
    told = capsys.readouterr().out
    assert all(part in told for part in ("from 20 of 20 recordings", "only written again", "half trust 2"))
    assert checkpoint.read_bytes() == RunDirectory(trained).checkpoint.read_bytes()


@pytest.mark.parametrize("stage", ["acoustic", "vocoder"])
def test_a_loss_that_runs_away_writes_no_voice(trained, tmp_path, refused, stage):
    shutil.copytree(RunDirectory(trained).features, tmp_path / "me.training/features")
    shutil.copy(RunDirectory(trained).folder / "about-this-folder.txt", tmp_path / "me.training")
    (tmp_path / "my.toml").write_text(f"[{stage}]\nlearning_rate = 0.2")
    assert "lower learning_rate" in refused("--config", tmp_path / "my.toml", "--steps", 3)


def test_a_stop_does_not_advise_restarting_again(monkeypatch, capsys):
    monkeypatch.setattr("parrotlet.training.run.train", lambda *_: Killer(1).progress("a stage"))
    assert main(["train", "corpus", "-o", "me.voice", "--restart"]) == 130
    assert "without --restart" in capsys.readouterr().err


def test_a_reader_that_goes_away_does_not_end_the_run(monkeypatch):
    def broken(_):
        raise BrokenPipeError

    went_on = []
    monkeypatch.setattr("parrotlet.training.run.train", lambda _, display, __: went_on.append(display.tell("a line")))
    monkeypatch.setattr(sys, "stdout", types.SimpleNamespace(write=broken, flush=lambda: None))
    assert main(["train", "corpus", "-o", "me.voice"]) == 0
    assert went_on


def test_a_changed_corpus_or_setting_does_not_resume(interrupted, strangers_corpus, tmp_path, refused):
    checkpoint = shutil.copytree(RunDirectory(interrupted).folder, tmp_path / "me.training") / "checkpoint.safetensors"
    corpus = shutil.copytree(strangers_corpus, tmp_path / "corpus")
    with (corpus / "take2.wav").open("r+b") as file:  # a moment is muted
        file.seek(9000)
        file.write(bytes(500))
    (tmp_path / "my.toml").write_text("[acoustic]\nlearning_rate = 0.001\n")
    assert "the corpus has changed" in refused(corpus=corpus)
    assert "acoustic.learning_rate was 0.0004 and is now 0.001" in refused("--config", tmp_path / "my.toml")
    assert "--restart" in refused("--seed", 1)
    assert checkpoint.read_bytes() == RunDirectory(interrupted).checkpoint.read_bytes()


def test_a_finished_run_is_never_dropped_unasked(trained, tmp_path, refused):
    checkpoint = shutil.copytree(RunDirectory(trained).folder, tmp_path / "me.training") / "checkpoint.safetensors"
    assert f"budget was --steps {STEPS} and is now --steps 99" in refused("--steps", 99)
    assert "seed was 0 and is now 1" in refused("--seed", 1)
    assert "an input" in refused("--from", shutil.copy(trained, tmp_path / "me.voice"))
    assert checkpoint.read_bytes() == RunDirectory(trained).checkpoint.read_bytes()


def test_a_run_goes_on_in_more_pieces_from_the_same_features(interrupted, strangers_corpus, tmp_path, monkeypatch):
    shutil.copytree(RunDirectory(interrupted).folder, tmp_path / "me.training")
    (config := tmp_path / "my.toml").write_text("vocoder.pieces = 2")
    monkeypatch.delattr(FineTuning, "example")
    monkeypatch.setattr(display := Killer(1), "tell", (told := []).append)
    with pytest.raises(KeyboardInterrupt):
        train(Options(Source(strangers_corpus), tmp_path / "me.voice", config=config, steps=STEPS), display, 0)
    assert told[-1].startswith("Going on from step 7")


def test_a_full_disk_keeps_the_checkpoint(interrupted, tmp_path, refused, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = shutil.copytree(RunDirectory(interrupted).folder, tmp_path / "me.training")
    monkeypatch.setattr(os, "fsync", full)
    assert "the disk is full: free some space" in refused()
    assert (folder / "checkpoint.safetensors").read_bytes() == RunDirectory(interrupted).checkpoint.read_bytes()
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from", "myna"], "the recordings are in en and the voice myna is for zh"),
        (["--from", "wrenn"], "did you mean 'wren'"),
        (["--model", "vits"], "unknown model 'vits'"),
        (["--preset", "huge"], "choose from large, small"),
        (["--vocoder", "wren"], "leave out --vocoder"),
        (["--speaker", "ann"], "no speaker 'ann'"),
        (["--minutes", "3"], "not both"),
    ],
)
def test_bad_options_are_named(refused, options, cause):
    assert cause in refused(*options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learning_rate = 1", "did you mean acoustic.learning_rate or vocoder.learning_rate"),
        ("[vocoder]\npieces = 0", "vocoder.pieces"),
        ("[vocoder", "is not TOML"),
    ],
)
def test_bad_settings_are_named(refused, tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    assert cause in refused("--config", tmp_path / "my.toml")


def test_too_little_or_nothing_usable(refused, strangers_corpus, tmp_path):
    corpus = shutil.copytree(strangers_corpus, tmp_path / "corpus")
    paths = sorted(corpus.glob("*.wav"))
    for kept, cause in [(3, "at least 30: fix what was left out, or record more"), (0, "no recording is usable")]:
        for path in paths[kept:]:
            path.write_bytes(b"")
        assert cause in refused(corpus=corpus)


def test_what_is_in_the_way_is_left_alone(refused, strangers_corpus, tmp_path):
    assert "is not a voice" in refused("-o", strangers_corpus / "metadata.csv")
    with RunDirectory(tmp_path / "me.voice").held():
        assert "another run is using" in refused()
    (tmp_path / "other.training/features").mkdir(parents=True)
    (tmp_path / "third.training").touch()
    for name in ("other.voice", "third.voice"):
        assert "is in the way" in refused("-o", tmp_path / name)


@pytest.mark.parametrize("locked", ["", "me.voice"])
def test_an_output_that_is_read_only_is_refused_at_once(tmp_path, monkeypatch, locked):
    (tmp_path / "me.voice").touch()
    monkeypatch.setattr(os, "access", lambda path, _: not path.samefile(tmp_path / locked))  # root may write anywhere
    with pytest.raises(OutputError, match="read-only"):
        RunDirectory(tmp_path / "me.voice")


def test_voices_whose_names_differ_after_a_dot_have_their_own_folders(tmp_path):
    folders = [RunDirectory(tmp_path / name).folder.name for name in ("me.voice", "me.v1", "me.v2", "me.v3.voice")]
    assert folders == ["me.training", "me.v1.training", "me.v2.training", "me.v3.training"]


def test_a_symbol_that_the_base_lacks_is_named():
    with pytest.raises(InputError, match="no symbol 'b'"):
        ids_of([Phone("a"), Phone("b")], ["_", "a"])


def test_the_sharpener_is_not_fitted_on_a_word_alone(tmp_path):
    torch.manual_seed(0)
    ids, frames, voice = np.ones(4, np.int64), np.ones(8, np.float32), FastVoice(30, 32, 32, 16, 16, 16)
    word = {"phones": ids, "tones": ids, "steps": ids, "pitch_hz": 100 * frames, "voiced": frames}
    words = [(Label(str(index), None, 0.1), word | {"mel": torch.randn(8, 80).numpy()}) for index in range(8)]
    sharpener = finished(voice, voice, 0.5, Dataset.write(tmp_path, {}, words)).acoustic.mel.sharpener
    assert sharpener.mix.weight.isfinite().all()


def test_only_what_the_corpus_lacks_is_rehearsed(wren, tmp_path):
    ids = torch.tensor([[1, 20, 21, 3, 22, 23, 5, 2], [0] * 8])
    dataset = Dataset.write(tmp_path, {}, [(Label("text", None, 1), {"phones": ids[0].numpy()})] * 10)
    rare, question = ids.clone(), ids.clone()
    rare[0, 4], question[0, 6] = 30, 7
    phone, mark = rehearsal_of(model_of(wren.file).acoustic, dataset, [ids, rare, question], marks=[5, 7])
    assert phone["duration_weight"].tolist() == [0, 0, 0, 1, 1, 0, 0, 0]
    assert mark["pitch_weight"].min() > 0 == mark["mel_weight"].min()


def test_padding_changes_no_loss():
    torch.manual_seed(0)
    model = FastVoice(30, 32, 32, 16, 16, 16).acoustic.eval()
    short, long = (
        {"phones": torch.randint(1, 30, (n,)), "tones": torch.zeros(n).long(), "steps": torch.full((n,), 2)}
        | {"mel": torch.randn(4 * n, 80), "pitch_hz": 100 + 50 * torch.rand(4 * n), "voiced": torch.ones(4 * n)}
        for n in (8, 21)
    )
    long |= {"mel_weight": torch.zeros(84), "pitch_weight": torch.zeros(84), "duration_weight": torch.zeros(21)}
    alone, padded = (Sentences.of(dataset, "cpu") for dataset in ([short], [short, long]))
    torch.testing.assert_close(*(acoustic_losses(predicted(model, batch), batch) for batch in (alone, padded)))


def test_the_critic_and_the_vocoder_each_get_only_their_own_gradients():
    discriminator, made = any_speaker_discriminator(), (0.1 * torch.randn(1, 4800)).requires_grad_()
    for name, loss in adversarial_losses(discriminator, made, 0.1 * torch.randn(1, 4800)).items():
        ends = [made, next(discriminator.parameters())]
        reached = [each is not None for each in torch.autograd.grad(loss, ends, retain_graph=True, allow_unused=True)]
        assert reached == [name != "judged", name == "judged"]


def test_pulses_lock_to_a_tone_whose_pitch_was_tracked_wrongly():
    seconds = (torch.arange(24_000, dtype=torch.float64) + 0.5) / 24_000
    pulse_hz, phase = locked_pulses(torch.cos(2 * np.pi * 150 * seconds + 1).float(), torch.full((80,), 147.0))
    true = running_phase(torch.full((80,), 150.0)) - np.pi * 150 / 80 + 1
    assert (pulse_hz[5:-5] - 150).abs().max() < 0.1
    assert torch.cos(phase - true)[5:-5].min() > 0.99


def test_the_sharpener_restores_what_blurring_took_and_leaves_the_mean():
    torch.manual_seed(0)
    true, sharpener = 1 + torch.randn(2000, 80), Sharpener()
    blurred = 0.6 * true + 0.2 * (true.roll(1, 0) + true.roll(-1, 0))
    sharpener.fit(true, true)
    torch.testing.assert_close(sharpener(true[None])[0], true, atol=1e-4, rtol=0)
    sharpener.fit(blurred, true)
    sharp = sharpener(blurred[None])[0].detach()
    assert float(sharp.std() / true.std()) == pytest.approx(1.1, abs=0.15)
    assert float(sharp.mean()) == pytest.approx(1, abs=0.01)
