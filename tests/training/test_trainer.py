import math
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from parrotlet.errors import InputError, ParrotletError
from parrotlet.evaluation.pictures import spectrogram_figure
from parrotlet.training import optimizers, trainer
from parrotlet.training.budget import Budget, Clock
from parrotlet.training.checkpoint import Checkpoint
from parrotlet.training.dataset import BucketSampler
from parrotlet.training.distributed import launch_fabric
from parrotlet.training.log import Log, NullDisplay, open_log
from parrotlet.training.recipe import Stage
from parrotlet.training.trainer import StageTrainer, Trainer

FORMAT_1 = Path(__file__).parents[1] / "data/checkpoints/format1.safetensors"
X = torch.linspace(-2, 2, 64)[:, None]


class Sine(Stage):
    averaging, warm_up_steps, validations = 0.9, 3, 4

    def __init__(self, name, model):
        super().__init__()
        self.name, self.model, self.batches = name, model, BucketSampler(range(64), [1] * 64, 16, 0)

    def optimizers(self):
        return [torch.optim.AdamW(self.parameters(), 0.05)]

    def batch(self, step):
        return self.batches[step]

    def forward(self, items, progress):
        return {"loss": (self.model(X[items]) - X[items].sin()).square().mean()}

    def validate(self, log, progress):
        return float(self(list(range(64)), progress)["loss"])


class Killer(NullDisplay):
    def __init__(self, steps):
        self.steps = steps

    def progress(self, *_):
        self.steps -= 1
        if not self.steps:
            raise KeyboardInterrupt


class Watcher(NullDisplay):
    def __init__(self):
        self.lines, self.reports = [], []

    def tell(self, line):
        self.lines.append(line)

    def progress(self, *report):
        self.reports.append(report)


def network(seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(1, 8), nn.BatchNorm1d(8), nn.Tanh(), nn.Dropout(0.1), nn.Linear(8, 1))


def train(path, stages, budget=Budget(1, 40), display=None, log=None):  # noqa: B008
    run = Trainer(stages, launch_fabric("cpu", "32"), Clock(budget, time.monotonic(), 0), path, {"corpus": "sine"}, 0)
    return run.run(Checkpoint.load(path) if path.exists() else None, log or Log(None, print), display or NullDisplay())


def two_stages(model):
    return [Sine("first", model), Sine("second", model)]


def test_stages_of_one_name_are_refused_since_a_checkpoint_would_lose_one(tmp_path):
    with pytest.raises(InputError, match="same `name`"):
        train(tmp_path / "checkpoint", [Sine("one", network()), Sine("one", network())])


def assert_equal(one, other, **tolerance):
    torch.testing.assert_close(one.state_dict(), other.state_dict(), **({"atol": 0, "rtol": 0} | tolerance))


@pytest.fixture(autouse=True)
def checkpoint_at_every_step(monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "_CHECKPOINT_SHARE", math.inf)


@pytest.mark.parametrize("kills", [[1], [7, 9], [20], [21], [33], [40]])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, kills):
    unbroken, resumed = network(), network(seed=1)
    assert train(tmp_path / "whole", two_stages(unbroken)).step == 40
    for steps in kills:
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "broken", two_stages(network()), display=Killer(steps))
    assert train(tmp_path / "broken", two_stages(resumed)).step == 40
    assert_equal(resumed, unbroken)
    assert (unbroken(X) - X.sin()).abs().mean() < 0.15


def test_a_checkpoint_of_format_1_goes_on(tmp_path):
    """It was made by killing the run above after 27 steps."""
    (tmp_path / "old").write_bytes(FORMAT_1.read_bytes())
    stored, resumed = Checkpoint.load(FORMAT_1), network(seed=1)
    assert (stored.position.step, stored.position.stage, stored.identity) == (27, 1, {"corpus": "sine"})
    assert train(tmp_path / "old", two_stages(resumed)).step == 40
    torch.testing.assert_close(resumed[0].weight, stored.tensors["weights/first.model.0.weight"], atol=0.2, rtol=0)
    assert (resumed(X) - X.sin()).abs().mean() < 0.15


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-9], "damaged.*--restart"),
        (lambda data: data.replace(b'"format_version":"1"', b'"format_version":"2"'), "newer parrotlet"),
        (lambda data: data.replace(b"model.0.weight", b"model.9.weight"), "does not fit"),
    ],
)
def test_a_bad_checkpoint_is_refused(tmp_path, spoil, cause):
    (tmp_path / "bad").write_bytes(spoil(FORMAT_1.read_bytes()))
    with pytest.raises(InputError, match=cause):
        train(tmp_path / "bad", two_stages(network()))


def test_an_overfitting_stage_stops_early_on_its_best_weights(tmp_path):
    class Overfitting(Sine):
        validations, patience = 10, 2

        def validate(self, log, progress):
            seen.append(self.model[0].weight.clone())
            return [3.0, 1.0, 2.0, 2.5][len(seen) - 1]

    seen, model = [], network()
    assert train(tmp_path / "run", [Overfitting("only", model)]).step == 16
    assert torch.equal(model[0].weight, seen[1])


