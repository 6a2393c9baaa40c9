"""The script by which Speech Dispatcher finds the module. No configuration is ever changed."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from parrotlet.errors import OutputError
from parrotlet.files import replacing, require_place_for

_OPENING = b"#!/bin/sh\n# Written by `parrotlet speechd install`.\n"
_SYSTEM_CONFIG = Path("/etc/speech-dispatcher/speechd.conf")


def launcher_path() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    data.mkdir(parents=True, exist_ok=True)  # the server looks by way of it
    return data.resolve().parent / "libexec/speech-dispatcher-modules/sd_parrotlet"


def install(options: Sequence[str]) -> Path:
    path = launcher_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    require_place_for(path, is_own=_is_own)
    # -P, or a file in the server's working folder could stand in for a library.
    command = shlex.join([sys.executable, "-P", "-m", "parrotlet", "speechd", "run", *options])
    with replacing(path) as file:
        file.write(_OPENING + os.fsencode(f"exec {command}\n"))
    path.chmod(0o755)
    return path


def remove() -> Path:
    path = launcher_path()
    if not path.is_file():
        raise OutputError(f"the module is not installed: there is no {path}")
    if not _is_own(path):
        raise OutputError(f"{path} is not as parrotlet wrote it, and is kept")
    path.unlink()
    return path


def config_that_omits_us() -> Path | None:
    """The server looks for modules only if its configuration lists none."""
    own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "speech-dispatcher/speechd.conf")
    config = own if own.is_file() else _SYSTEM_CONFIG
    listed = re.findall(rb"(?im)^\s*AddModule\b.*", config.read_bytes()) if config.is_file() else []
    return config if listed and not any(b"sd_parrotlet" in line for line in listed) else None


def _is_own(path: Path) -> bool:
    return path.read_bytes().startswith(_OPENING)
