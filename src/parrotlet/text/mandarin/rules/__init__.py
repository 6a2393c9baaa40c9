"""Turning digits, symbols and Latin letters into what is said. A file holds the rules of one kind."""

import itertools

from parrotlet.text.mandarin.characters import is_han
from parrotlet.text.mandarin.dictionary import character
from parrotlet.text.mandarin.rule import Kind, Rule, Stretch
from parrotlet.text.normalisation import RuleSet

_MARKS = (
    {"，": ",", "、": ",", "。": "."} | {mark: mark for mark in ",!?;…"} | dict.fromkeys("“”‘’\"'「」『』《》〈〉", "")
)
"""Those that need no look at their context."""


def _rules(_: str) -> tuple[Rule, ...]:
    """The first rule to accept wins, so the more particular come first. The last accepts anything."""
    # Many sentences need none, so the first is not kept waiting for them.
    from parrotlet.text.mandarin.rules import arithmetic, codes, dates, latin, quantities, symbols, times

    return (
        *latin.ADDRESS_RULES,
        *times.RULES,
        *dates.RULES,
        *codes.RULES,
        *dates.YEAR_RULES,
        *arithmetic.RULES,
        *latin.MIXED_RULES,
        *quantities.RULES,
        *symbols.UNIT_RULES,
        *latin.RULES,
        *symbols.RULES,
    )


_RULE_SET = RuleSet(_rules)


def scan(text: str, start: int, end: int) -> list[Stretch]:
    """Cuts a part of the folded text into stretches. The rules may look outside it, but take nothing from there."""
    stretches: list[Stretch] = []
    while start < end:
        stop = start
        while stop < end and character(text[stop]):
            stop += 1
        if stop > start:
            stretches.append(Stretch(start, stop, Kind.CHARACTERS))
        elif text[start] in _MARKS:
            stretches.append(Stretch(start, start + 1, Kind.PAUSE, _MARKS[text[start]]))
        elif text[start] != " ":
            stretches += _first_accepted(text, start, end)
        elif _parts_phrases(text, start):
            stretches.append(Stretch(start, start + 1, Kind.PAUSE, ","))
        else:
            start += 1
            continue
        start = stretches[-1].end
    return stretches


def _parts_phrases(text: str, space: int) -> bool:
    """Headings and messages use a space as a comma, but 姓 名 is only spaced out."""
    around = text[max(space - 2, 0) : space] + text[space + 1 : space + 3]
    return len(around) == 4 and all(map(is_han, around))


def _first_accepted(text: str, start: int, end: int) -> list[Stretch]:
    # A rule's `needs` must come before the next Chinese character.
    chunk = text[start] + "".join(itertools.takewhile("\u2e80".__gt__, text[start + 1 : start + 80]))
    accepted = _RULE_SET.apply(text, start, end, chunk, lambda match: match)
    assert accepted  # the last rule accepts anything
    _, match, answer = accepted
    return [Stretch(*match.span(), Kind.EXPRESSION, answer)] if isinstance(answer, str) else answer
