"""A sentence as a row of tokens: Mandarin words that await their syllables, finished words, and marks."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from parrotlet.text.languages import Given, language_named
from parrotlet.text.mandarin.characters import Folded, fold
from parrotlet.text.mandarin.dictionary import Headword, segment
from parrotlet.text.mandarin.rule import Kind, Stretch
from parrotlet.text.mandarin.rules import scan
from parrotlet.text.mandarin.rules.numerals import LEVEL_ONE
from parrotlet.text.words import Phones, Span


@dataclasses.dataclass(slots=True)
class TextToken:
    """Neighbours with the same span make one written word."""

    span: Span
    text: str
    """As context for its neighbours: folded, and simplified."""
    spoken: str = ""
    entry: Headword | None = None
    """For a Mandarin word whose syllables are still to be chosen."""
    phones: tuple[Phones, ...] = ()
    """For a word that is English, or settled by the user."""
    level: Sequence[int] = ()
    """Where in the word 一 keeps its first tone."""
    punctuation: str = ""
    guessed: bool = False
    skipped: bool = False
    given: bool = False


def tokenize(sentence: str, given: Sequence[Given]) -> list[TextToken]:
    folded = _fold(sentence)
    tokens: list[TextToken] = []
    position = 0
    for stretch in given:
        start, end = (bisect.bisect_left(folded.positions, edge) for edge in stretch.span)
        tokens += _tokens(folded, scan(folded.text, position, start))
        tokens += _given(sentence, stretch, folded, start, end)
        position = end
    tokens += _tokens(folded, scan(folded.text, position, len(folded.text)))
    return tokens


def _fold(source: str) -> Folded:
    text, shown, positions = fold(source)
    if any(part[:3].isdecimal() for part in text.split("，")[1:]):
        from parrotlet.text.mandarin.rules.quantities import with_digit_groups  # the rules load when first needed

        text = with_digit_groups(text)
    return Folded(text, shown, positions)


def _given(sentence: str, given: Given, folded: Folded, start: int, end: int) -> list[TextToken]:
    text = folded.text[start:end]
    if given.phones:
        spoken = given.respelling or folded.shown[start:end]
        return [TextToken(given.span, text, spoken, phones=given.phones, given=True)]
    if given.respelling is not None:
        tokens = tokenize(given.respelling, ())
    elif given.kind:
        from parrotlet.text.mandarin.rules.say_as import scan_as

        part = _fold(sentence[slice(*given.span)])
        after_di = folded.text.endswith("第", 0, start)
        tokens = list(_tokens(part, scan_as(part.text, given.kind, given.format, after_di=after_di)))
    else:
        tokens = list(_tokens(folded, scan(folded.text, start, end)))
    if text and not any(token.spoken for token in tokens):
        return [TextToken(given.span, text, skipped=True)]
    for token in tokens:
        token.span, token.given = given.span, True
    return tokens


def _tokens(folded: Folded, stretches: list[Stretch]) -> Iterator[TextToken]:
    _, shown, positions = folded
    for stretch in _joined(folded.text, stretches):
        span = _span(folded, stretch.start, stretch.end)
        if stretch.kind is Kind.CHARACTERS:
            start = stretch.start
            for entry in segment(folded.text[stretch.start : stretch.end]):
                end = start + len(entry.word)
                yield TextToken((positions[start], positions[end - 1] + 1), entry.word, shown[start:end], entry)
                start = end
        elif stretch.kind is Kind.EXPRESSION:
            yield from _expression(stretch.text, span)
        elif stretch.kind in (Kind.ENGLISH, Kind.LETTERS):
            yield from _english(folded, stretch)
        else:
            text = folded.text[stretch.start : stretch.end] or stretch.text
            yield TextToken(span, text, punctuation=stretch.text, skipped=stretch.kind is Kind.SKIPPED)


def _span(folded: Folded, start: int, end: int) -> Span:
    stop = folded.positions[end - 1] + 1
    return (folded.positions[start] if start < end else stop), stop


def _joined(text: str, stretches: list[Stretch]) -> Iterator[Stretch]:
    """With English words that only a space parts made one stretch, so that they are read as a phrase."""
    index = 0
    while index < len(stretches):
        first = last = stretches[index]
        index += 1
        while last.kind is Kind.ENGLISH and index < len(stretches) and _continues(text, last, stretches[index]):
            last = stretches[index]
            index += 1
        yield first if last is first else Stretch(first.start, last.end, Kind.ENGLISH, text[first.start : last.end])


def _continues(text: str, last: Stretch, stretch: Stretch) -> bool:
    as_written = all(part.text == text[part.start : part.end] for part in (last, stretch))
    return stretch.kind is Kind.ENGLISH and as_written and text[last.end : stretch.start] == " "


def _expression(spoken: str, span: Span) -> Iterator[TextToken]:
    for group in spoken.split():
        plain = group.replace(LEVEL_ONE, "一")
        entries = segment(plain)
        # The rule's own spaces tell the words; the dictionary is asked only for their syllables.
        syllables = tuple(itertools.chain.from_iterable(entry.syllables for entry in entries))
        level = [index for index, character in enumerate(group) if character == LEVEL_ONE]
        yield TextToken(span, plain, plain, Headword(plain, 0, entries[0].tag, syllables), level=level)


def _english(folded: Folded, stretch: Stretch) -> Iterator[TextToken]:
    spelled = stretch.kind is Kind.LETTERS or len(stretch.text) == 1
    words, skipped = language_named("en").read(
        stretch.text, [Given((0, len(stretch.text)), kind="characters")] * spelled
    )

    def placed(span: Span) -> Span:
        if len(stretch.text) != stretch.end - stretch.start:  # "at" for @
            return _span(folded, stretch.start, stretch.end)
        return _span(folded, stretch.start + span[0], stretch.start + span[1])

    tokens = [TextToken(placed(w.span), w.written, w.spoken, phones=w.phones, guessed=w.guessed) for w in words]
    tokens += [TextToken(placed(part.span), part.written, skipped=True) for part in skipped]
    yield from sorted(tokens, key=lambda token: token.span)
