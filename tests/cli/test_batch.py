import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

import parrotlet
from parrotlet.cli.main import main
from parrotlet.synthesis import batch

STATE = ".parrotlet-batch.json"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(rows, *options, table="t.csv", status=0):
        (tmp_path / table).write_text(rows, "utf-8")
        assert main(["say", "--batch", table, "-o", "out", "--threads", "1", *options]) == status
        return "".join(capsys.readouterr())

    return run


def files(folder):
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir() if path.name != STATE}


def test_each_row_is_what_its_voice_says(run, tmp_path):
    run("name,text,voice\na,Hello there.,\nb.wav,Press 2.,Finch\n", "--seed", "3", "--speed", "1.5")
    assert set(files(tmp_path)) == {"a.wav", "b.wav"}
    for name, text, voice in (("a", "Hello there.", "wren"), ("b", "Press 2.", "finch")):
        expected = parrotlet.load(voice, threads=1).say(text, seed=3, speed=1.5).samples
        np.testing.assert_allclose(soundfile.read(tmp_path / f"out/{name}.wav")[0], expected, atol=1e-4)


def test_processes_give_the_same_files(run, tmp_path, monkeypatch):
    rows, options = 'a,One.\nb,Two.,finch\nc,"He said, ""three""."\n', ("--seed", "1", "--dialogue-voice", "finch")
    run(rows, *options, "--subtitles", "srt")
    alone = files(tmp_path)
    (tmp_path / "out").rename(tmp_path / "old")
    monkeypatch.setattr(batch, "_CHARACTERS_FOR_A_PROCESS", 1)
    monkeypatch.setattr(batch, "_GROUP_CHARACTERS", 1)
    run(rows, *options, "--subtitles", "srt", "--threads", "2")
    assert files(tmp_path) == alone
    assert "1 recorded" in run(rows, "--seed", "1")
    assert files(tmp_path)["c.wav"] != alone["c.wav"]


def test_a_backend_speaks_the_rows_together(run, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from parrotlet.gpu.backend import TorchBackend
    from tests.gpu.pretend import cpu_device

    monkeypatch.setattr("parrotlet.cli.batch.backend_for", lambda _: TorchBackend(cpu_device()))
    run("a,One.\nb,This is a much longer sentence. So is this.")
    assert 0.3 < 3 * soundfile.info(tmp_path / "out/a.wav").duration < soundfile.info(tmp_path / "out/b.wav").duration


def test_only_what_changed_is_made_again(run, tmp_path):
    assert "3 recorded, 0" in run("a,One.\nb,SQL.\nc,Three.")
    before = files(tmp_path)
    assert "0 recorded, 3" in run("c,Three.\na,One.\nb,SQL.")
    assert "1 recorded, 2" in run("a,Four.\nb,SQL.\nc,Three.")
    assert [name for name, data in files(tmp_path).items() if data != before[name]] == ["a.wav"]
    rows = "a,Four.\nb,SQL.\nc,Three.,finch"
    assert "1 recorded" in run(rows)
    (tmp_path / "out/a.wav").unlink()
    assert "1 recorded" in run(rows)
    (tmp_path / "words.txt").write_text("SQL = squirrel")
    assert "1 recorded" in run(rows, "--lexicon", "words.txt")
    assert "3 recorded" in run(rows, "--lexicon", "words.txt", "--pitch", "1")
    assert "3 recorded" in run(rows, "--lexicon", "words.txt", "--pitch", "1", "--sample-rate", "8000")
    assert soundfile.info(tmp_path / "out/a.wav").samplerate == 8000


def test_nothing_stale_stays_and_nothing_else_goes(run, tmp_path):
    run("a,One.\nb,Two.\nc,Three.\nd,Four.")
    run("x,Other.", table="other.csv")
    (tmp_path / "out/mine.wav").write_bytes(b"mine")
    assert "from another table" in run("a,One.\nb,Changed.\nD,Four.", "--format", "ulaw")
    assert set(files(tmp_path)) == {"a.wav", "a.ulaw", "b.ulaw", "D.ulaw", "x.wav", "mine.wav"}
    assert len(files(tmp_path)["a.ulaw"]) == pytest.approx(
        soundfile.info(tmp_path / "out/a.wav").duration * 8000, abs=2
    )


def test_all_bad_rows_are_named_before_any_work(run, tmp_path):
    bad = ["../up,Hi", "/tmp/x,Hi", "a\\b,Hi", "C:d,Hi", "NUL,Hi", "..,Hi", ",Hi", "e,", "f,🎉", "g,Hi,wern"]
    bad += ["CAFÉ,Hi", "cafe\u0301.mp3,Hi", "x" * 300 + ",Hi"]
    told = run("\n".join(["name,text,voice", "café,Fine", *bad]), status=1).splitlines()
    assert [line.split(":")[1] for line in told[:-1]] == [f" t.csv, line {at}" for at in range(3, 3 + len(bad))]
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_no_strangers_file_is_replaced(run, tmp_path):
    run("a,One.")
    for name in ("a.wav", "b.wav"):
        (tmp_path / "out" / name).write_bytes(b"mine")
    assert "is kept" in run("a,One.")
    told = run("a,Changed.\nb,Two.\nc,Three.", status=1)
    assert told.count("would be lost") == 2
    assert files(tmp_path) == {"a.wav": b"mine", "b.wav": b"mine"}
    assert "an input" in run("t,One.", table="out/t.wav", status=1)


def test_a_skipped_character_is_told_of_with_its_line(run):
    assert run("a,One.\nb,Party 🎉").count("line 2: skipped") == 1


def test_a_newer_state_is_refused(run, tmp_path):
    run("a,One.")
    state = json.loads((tmp_path / "out" / STATE).read_text())
    assert state["format"] == 1
    (tmp_path / "out" / STATE).write_text(json.dumps(state | {"format": 2}))
    assert "newer parrotlet" in run("a,One.", status=1)


@pytest.mark.parametrize("options", [["Hello"], ["-f", "t.csv"], ["-o", "-"], ["--speed", "9"], ["-o", "t.csv"]])
def test_options_that_do_not_fit_are_refused(run, options):
    assert len(run("a,One.", *options, status=1).splitlines()) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_goes_on_where_it_was(run, tmp_path, stop):
    rows = [f"p{at},This is prompt number {at} of a great many." for at in range(150)]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    command = [sys.executable, "-m", "parrotlet", "say", "--batch", "t.csv", "-o", "out", "--threads", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not (made := list(tmp_path.glob("out/*.wav"))) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert not process.stderr.read()  # which ends only when the workers have gone too
    assert "0 recorded, 1" in run(rows[int(made[0].stem[1:])])
    assert set(files(tmp_path)) == {made[0].name}
