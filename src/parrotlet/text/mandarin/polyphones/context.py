"""Readings that the words beside a polyphone settle. `data/contexts.txt` lists them, and explains its form."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.text.mandarin.utterance import Utterance

_PATH = Path(__file__).parent.parent / "data" / "contexts.txt"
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
    """The text on one side of a position, as far as a mark or `_REACH`. A `v` is added if a main verb follows."""
    edge = position + step
    while utterance.tags[edge] and abs(edge - position) <= _REACH:
        edge += step
    if step < 0:
        return utterance.text[edge + 1 : position]
    verbs = (at for at in range(utterance.words[position + 1].stop, edge) if utterance.tags[at] == "v")
    has_verb = any(utterance.text[utterance.words[at].stop] != "的" for at in verbs)  # with 的 it is an attribute
    return utterance.text[position + 1 : edge] + "v" * has_verb


def _neighbours(utterance: Utterance, position: int, step: int) -> tuple[str, ...]:
    """Every cue that fits one side of a position. No cue holds a mark, so the text need not be cut at one."""
    near, text = position + step, utterance.text
    if not utterance.tags[near]:
        return "|", text[near]
    if utterance.tags[near] == "en":
        return "en", "n", "n2"
    tag = utterance.tag_beside(position, step)
    beside = text[near : near + 3] if step > 0 else text[max(0, position - 3) : position]
    cues = tag, tag[:1], text[near], beside[:2] if step > 0 else beside[-2:], beside
    if near in utterance.words[position]:
        return *cues, "+"
    word = utterance.word(near)
    return *cues, "=" + word, tag[:1] + "12"[len(word) > 1]


def reading_in_context(utterance: Utterance, start: int, end: int) -> list[str] | None:
    """The syllables that the first fitting rule gives to a character or word, if any does."""
    word = utterance.text[start:end]
    if word not in lines_by_word():
        return None
    before, after = _neighbours(utterance, start, -1), _neighbours(utterance, end - 1, 1)

    def is_in_clause(cues: Sequence[str], position: int, step: int) -> bool:
        return bool(cues) and any(map(_clause(utterance, position, step).__contains__, cues))

    for syllables, left, right in _rules(word):
        if (not left.adjacent or not left.adjacent.isdisjoint(before) or is_in_clause(left.distant, start, -1)) and (
            not right.adjacent or not right.adjacent.isdisjoint(after) or is_in_clause(right.distant, end - 1, 1)
        ):
            return syllables
    return None
