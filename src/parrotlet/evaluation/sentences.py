"""The sentences that a voice is tested on."""

import unicodedata

from parrotlet.errors import InputError
from parrotlet.evaluation.error_rate import units_said
from parrotlet.files import PathLike, read_text
from parrotlet.synthesis.frontend import sentences_of
from parrotlet.text.languages import language_named

MAX_SENTENCES = 1000
MAX_UNITS = 80  # about the half minute that Whisper hears at once

_MAX_CHARACTERS = 20 * MAX_UNITS


def sentences_for(language: str, path: PathLike | None = None) -> list[str]:
    """A file's lines that are not blank; by default, parrotlet's own."""
    record = language_named(language)
    if (path := path or record.test_sentences) is None:
        raise InputError(f"parrotlet has no test sentences in {record.name}: give a file of your own")
    text = unicodedata.normalize("NFC", read_text(path))
    lines = [(number, " ".join(line.split())) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line]
    if not 0 < len(lines) <= MAX_SENTENCES:
        raise InputError(f"{path} has {len(lines)} sentences: give from 1 to {MAX_SENTENCES}, one on each line")
    for number, line in lines:
        if fault := fault_of(line, language):
            raise InputError(f"{path}:{number}: the sentence {fault}")
    return [line for _, line in lines]


def fault_of(text: str, language: str) -> str | None:
    """Why a text cannot be scored, if it cannot."""
    name = language_named(language).name
    if len(text) > _MAX_CHARACTERS or (count := len(units_said(text, language))) > MAX_UNITS:
        return f"is longer than {MAX_UNITS} {unit_name(language)}s: split it"
    # A bundled voice would stand in for another language, and be scored in this one's place.
    sentences = sentences_of(text, language=None, prefer=language, markup="plain", lexicon=None)
    if not count or not any(word.language == language for sentence in sentences for word in sentence.words):
        return f"has no {name} word, and the voice speaks {name}"
    return None


def unit_name(language: str) -> str:
    return language_named(language).error_unit
