"""The package's public names, and the docstrings from which their reference is rendered."""

import inspect
import subprocess
import sys

import pytest

from parrotlet import models


def test_importing_the_package_loads_no_model():
    code = "import sys, parrotlet.models; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", models.__all__)
def test_every_argument_of_a_public_class_is_described(name):
    kind = getattr(models, name)
    _, *arguments = inspect.signature(kind.__init__).parameters
    assert [argument for argument in arguments if f"{argument}: " not in kind.__doc__] == []
    methods = {key: getattr(kind, key) for key in vars(kind) if not key.startswith("_")}
    assert [key for key, method in methods.items() if inspect.isroutine(method) and not method.__doc__] == []
