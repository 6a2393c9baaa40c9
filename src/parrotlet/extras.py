"""Telling the user how to add an extra to this very installation.

The command never names parrotlet itself, since an index may hold a stranger's package of that name.
"""

import importlib.util
import json
import os
import re
import sys
from pathlib import Path


def require(extra: str, *modules: str) -> None:
    """Imports none of them."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ModuleNotFoundError(missing(module, extra), name=module)


def missing(module: str | None, extra: str) -> str:
    """A message that ends in the command."""
    return f"{module} is not installed. To add parrotlet's [{extra}] extra, run: {_command(extra)}"


def _command(extra: str) -> str:
    import shlex
    import shutil
    from importlib.metadata import distributions
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    python = "python" if shutil.which("python") == sys.executable else sys.executable
    command = [python, "-m", "pip", "install"]
    if (installed := next(iter(distributions(name="parrotlet")), None)) is None:  # it runs from a clone's src/
        command += ["-e", f"{Path(__file__).parents[2]}[{extra}]"]
    else:
        if (installed.read_text("INSTALLER") or "").strip() == "uv":  # whose environments have no pip
            command = ["uv", "pip", "install", "--python", sys.executable]
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        address = urlsplit(origin.get("url", ""))
        source = Path(url2pathname(address.path))
        if address.scheme == "file" and not address.netloc and "vcs_info" not in origin and source.exists():
            command += ["-e"] * origin.get("dir_info", {}).get("editable", False) + [f"{source}[{extra}]"]
        else:
            marked = (line.partition(";") for line in installed.requires or [])
            command += [library for library, _, marker in marked if re.search(f"extra == .{extra}.", marker)]
    if os.name == "nt":  # cmd and PowerShell share only double quotes
        return " ".join(f'"{word}"' if re.search(r"[^\w.:\\-]", word) else word for word in command)
    return shlex.join(command)
