"""A request's text, read into the parts that engines speak."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator

from parrotlet.documents import read_sentences, script_of
from parrotlet.server.incoming import IncomingText
from parrotlet.server.order import Order
from parrotlet.server.workers import Backlog
from parrotlet.synthesis.performance import Part
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.script import Passage
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Gap, Sentence
from parrotlet.threads import Result, in_order
from parrotlet.voices.catalogue import bundled_voice

_LEAST_CLAUSE_WORDS = 4


def parts_of(
    order: Order, text: IncomingText, lexicon: Lexicon | None, backlog: Callable[[], Backlog]
) -> Iterator[Part]:
    """What is wrong with a text that is all here comes out before the first part, while a reply can still say so."""
    if text.ended and (order.markup == "ssml" or str(text).lstrip("\ufeff \t\r\n").startswith("<")):
        named = {cue.manner.voice for cue in script_of(str(text), order.markup) if isinstance(cue, Passage)}
        for name in filter(None, named):
            bundled_voice(name)
    sentences = read_sentences(
        text,
        language=order.language,
        prefer=order.voice.manifest.language,
        markup=order.markup,
        lexicon=order.lexicon(lexicon),
    )
    if order.delivery.seed is None and backlog().is_crowd:  # a seed promises the same audio under any load
        sentences = _first_clause_apart(sentences)
    parts = order.voice.cast.parts(reporting_skipped(sentences, need_words=True), order.delivery)
    opening = []
    for part in parts:  # silences alone are nothing to say
        opening.append(part)
        if part.words:
            break
    yield from itertools.chain(opening, parts)


def made_ahead(
    parts: Iterator[Part], make: Callable[[Part], Result], share: Callable[[], int]
) -> Iterator[tuple[Part, Result | None]]:
    """While a request's `share` is several threads, they make its parts, once it has begun to speak."""

    def while_spare(first: Part, threads: int) -> Iterator[Part]:
        yield first
        while share() >= threads and (part := next(parts, None)):
            yield part

    has_begun = False
    for part in parts:
        if has_begun and (threads := share()) > 1:
            yield from in_order(lambda each: (each, make(each)), while_spare(part, threads), threads)
        else:
            yield part, None
        has_begun = has_begun or bool(part.words)


def _first_clause_apart(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """A sentence is planned whole before its first sample, so a crowd is all served sooner if each begins with less."""
    for first in itertools.islice(sentences, 1):
        cuts = range(_LEAST_CLAUSE_WORDS, len(first.words) - _LEAST_CLAUSE_WORDS + 1)
        cut = next((cut for cut in cuts if first.words[cut - 1].punctuation), None)
        if cut and not first.marks:
            yield dataclasses.replace(first, words=first.words[:cut])
            yield Sentence(first.words[cut:], first.language, Gap.CLAUSE, voice=first.voice)
        else:
            yield first
    yield from sentences
