import importlib.util
import os
import subprocess
import sys

import pytest

from parrotlet.cli.main import COMMANDS, main

PARROTLET = [sys.executable, "-m", "parrotlet"]


@pytest.mark.parametrize("words", [[], ["--help"], ["help"]], ids=str)
def test_the_help_lists_every_command(words, capsys):
    assert main(words) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "] == list(COMMANDS)


@pytest.mark.parametrize(
    ("words", "advice"),
    [(["sya"], "did you mean say?"), (["Hello there."], "parrotlet say"), (["say", "--sped"], "parrotlet say --help")],
    ids=str,
)
def test_a_mistyped_command_gets_advice(words, advice, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    [line] = capsys.readouterr().err.splitlines()
    assert advice in line


def test_what_is_piped_is_utf8_in_any_locale():
    locale = {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([*PARROTLET, "read", "你好"], env=os.environ | locale).decode().startswith("你好")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_keeps_its_encoding():
    screen, terminal = os.openpty()
    subprocess.run([*PARROTLET, "read", "你好"], stdout=terminal, env=os.environ | {"PYTHONIOENCODING": "gbk"})
    assert os.read(screen, 100).decode("gbk").startswith("你好")
    os.close(screen)
    os.close(terminal)


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_it_works_with_its_standard_streams_closed(tmp_path):
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *PARROTLET, "say", "Party 🎉", "-o", tmp_path / "a.wav"]
    subprocess.run(command, check=True)
    assert (tmp_path / "a.wav").read_bytes().startswith(b"RIFF")


@pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="needs Triton")
def test_a_command_that_has_loaded_triton_ends_quietly():
    code = "import triton; from parrotlet.cli import main; main(['voices'])"
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr
