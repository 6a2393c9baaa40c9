"""Telling the user how to add an extra."""

import importlib.util


def require(extra: str, *modules: str) -> None:
    """Imports none of them."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ModuleNotFoundError(missing(module, extra), name=module)


def missing(module: str | None, extra: str) -> str:
    """The command does not name parrotlet, since an index may hold a stranger's package of that name."""
    command = f'pip install ".[{extra}]"'
    return f"{module} is not installed. To add parrotlet's [{extra}] extra, run: {command} in its source folder"
