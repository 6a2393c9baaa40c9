"""Readings that the words beside a polyphone settle. `data/contexts.txt` lists them, and explains its form."""

import functools
from pathlib import Path
from typing import NamedTuple

from parrotlet.text.mandarin.utterance import Utterance

_PATH = Path(__file__).parent.parent / "data" / "contexts.txt"
_LONGEST_NEIGHBOUR = 3
_REACH = 10


class _Side(NamedTuple):
    adjacent: frozenset[str]
    distant: tuple[str, ...]


class _Rule(NamedTuple):
    syllables: list[str]
    before: _Side
    after: _Side


@functools.cache
def lines_by_word() -> dict[str, list[str]]:
    """The file's lines by their first field, which is a character, a word or the name of a class."""
    lines: dict[str, list[str]] = {}
    for line in _PATH.read_text(encoding="utf-8").replace("\n    ", " ").splitlines():
        if line and not line.startswith("#"):
            word, _, rest = line.partition(" ")
            lines.setdefault(word, []).append(rest)
    return lines


def _side(cues: str) -> _Side:
    listed = [
        cue for field in cues.split() for cue in (lines_by_word()[field][0].split() if field[0] == "$" else [field])
    ]
    return _Side(frozenset(listed), tuple(cue[1:] for cue in listed if cue[0] == "…"))


@functools.cache
def _rules(word: str) -> list[_Rule]:
    rules = []
    for line in lines_by_word()[word]:
        reading, _, cues = line.partition(":")
        before, _, after = cues.partition("_")
        rules.append(_Rule(reading.split(), _side(before), _side(after)))
    return rules


def _clause(utterance: Utterance, position: int, step: int) -> str:
    """The text on one side of a position, as far as a mark or `_REACH`."""
    edge = position + step
    while utterance.tags[edge] and abs(edge - position) <= _REACH:
        edge += step
    return utterance.text[position + 1 : edge] if step > 0 else utterance.text[edge + 1 : position]


def _neighbours(utterance: Utterance, position: int, step: int, clause: str) -> set[str]:
    if not clause:
        return {"|"}
    tag = utterance.tag_beside(position, step)
    sizes = range(1, _LONGEST_NEIGHBOUR + 1)
    found = {tag, tag[:1], *(clause[:size] if step > 0 else clause[-size:] for size in sizes)}
    if position + step in utterance.words[position]:
        return found | {"+"}
    return found | {f"={utterance.word(position + step)}", f"{tag[:1]}{min(len(utterance.words[position + step]), 2)}"}


def _holds(side: _Side, neighbours: set[str], clause: str) -> bool:
    return not side.adjacent or not neighbours.isdisjoint(side.adjacent) or any(cue in clause for cue in side.distant)


def reading_in_context(utterance: Utterance, start: int, end: int) -> list[str] | None:
    """The syllables that the first fitting rule gives to a character or word, if any does."""
    word = utterance.text[start:end]
    if word not in lines_by_word():
        return None
    left, right = _clause(utterance, start, -1), _clause(utterance, end - 1, 1)
    before, after = _neighbours(utterance, start, -1, left), _neighbours(utterance, end - 1, 1, right)
    for rule in _rules(word):
        if _holds(rule.before, before, left) and _holds(rule.after, after, right):
            return rule.syllables
    return None
