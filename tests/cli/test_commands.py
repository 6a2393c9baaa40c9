import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

PARROTLET = [sys.executable, "-m", "parrotlet"]
LONG = "The tide came in over the flats, and the birds rose. " * 2000
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or a pseudo-terminal")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, input=b"", **options):
    return subprocess.run([*PARROTLET, *arguments], input=input, capture_output=True, timeout=120, **options)


def assert_one_line(result, message):
    assert result.returncode in (1, 2)
    assert len(result.stderr.splitlines()) == 1
    assert message in result.stderr.decode()


def test_say_writes_what_python_gives(wren, tmp_path):
    options = ["--speed", "1.2", "--pitch", "-2", "--volume", "0.8", "--seed", "1", "--threads", "2"]
    result = run(
        "say", "It costs $4.50.", "Thanks!", "-o", "out.wav", "--subtitles", "srt", "--subtitles", "json", *options
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    expected = wren.say("It costs $4.50. Thanks!", speed=1.2, pitch=-2, volume=0.8, seed=1)
    np.testing.assert_allclose(soundfile.read("out.wav")[0], expected.samples, atol=1e-4)
    assert "It costs $4.50." in (tmp_path / "out.srt").read_text()
    assert len(json.loads((tmp_path / "out.json").read_text())["words"]) == 4


def test_a_file_and_standard_input_and_standard_output_agree(tmp_path):
    (tmp_path / "notes.MD").write_bytes(b"\xef\xbb\xbf# Caf\xc3\xa9\r\n\r\nOpen *daily*.\r\n")
    assert run("say", "-f", "notes.MD", "-o", "out.flac", "--seed", "0").returncode == 0
    piped = run("say", "--markup", "markdown", "-o", "-", "--seed", "0", input="# Café\n\nOpen *daily*.".encode())
    np.testing.assert_allclose(soundfile.read(io.BytesIO(piped.stdout))[0], soundfile.read("out.flac")[0], atol=1e-4)


def test_piped_text_is_spoken_before_it_ends():
    with subprocess.Popen([*PARROTLET, "say", "-o", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"This is the first sentence. And the second is still")
        process.stdin.flush()
        assert process.stdout.read(20_000).startswith(b"RIFF")
        process.communicate(b" coming.")
    assert process.returncode == 0


def test_a_folder_makes_a_book(tmp_path):
    (tmp_path / "tale.md").write_text("# One\n\nIt began.\n\n# Two\n\nIt ended.\n")
    arguments = ["say", "-f", "tale.md", "-o", "tale/", "--subtitles", "vtt"]
    assert b"2 recorded" in run(*arguments).stdout
    assert soundfile.SoundFile("tale/02 Two.mp3").title == "Two"
    assert b"0 recorded" in run(*arguments).stdout


def test_read_prints_lines_that_paste_into_a_lexicon(tmp_path):
    printed = run("read", "Zorblax paid $4.50.").stdout.decode()
    assert [line.split("\t")[0] for line in printed.splitlines()] == ["Zorblax", "paid", "$4.50"]
    assert "(guessed)" in printed.splitlines()[0]
    assert "four dollars" in printed.splitlines()[2]
    (tmp_path / "mine.txt").write_text(printed.replace("P EY1 D", "P IY1 D"), "utf-8")
    words = json.loads(run("read", "--json", "--lexicon", "mine.txt", "Zorblax paid 你好").stdout)
    assert [(word["guessed"], word["span"]) for word in words[:2]] == [(False, [0, 7]), (False, [8, 12])]
    assert [word["pronunciation"] for word in words[1:]] == ["P IY1 D", "ni2 hao3"]


def test_a_files_name_without_f_is_read_with_a_hint(tmp_path):
    (tmp_path / "notes.txt").write_text("Pears.")
    result = run("read", "notes.txt")
    assert result.returncode == 0
    assert result.stdout.startswith(b"notes")
    assert b"put -f before it" in result.stderr


def test_voices_lists_language_and_licence():
    rows = [line.split()[:3] for line in run("voices").stdout.decode().splitlines()]
    assert rows == [["finch", "en", "Apache-2.0"], ["myna", "zh", "Apache-2.0"], ["wren", "en", "Apache-2.0"]]
    assert b"Kokoro" in run("voices", "myna").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["..."], "nothing to say"),
        ([], "nothing to say"),
        (["-f", "missing.txt"], "missing.txt: No such file"),
        (["-f", "latin.txt"], "not UTF-8"),
        (["Hello", "-f", "latin.txt"], "not both"),
        (["Hello", "-o", ""], "empty"),
        (["Hello", "--voice", "fnich"], "did you mean 'finch'"),
        (["Hello", "--voice", "latin.txt"], "not a voice file"),
        (["Hello", "--speed", "9"], "speed must be"),
        (["Hello", "--speed", "fast"], "--speed"),
        (["Hello", "--threads", "0"], "threads must be"),
        (["Hello", "--lexicon", "missing.txt"], "missing.txt"),
        (["Hello", "-o", "missing/out.wav"], "cannot write"),
        (["Hello", "-o", "out.xyz"], "audio format"),
        (["Hello", "-o", "-", "--subtitles", "srt"], "-o FILE"),
        (["<speak>One. Two. Three. <p></speak>"], "line 1"),
    ],
    ids=str,
)
def test_bad_input_is_one_line_and_harms_nothing(tmp_path, arguments, message):
    (tmp_path / "out.wav").write_bytes(b"old")
    (tmp_path / "latin.txt").write_bytes("café".encode("latin-1"))
    assert_one_line(run("say", "-o", "out.wav", *arguments), message)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["latin.txt", "out.wav"]
    assert (tmp_path / "out.wav").read_bytes() == b"old"


def test_skipped_characters_are_reported():
    result = run("say", "Party 🎉 time", "-o", "out.wav")
    assert result.returncode == 0
    assert result.stderr.decode().strip() == "parrotlet: skipped what cannot be spoken: '🎉' (1 character at line 1)"


@posix
@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "opus"])
def test_a_full_disk_keeps_the_old_file(tmp_path, kind):
    import resource

    (path := tmp_path / f"out.{kind}").write_bytes(b"old")
    result = run(
        "say",
        LONG[:300],
        "-o",
        path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert_one_line(result, "cannot write")
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


@posix
@pytest.mark.parametrize(("kind", "stop"), [("wav", signal.SIGINT), ("mp3", signal.SIGINT), ("opus", signal.SIGTERM)])
def test_a_stop_keeps_the_old_file(tmp_path, kind, stop):
    (path := tmp_path / f"out.{kind}").write_bytes(b"old")
    with subprocess.Popen(
        [*PARROTLET, "say", LONG, "-o", path],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        while process.poll() is None and not any(each.stat().st_size > 5000 for each in tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize("arguments", [["say", "-o", "-"], ["read"]], ids=str)
def test_a_closed_pipe_ends_quietly(tmp_path, arguments):
    (tmp_path / "long.txt").write_text(LONG)
    with subprocess.Popen(
        [*PARROTLET, *arguments, "-f", "long.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(100)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux" or os.access("/dev/snd", os.F_OK), reason="there may be a sound device")
def test_no_sound_device_suggests_a_file():
    assert_one_line(run("say", "Hello.", env=os.environ | {"PULSE_SERVER": "unix:missing"}), "-o speech.wav")


@posix
def test_a_terminal_shows_progress_on_long_text():
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen([*PARROTLET, "say", LONG, "-o", "out.wav"], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while b" left" not in shown and (more := os.read(screen, 1000)):
                shown += more
        process.terminate()
    os.close(screen)
    assert b"%|" in shown