def test_a_stage_with_few_steps_leaves_the_rest_to_the_next(tmp_path):
    first, second = two_stages(network())
    first.most_steps, steps = 5, []
    second.register_forward_pre_hook(lambda stage, _: steps.append(1) if stage.training else None)
    train(tmp_path / "run", [first, second])
    assert len(steps) == 35


@pytest.mark.parametrize(("bad_steps", "survives"), [({8}, True), (set(range(8, 40)), False)])
def test_a_loss_that_is_not_a_number_harms_no_weight(tmp_path, bad_steps, survives):
    class Unstable(Sine):
        def forward(self, items, progress):
            bad = self.training and round(40 * progress) in bad_steps
            return {"loss": super().forward(items, progress)["loss"] * (math.nan if bad else 1)}

    if survives:
        train(tmp_path / "run", [Unstable("only", network())])
    else:
        with pytest.raises(ParrotletError, match=r"no longer a number.*learning_rate.*last good checkpoint"):
            train(tmp_path / "run", [Unstable("only", network())])
    kept = Checkpoint.load(tmp_path / "run")
    assert kept.position.step == (40 if survives else 8)
    assert all(tensor.isfinite().all() for tensor in kept.tensors.values())


@pytest.mark.parametrize(("precision", "dtype"), [("32", torch.float32), ("bf16", torch.bfloat16)])
def test_muon_works_in_the_precision_of_the_run(monkeypatch, precision, dtype):
    stage, seen = Sine("only", network()), []
    stage.optimizers = lambda: [optimizers.Muon([stage.model[0].weight], 0.01)]
    monkeypatch.setattr(optimizers, "_orthogonal", lambda x: seen.append(x.dtype) or x)
    StageTrainer(stage, launch_fabric("cpu", precision), 0).train_step(0, 0)
    assert seen == [dtype]


def test_minutes_count_every_sitting_and_keep_the_reserve(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: now)
    now = 1020
    clock = Clock(Budget(10), began=1000, reserve_seconds=30)
    clock.start(step=500, used=0.4, earlier_seconds=250)
    for now, used in [(1020, 0.4), (1170, 0.7), (1320, 1), (2000, 1)]:  # noqa: B007
        assert clock.used(501) == pytest.approx(used)


def test_time_left_foresees_that_the_last_stage_ends_early(tmp_path, monkeypatch):
    (first, second), seconds, watcher = two_stages(network()), [], Watcher()
    first.most_steps, second.most_steps = 5, 40
    for stage, pace in [(first, 9), (second, 2)]:
        stage.register_forward_pre_hook(lambda stage, _, pace=pace: seconds.append(pace * stage.training))
    monkeypatch.setattr(time, "monotonic", lambda: sum(seconds))
    train(tmp_path / "run", [first, second], Budget(60), watcher)
    assert watcher.reports[-11][1:] == pytest.approx((0.75, 20), abs=0.01)
    assert watcher.reports[-1][1:] == pytest.approx((1, 0))
    assert not watcher.lines


def test_it_says_if_the_minutes_leave_no_time_to_learn(tmp_path):
    train(tmp_path / "run", two_stages(network()), Budget(1e-9), watcher := Watcher())
    [line] = watcher.lines
    assert "more --minutes" in line


def test_tensorboard_reads_the_log_without_what_a_killed_run_left(tmp_path):
    for first, last in [(0, 9), (5, 7)]:
        with open_log(tmp_path, first, print) as log:
            log.section = "stage"
            for log.step in range(first + 1, last + 1):
                log.scalars({"loss": first})
            log.audio("voice", np.zeros(800, np.float32), 8000)
            log.picture("mel", spectrogram_figure({"mel": np.zeros((20, 80))}))
    events = EventAccumulator(str(tmp_path)).Reload()
    assert [(each.step, each.value) for each in events.Scalars("stage/loss")] == [(n, 5 * (n > 5)) for n in range(1, 8)]
    assert events.Audio("stage/voice")[-1].length_frames == 800
    assert events.Images("stage/mel")[-1].encoded_image_string.startswith(b"\x89PNG")


@pytest.mark.parametrize("total", [0.1, 30, 1e6])
def test_an_epoch_has_each_item_once_among_its_like(total):
    lengths = np.random.default_rng(0).uniform(1, 10, 200).tolist()
    batches = BucketSampler(range(50, 200), lengths, total, seed=1)
    epochs = [[batches[epoch * len(batches) + step] for step in range(len(batches))] for epoch in (1, 0)]
    assert all(sorted(item for batch in epoch for item in batch) == list(range(50, 200)) for epoch in epochs)
    assert epochs[0] != epochs[1]
    assert total > 30 or max(np.ptp([lengths[item] for item in batch]) for batch in epochs[0]) < 2
