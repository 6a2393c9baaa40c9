"""A sentence as a row of tokens: Mandarin words that await their syllables, finished words, and marks."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from parrotlet.text.languages import Given, language_named
from parrotlet.text.mandarin.characters import Folded, fold
from parrotlet.text.mandarin.dictionary import Entry, segment
from parrotlet.text.mandarin.rules import scan
from parrotlet.text.mandarin.rules.declared import scan_as
from parrotlet.text.mandarin.rules.numerals import LEVEL_ONE
from parrotlet.text.mandarin.rules.pieces import Kind, Piece
from parrotlet.text.mandarin.rules.quantities import with_digit_groups
from parrotlet.text.words import Phones, Span


@dataclasses.dataclass(slots=True)
class Token:
    """Neighbours with the same span make one written word."""

    span: Span
    text: str
    """As context for its neighbours: folded, and simplified."""
    spoken: str = ""
    entry: Entry | None = None
    """For a Mandarin word whose syllables are still to be chosen."""
    phones: tuple[Phones, ...] = ()
    """For a word that is English, or settled by the user."""
    level: Sequence[int] = ()
    """Where in the word 一 keeps its first tone."""
    punctuation: str = ""
    guessed: bool = False
    skipped: bool = False
    given: bool = False


def tokenize(sentence: str, given: Sequence[Given]) -> list[Token]:
    folded = _fold(sentence)
    tokens: list[Token] = []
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
    return Folded(with_digit_groups(text), shown, positions)


def _given(sentence: str, given: Given, folded: Folded, start: int, end: int) -> list[Token]:
    text = folded.text[start:end]
    if given.phones:
        spoken = given.respelling or folded.shown[start:end]
        return [Token(given.span, text, spoken, phones=given.phones, given=True)]
    if given.respelling is not None:
        tokens = tokenize(given.respelling, ())
    elif given.kind:
        part = _fold(sentence[slice(*given.span)])
        after_di = folded.text.endswith("第", 0, start)
        tokens = list(_tokens(part, scan_as(part.text, given.kind, given.format, after_di=after_di)))
    else:
        tokens = list(_tokens(folded, scan(folded.text, start, end)))
    if text and not any(token.spoken for token in tokens):
        return [Token(given.span, text, skipped=True)]
    for token in tokens:
        token.span, token.given = given.span, True
    return tokens


def _tokens(folded: Folded, pieces: list[Piece]) -> Iterator[Token]:
    _, shown, positions = folded
    for piece in _joined(folded.text, pieces):
        span = _span(folded, piece.start, piece.end)
        if piece.kind is Kind.CHARACTERS:
            start = piece.start
            for entry in segment(folded.text[piece.start : piece.end]):
                end = start + len(entry.word)
                yield Token((positions[start], positions[end - 1] + 1), entry.word, shown[start:end], entry)
                start = end
        elif piece.kind is Kind.EXPRESSION:
            yield from _expression(piece.text, span)
        elif piece.kind in (Kind.ENGLISH, Kind.LETTERS):
            yield from _english(folded, piece)
        else:
            text = folded.text[piece.start : piece.end] or piece.text
            yield Token(span, text, punctuation=piece.text, skipped=piece.kind is Kind.SKIPPED)


def _span(folded: Folded, start: int, end: int) -> Span:
    stop = folded.positions[end - 1] + 1
    return (folded.positions[start] if start < end else stop), stop


def _joined(text: str, pieces: list[Piece]) -> Iterator[Piece]:
    """With English words that only a space parts made one piece, so that they are read as a phrase."""
    index = 0
    while index < len(pieces):
        first = last = pieces[index]
        index += 1
        while last.kind is Kind.ENGLISH and index < len(pieces) and _continues(text, last, pieces[index]):
            last = pieces[index]
            index += 1
        yield first if last is first else Piece(first.start, last.end, Kind.ENGLISH, text[first.start : last.end])


def _continues(text: str, last: Piece, piece: Piece) -> bool:
    as_written = all(part.text == text[part.start : part.end] for part in (last, piece))
    return piece.kind is Kind.ENGLISH and as_written and text[last.end : piece.start] == " "


def _expression(spoken: str, span: Span) -> Iterator[Token]:
    for group in spoken.split():
        plain = group.replace(LEVEL_ONE, "一")
        entries = segment(plain)
        # The rule's own spaces tell the words; the dictionary is asked only for their syllables.
        syllables = tuple(itertools.chain.from_iterable(entry.syllables for entry in entries))
        level = [index for index, character in enumerate(group) if character == LEVEL_ONE]
        yield Token(span, plain, plain, Entry(plain, 0, entries[0].tag, syllables), level=level)


def _english(folded: Folded, piece: Piece) -> Iterator[Token]:
    spelled = piece.kind is Kind.LETTERS or len(piece.text) == 1
    words, skipped = language_named("en").read(piece.text, [Given((0, len(piece.text)), kind="characters")] * spelled)

    def placed(span: Span) -> Span:
        if len(piece.text) != piece.end - piece.start:  # "at" for @
            return _span(folded, piece.start, piece.end)
        return _span(folded, piece.start + span[0], piece.start + span[1])

    tokens = [Token(placed(w.span), w.written, w.spoken, phones=w.phones, guessed=w.guessed) for w in words]
    tokens += [Token(placed(part.span), part.written, skipped=True) for part in skipped]
    yield from sorted(tokens, key=lambda token: token.span)
