import subprocess
import sys

import parrotlet


def modules_after(code):
    output = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    return set(output.splitlines()[-1].split())


def test_public_names():
    errors = {"InputError", "NothingToSayError", "OutputError", "ParrotletError", "ParrotletWarning"}
    assert set(parrotlet.__all__) == {"FLUSH", "Lexicon", "Speech", "Voice", "Word", "load", "read", *errors}
    assert all(hasattr(parrotlet, name) for name in parrotlet.__all__)


def test_importing_and_the_help_load_nothing_heavy():
    modules = modules_after("from parrotlet.cli import main; main(['--help'])")
    assert not {"numpy", "onnxruntime", "parrotlet.text"} & modules


def test_english_needs_neither_pytorch_nor_mandarin_nor_the_network():
    modules = modules_after("import parrotlet; parrotlet.load().say('Zorblax paid $5.')")
    assert not {"torch", "onnx", "parrotlet.text.mandarin", "ssl"} & modules
    assert "socket" not in modules or sys.platform == "win32"  # where `platform` imports it for the machine's name
