import json
import os
import shlex
import subprocess
import sys

import pytest

from parrotlet.extras import missing

METADATA = """Name: parrotlet
Version: 0.1.0
Requires-Dist: numpy>=2.2
Requires-Dist: rapidfuzz>=4; extra == 'evaluate'
Requires-Dist: scipy>=1.14; extra == 'train'
Requires-Dist: torch>=2.11; extra == 'train'
"""
LIBRARIES = ["scipy>=1.14", "torch>=2.11"]


@pytest.fixture
def advice(tmp_path, monkeypatch):
    """The words of the command, for an installation that came from somewhere."""

    def words(origin, installer="pip"):
        (record := tmp_path / "parrotlet-0.1.0.dist-info").mkdir()
        files = {"METADATA": METADATA, "INSTALLER": f"{installer}\n", "direct_url.json": origin and json.dumps(origin)}
        for name, text in files.items():
            if text:
                (record / name).write_text(text, "utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        command = missing("torch", "train").partition("run: ")[2]
        return [word.strip('"') for word in shlex.split(command, posix=os.name == "posix")]

    return words


@pytest.mark.parametrize("flags", [[], ["-e"]], ids=str)
def test_a_clone_is_installed_again_as_it_was(advice, tmp_path, flags):
    (clone := tmp_path / "my 克隆").mkdir()
    words = advice({"url": clone.as_uri(), "dir_info": {"editable": bool(flags)}})
    assert words[1:] == ["-m", "pip", "install", *flags, f"{clone}[train]"]


@pytest.mark.parametrize("source", ["a deleted wheel", "git", "an index"])
def test_with_no_source_at_hand_the_libraries_are_named(advice, tmp_path, source):
    origins = {
        "a deleted wheel": {"url": (tmp_path / "gone.whl").as_uri(), "archive_info": {}},
        "git": {"url": tmp_path.as_uri(), "vcs_info": {"vcs": "git"}},
        "an index": None,
    }
    assert advice(origins[source])[1:] == ["-m", "pip", "install", *LIBRARIES]


def test_an_environment_of_uv_has_no_pip(advice):
    assert advice(None, "uv") == ["uv", "pip", "install", "--python", sys.executable, *LIBRARIES]


def last_error(module, code):
    code = f"import sys; sys.modules[{module!r}] = None; {code}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]


def test_importing_a_model_names_the_extra():
    line = last_error("torch", "from parrotlet.models.tacotron2 import Tacotron2")
    assert line.startswith("ModuleNotFoundError: torch is not installed. To add parrotlet's [train] extra, run: ")


def test_a_command_names_its_extra():
    line = last_error("torch", "from parrotlet.cli import main; main('import a --vocoder b -o c.voice'.split())")
    assert line.startswith("parrotlet: torch is not installed. To add parrotlet's [train] extra, run: ")
