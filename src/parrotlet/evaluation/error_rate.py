"""A transcript against the sentence that was said, in words or, for Mandarin, in toneless syllables."""

import re
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from parrotlet.synthesis.frontend import sentences_of
from parrotlet.text.languages import language_named
from parrotlet.text.words import Span


class Unit(NamedTuple):
    name: str
    span: Span


class Recognition(NamedTuple):
    transcript: str
    errors: int
    """Units changed, lost or added."""
    units: int
    """In the sentence."""
    misheard: list[Span]
    """Those changed or lost, in the sentence."""
    mistaken: list[Span]
    """Those changed or added, in the transcript."""


def compare(sentence: str, transcript: str, language: str) -> Recognition:
    """A sentence that is said as it is written is compared letter for letter, as published error rates are.

    In one with figures or abbreviations, "$4" must equal "four dollars", so both sides are spelled out.
    """
    said, heard = units_said(sentence, language), _units(transcript, language)
    if _names(said) != _names(_units(sentence, language)):
        heard = units_said(transcript, language)
    count = len(said)
    if language_named(language).base == "en":
        said = _nearest_reading(sentence, said, _names(heard))
    edits = Levenshtein.editops(_names(said), _names(heard))
    misheard = {said[edit.src_pos].span for edit in edits if edit.tag != "insert"}
    mistaken = {heard[edit.dest_pos].span for edit in edits if edit.tag != "delete"}
    return Recognition(transcript, len(edits), count, sorted(misheard), sorted(mistaken))


def _nearest_reading(sentence: str, said: list[Unit], heard: list[str]) -> list[Unit]:
    """An abbreviation has several right readings: "i.e." is "that is", "i e" or "ie". Each takes the one heard."""
    words = [list(units) for _, units in groupby(said, lambda unit: unit.span)]
    for index, word in enumerate(words):
        span = word[0].span
        written = _names(_words(sentence[slice(*span)]))
        if (letters := "".join(written)).isalpha() and _names(word) != [letters]:
            readings = [_names(word), written, [letters], [*letters], ["".join(_names(word))]]
            before, after = (
                [unit.name for each in part for unit in each] for part in (words[:index], words[index + 1 :])
            )
            distances = [Levenshtein.distance([*before, *reading, *after], heard) for reading in readings]
            # A shorter reading must not win only because the word was lost.
            found = [at for at, reading in enumerate(readings) if f" {' '.join(reading)} " in f" {' '.join(heard)} "]
            words[index] = [Unit(name, span) for name in readings[min([0, *found], key=distances.__getitem__)]]
    return [unit for word in words for unit in word]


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
    return _syllables(text) if language_named(language).error_unit == "syllable" else _words(text)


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
