"""Readings that the user has settled, by lexicon or by SSML."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from parrotlet.text.english.folding import Folded, fold
from parrotlet.text.english.g2p.endings import with_clitic
from parrotlet.text.english.g2p.transcription import to_phones
from parrotlet.text.english.normalisation import scan, take_ending
from parrotlet.text.english.rule import Said
from parrotlet.text.english.rules import CUE_WORDS
from parrotlet.text.languages import Given
from parrotlet.text.words import Phones, Span


def settle(folded: Folded, given: Sequence[Given]) -> tuple[list[Said], list[Span]]:
    """What is said for each stretch, and what is still unspeakable, now that a stretch may name an emoji."""
    bounds = [[bisect_left(folded.starts, position) for position in stretch.span] for stretch in given]
    limits = [start for start, _ in bounds[1:]] + [len(folded.text)]
    settled = []
    for stretch, (start, end), limit in zip(given, bounds, limits, strict=True):
        written = folded.text[start:end]
        part = Said(start, end, _words(stretch, written))
        if not part.words:
            continue  # a respelling with nothing to say must not hide what is written
        if written.lower() in CUE_WORDS and folded.text.startswith(". ", end, limit):
            part.end += 1  # the stop of an abbreviation
        take_ending(folded.text, part, limit)
        part.given = (stretch.span[0], folded.ends[part.end - 1] if part.end > end else stretch.span[1])
        part.phones = stretch.phones and _with_ending(stretch.phones, folded.text[end : part.end].partition("'")[2])
        settled.append(part)
    return settled, _outside(folded.unspeakable, [part.given for part in settled if part.given])


def _words(given: Given, written: str) -> str:
    if given.phones:
        return _as_usual(written) or "symbol"  # only shown, never pronounced
    if given.respelling is not None:
        return _as_usual(fold(given.respelling).text)
    if given.kind:
        from parrotlet.text.english.say_as import say_as  # which needs the rules for numbers

        return say_as(given.kind, written.strip(), given.format or "", _as_usual) or _as_usual(written)
    return _as_usual(written)


def _as_usual(text: str) -> str:
    return " ".join(part.words for part in scan(text))


def _with_ending(phones: tuple[Phones, ...], clitic: str) -> tuple[Phones, ...]:
    last = phones[-1][-1].symbol[-1]
    ending = with_clitic(last, clitic.lower()) or last
    return (*phones[:-1], phones[-1] + to_phones(ending[1:]))


def _outside(spans: list[Span], covers: list[Span]) -> list[Span]:
    """The parts of the spans that nothing covers. Both lists are in order."""
    left = []
    for start, end in spans:
        index = bisect_right(covers, start, key=lambda cover: cover[1])
        while index < len(covers) and covers[index][0] < end:
            left.append((start, covers[index][0]))
            start = covers[index][1]
            index += 1
        left.append((start, end))
    return [(start, end) for start, end in left if start < end]
