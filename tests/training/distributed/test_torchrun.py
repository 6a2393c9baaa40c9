import contextlib
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from parrotlet.cli import main
from parrotlet.corpus.prompts import prompts
from parrotlet.training import trainer
from parrotlet.training.attention.recipe import AttentionRecipe
from parrotlet.training.attention.stage import AttentionStage
from parrotlet.training.checkpoint import Checkpoint

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")

# A Tacotron2, since it has batch norms and dropout.
TINY = """
batch_seconds = 12
pieces = 3
optimizer = "adam"
warm_up_steps = 1
[model]
d_encoder = 16
d_prenet = 16
d_attention_rnn = 16
d_decoder_rnn = 16
d_attention = 8
d_postnet = 16
"""


def torchrun(*launchers):
    """Starts a torchrun for each list of arguments, and returns how each ended."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--master-addr=127.0.0.1", f"--master-port={port}"]
    options = {
        "env": {**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    with contextlib.ExitStack() as stack:
        running = [stack.enter_context(subprocess.Popen([*command, *each], text=True, **options)) for each in launchers]
        for process in running:
            stack.callback(process.terminate)
        return [(process.communicate(timeout=300)[0], process.returncode) for process in running]


WORKER = str(Path(__file__).with_name("worker.py"))


def test_two_processes_on_two_disks_resume_one_and_reach_the_same_weights(wren, tmp_path, monkeypatch):
    corpus = tmp_path / "corpus"
    for folder in ("corpus", "alone", "disk0", "disk1"):
        (tmp_path / folder).mkdir()
    for index, text in enumerate(prompts("en")[:9]):
        wren.say(text, seed=0).save(corpus / f"{index}.wav")
        (corpus / f"{index}.txt").write_text(text)
    (tmp_path / "tiny.toml").write_text(TINY)
    train = ["train", str(corpus), "-o", "my.voice", "--model=tacotron2", f"--config={tmp_path / 'tiny.toml'}"]
    train += ["--steps=4", "--precision=32", "--device=cpu"]
    monkeypatch.setattr(AttentionRecipe, "write", lambda *_: None)
    monkeypatch.setattr(AttentionStage, "validate", lambda self, log, progress: -progress)
    monkeypatch.chdir(tmp_path / "alone")
    assert main(train) == 0

    def save_and_stop(self, stage_trainer, save=trainer.Trainer._save):
        save(self, stage_trainer)
        raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer.Trainer, "_save", save_and_stop)
    monkeypatch.chdir(tmp_path / "disk1")  # not the first process's
    assert main(train) == 130
    stopped = Checkpoint.load(Path("my.training/checkpoint.safetensors"))
    Path("my.training/features/index.json").unlink()

    monkeypatch.chdir(tmp_path)
    [(output, status)] = torchrun(["--nproc-per-node=2", WORKER, *train])
    assert status == 0, output
    assert output.count("Going on from step 1") == output.count("Wrote my.voice") == 1
    assert Path("disk0/my.voice").read_text() == "0"
    assert [*Path("disk1").glob("*.voice"), *Path("disk1").glob("*/checkpoint*")] == []
    alone, shared = (Checkpoint.load(Path(disk, "my.training/checkpoint.safetensors")) for disk in ("alone", "disk0"))
    # A batch norm cancels the bias before it, whose gradient is then rounding error, which Adam makes much of.
    found, expected = (
        {name: tensor for name, tensor in run.tensors.items() if not re.search(r"convs\.\d\.bias|running_mean", name)}
        for run in (shared, alone)
    )
    assert any(name.endswith("running_var") for name in expected)
    assert max((tensor - stopped.tensors[name]).abs().max() for name, tensor in expected.items()) > 0.005
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


def test_a_failure_ends_every_machine_with_one_line():
    machines = [["--nnodes=2", f"--node-rank={rank}", "--nproc-per-node=1", WORKER, "fail"] for rank in (0, 1)]
    (first, first_status), (second, second_status) = torchrun(*machines)
    assert first_status == second_status == 1
    told = [[line for line in output.splitlines() if line.startswith("parrotlet:")] for output in (first, second)]
    assert told[1] == ["parrotlet: the disk is full"]
    assert ["lost contact with another process" in line for line in told[0]] == [True]
