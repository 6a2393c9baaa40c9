"""Sentences for a speaker to record, which between them hold every phone of their language."""

from pathlib import Path

from parrotlet.errors import InputError
from parrotlet.files import read_text


def prompts(language: str) -> list[str]:
    """The first forty already hold every phone."""
    files = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.txt"))}
    if language not in files:
        raise InputError(f"there are no prompts in {language!r}: choose from {', '.join(files)}")
    return read_text(files[language]).splitlines()
