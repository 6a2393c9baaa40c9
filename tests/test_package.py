import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import parrotlet

ROOT = Path(__file__).parents[1]


def modules_after(code):
    return subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    ).split()


def test_public_names():
    errors = {"InputError", "NothingToSayError", "OutputError", "ParrotletError", "ParrotletWarning"}
    assert set(parrotlet.__all__) == {"Lexicon", "Speech", "Voice", "Word", "load", "read", *errors}
    assert all(callable(getattr(parrotlet, name)) for name in parrotlet.__all__)


def test_importing_loads_nothing_heavy():
    assert not {"numpy", "onnxruntime"} & set(modules_after("import parrotlet"))


def test_english_needs_neither_pytorch_nor_mandarin_nor_the_network():
    modules = modules_after("import parrotlet; parrotlet.load().say('Zorblax paid $5.')")
    assert not {"torch", "onnx", "parrotlet.text.mandarin", "socket", "ssl"} & set(modules)


@pytest.mark.parametrize("page", ["README.md", "docs/speaking.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / page).read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(block, names)
    commands = re.findall(r"^parrotlet (?:voices|read|say \".* -o \w).*", text, re.M)
    for command in commands:
        subprocess.run([sys.executable, "-m", *shlex.split(command, comments=True)], check=True, capture_output=True)
    assert commands
    assert "voice" in names
    assert list(tmp_path.glob("*.wav"))
