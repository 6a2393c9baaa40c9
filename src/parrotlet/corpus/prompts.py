"""Sentences for a speaker to record, which between them hold every phone of their language."""

from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.text.languages import all_languages, find_language


def prompts(language: str) -> list[str]:
    """The first forty already hold every phone."""
    record = find_language(language)
    if not (record and record.prompts):
        known = ", ".join(each.code for each in all_languages() if each.prompts)
        raise InputError(f"there are no prompts in {language!r}: choose from {known}")
    return read_text(record.prompts).splitlines()
