"""That the scripts of benchmarks/ and recipes/ keep up with the package's names."""

import ast
import pkgutil
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = sorted(path.relative_to(ROOT) for name in ("benchmarks", "recipes") for path in (ROOT / name).rglob("*.py"))
SCRIPTS = [path for path in FILES if '__name__ == "__main__"' in (ROOT / path).read_text("utf-8")]
NOT_IN_THE_TEST_EXTRA = {"g2pM", "paddle", "pypinyin_dict", "transformers"}


def test_every_imported_name_exists():
    """Also those that are imported inside a function, or by a script that cannot start here."""
    for path in FILES:
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("parrotlet"):
                for alias in node.names:
                    pkgutil.resolve_name(f"{node.module}.{alias.name}")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("script", SCRIPTS, ids=Path.as_posix)
def test_a_script_shows_its_help(script, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / script.parent)
    monkeypatch.setattr(sys, "argv", [str(script), "--help"])
    try:
        with pytest.raises(SystemExit, match=r"^0$"):
            runpy.run_module(".".join(script.with_suffix("").parts), run_name="__main__", alter_sys=True)
    except ModuleNotFoundError as error:
        if error.name not in NOT_IN_THE_TEST_EXTRA:
            raise
        pytest.skip(f"needs {error.name}")
    finally:
        for sibling in (ROOT / script.parent).iterdir():  # folders have modules of the same name
            sys.modules.pop(sibling.stem, None)
    assert capsys.readouterr().out.startswith("usage:")
