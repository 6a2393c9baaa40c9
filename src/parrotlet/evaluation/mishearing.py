"""A transcript against the sentence that was said, in words or, for Mandarin, in toneless syllables."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from parrotlet.synthesis.reading import sentences_of
from parrotlet.text.words import Span


class Unit(NamedTuple):
    name: str
    span: Span


class Hearing(NamedTuple):
    transcript: str
    errors: int
    """Units changed, lost or added."""
    units: int
    """In the sentence."""
    misheard: list[Span]
    """Those changed or lost, in the sentence."""
    mistaken: list[Span]
    """Those changed or added, in the transcript."""


def compare(sentence: str, transcript: str, language: str) -> Hearing:
    """A sentence that is said as it is written is compared letter for letter, as published error rates are.

    In one with figures or abbreviations, "$4" must equal "four dollars", so both sides are spelled out.
    """
    said, heard = units_said(sentence, language), _units(transcript, language)
    if _names(said) != _names(_units(sentence, language)):
        heard = units_said(transcript, language)
    edits = Levenshtein.editops(_names(said), _names(heard))
    misheard = {said[edit.src_pos].span for edit in edits if edit.tag != "insert"}
    mistaken = {heard[edit.dest_pos].span for edit in edits if edit.tag != "delete"}
    return Hearing(transcript, len(edits), len(said), sorted(misheard), sorted(mistaken))


def units_said(text: str, language: str) -> list[Unit]:
    """With figures and abbreviations spelled out. Each unit of those has the span of the whole written word."""
    sentences = sentences_of(text, language=None, prefer=language, markup="plain", lexicon=None)
    words = [word for sentence in sentences for word in sentence.words]
    spans: list[Span] = []
    for word in words:
        start, end = word.span
        as_written = word.spoken.lower() == text[start:end].lower() and len(word.spoken) == end - start
        spans += [(at, at + 1) for at in range(start, end)] if as_written else [word.span] * len(word.spoken)
        spans.append(word.span)
    units = _units(" ".join(word.spoken for word in words), language)
    return [Unit(name, (spans[start][0], spans[end - 1][1])) for name, (start, end) in units]


def _units(text: str, language: str) -> list[Unit]:
    return _syllables(text) if language == "zh" else _words(text)


def _words(text: str) -> list[Unit]:
    found = re.finditer("[A-Za-z0-9]+(?:['’]+[A-Za-z0-9]+)*", text)
    return [Unit(re.sub("['’]", "", word[0].lower()), word.span()) for word in found]


def _syllables(text: str) -> list[Unit]:
    """By pypinyin, which knows both scripts that Whisper writes, and shares no fault with the reader under test."""
    from pypinyin import lazy_pinyin

    places = [letter.start() for letter in re.finditer(r"\w", text)]
    letters, units, start = "".join(text[place] for place in places), [], 0
    for name in lazy_pinyin(letters):
        end = start + (len(name) if letters.startswith(name, start) else 1)  # a run with no pinyin comes back whole
        units.append(Unit(name, (places[start], places[end - 1] + 1)))
        start = end
    return units


def _names(units: list[Unit]) -> list[str]:
    return [unit.name for unit in units]
