import subprocess
import sys


def last_error(module, code):
    code = f"import sys; sys.modules[{module!r}] = None; {code}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]


def test_importing_a_model_names_the_extra():
    line = last_error("torch", "from parrotlet.models.tacotron2 import Tacotron2")
    assert line.startswith("ModuleNotFoundError: torch is not installed. To add parrotlet's [train] extra, run: ")


def test_a_command_names_its_extra():
    line = last_error("torch", "from parrotlet.cli import main; main('import a --vocoder b -o c.voice'.split())")
    assert line.startswith("parrotlet: torch is not installed. To add parrotlet's [train] extra, run: ")
