"""Mandarin: from a written sentence to words with their spans and phones."""

from collections.abc import Sequence

from parrotlet.text.languages import Given
from parrotlet.text.mandarin.pinyin import notate, parse
from parrotlet.text.words import Skipped, Word

__all__ = ["notate", "parse", "read"]


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    # Imported here because a lexicon with pinyin in it needs `parse`, even for English.
    from parrotlet.text.mandarin.reading import read_sentence

    return read_sentence(sentence, given)
