"""Finding a language by its BCP 47 tag. `languages.py` says what a language is."""

import functools
import importlib
import os
from typing import Any

from parrotlet.errors import InputError

RECORDS: dict[str, Any] = {}
"""Each `Language` that is registered so far, by its code in lower case."""

_ALIASES = {"eng": "en", "cmn": "zh", "zho": "zh", "chi": "zh", "no": "nb"}
_NO_LANGUAGE = ("und", "mul", "zxx", "mis")


def primary_code(tag: str | None) -> str:
    """The first part of a tag, as "pt" of "pt-BR". Empty for a tag that names no language."""
    code = _folded(tag or "").partition("-")[0]
    is_code = code.isascii() and code.isalpha() and 2 <= len(code) <= 3 and code not in _NO_LANGUAGE
    return _ALIASES.get(code, code) if is_code else ""


def find(tag: str) -> Any:
    """The record of the tag's regional variant, or else of its language, or else None."""
    if tag in RECORDS:
        return RECORDS[tag]
    import_bundled()
    return RECORDS.get("-".join(_folded(tag).split("-")[:2])) or RECORDS.get(primary_code(tag))


def require(tag: str) -> Any:
    if record := isinstance(tag, str) and find(tag):
        return record
    raise InputError(f"unknown language {tag!r}: choose from {', '.join(codes())}")


def codes() -> list[str]:
    import_bundled()
    return sorted(record.code for record in RECORDS.values())


@functools.cache
def import_bundled() -> None:
    """A package beside this file is a language if it has a `reading.py`. Its `__init__.py` only registers it."""
    for entry in os.scandir(os.path.dirname(__file__)):  # noqa: PTH120 (pathlib is slow to import)
        if entry.is_dir() and os.access(f"{entry.path}/reading.py", os.F_OK):
            importlib.import_module(f"{__package__}.{entry.name}")


def _folded(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")
