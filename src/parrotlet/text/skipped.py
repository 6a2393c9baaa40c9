"""The one place that tells the user what was left out: how much, where, and why."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from parrotlet.errors import NothingToSayError, ParrotletWarning
from parrotlet.text.words import Sentence, Skipped

Source = str | Callable[[int], str]
"""The text that spans point into, which may be empty if it is not at hand, or a function that names a place in it."""

_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 24
_LINE_END = r"\r\n?|\n"


def reporting_skipped(sentences: Iterable[Sentence], *, need_words: bool, source: Source = "") -> Iterator[Sentence]:
    """Passes the sentences on, and after the last warns once of all that they skipped."""
    omissions, any_words = Omissions(), False
    for sentence in omissions.counting(sentences):
        any_words = any_words or bool(sentence.words)
        yield sentence
    report = omissions.report(source)
    if need_words and not any_words:
        raise NothingToSayError(f"nothing to say: {report or 'the text has no words'}")
    if report:
        # `warn` would remember every message for good, and stay silent about a second text with the same fault.
        warnings.warn_explicit(report, ParrotletWarning, "parrotlet", 0)


@dataclass
class _Tally:
    places: int = 0
    characters: int = 0
    largest: list[Skipped] = field(default_factory=list)


class Omissions:
    """A count for each reason, in memory that does not grow with the text."""

    def __init__(self) -> None:
        self.by_reason: dict[str, _Tally] = {}

    def counting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            for each in sentence.skipped:
                tally = self.by_reason.setdefault(each.reason, _Tally())
                tally.places += 1
                tally.characters += _size(each)
                tally.largest = sorted([*tally.largest, each], key=_size, reverse=True)[:_EXAMPLES]
            yield sentence

    def report(self, source: Source = "", *, quote: bool = True) -> str:
        """One line, which is empty if nothing was skipped. Without `quote`, it holds none of the text."""
        parts = []
        for reason, tally in self.by_reason.items():
            shown = sorted(tally.largest, key=lambda each: each.span)
            part = f"skipped {reason}: " + ", ".join(_described(each, source, quote) for each in shown)
            if tally.places > len(shown):
                part += f" and more ({_amount(tally.characters)} in {tally.places:,} places in all)"
            parts.append(part)
        return "; ".join(parts)


def _described(skipped: Skipped, source: Source, quote: bool) -> str:
    start = skipped.span[0]
    if callable(source):
        place = source(start)
    elif source:
        place = f"line {len(re.findall(_LINE_END, source[:start])) + 1:,}"
    else:
        place = f"offset {start:,}"
    text = " ".join(skipped.written.split())
    opening = text[:_EXAMPLE_CHARACTERS] + "…" * (len(text) > _EXAMPLE_CHARACTERS)
    extent = f"{_amount(_size(skipped))} at {place}"
    return f"{opening!r} ({extent})" if quote else extent


def _size(skipped: Skipped) -> int:
    return skipped.span[1] - skipped.span[0]


def _amount(characters: int) -> str:
    return f"{characters:,} character{'s' * (characters != 1)}"
