"""A request's text, read into the parts that engines speak."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Iterator

from parrotlet.documents import is_ssml, read_sentences, script_of
from parrotlet.errors import NothingToSayError
from parrotlet.server.incoming import IncomingText
from parrotlet.server.request import Order
from parrotlet.server.workers import Backlog
from parrotlet.synthesis.pipeline import Part
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.skipped import Omissions
from parrotlet.text.words import Gap, Sentence
from parrotlet.threads import Result, in_order

_LEAST_CLAUSE_WORDS = 4
_READ_FIRST_CHARACTERS = 200  # so that a header can tell all that is skipped; more would delay the first audio
_WORDLESS_SECONDS = 0.2


def parts_of(
    order: Order, text: IncomingText, lexicon: Lexicon | None, backlog: Callable[[], Backlog], omissions: Omissions
) -> Iterator[Part]:
    """What is wrong with a text that is all here comes out before the first part, while a reply can still say so."""
    if text.ended and is_ssml(str(text), order.markup):
        collections.deque(script_of(str(text), order.markup), maxlen=0)
    sentences = read_sentences(
        text,
        language=order.language,
        prefer=order.voice.manifest.language,
        markup=order.markup,
        lexicon=order.lexicon(lexicon),
    )
    sentences = omissions.counting(sentences)
    if text.ended and text.characters <= _READ_FIRST_CHARACTERS:
        sentences = iter(list(sentences))
    if order.delivery.seed is None and backlog().is_crowd:  # a seed promises the same audio under any load
        sentences = _first_clause_apart(sentences)
    has_audio = False
    for part in order.voice.cast.parts(sentences, order.delivery):
        has_audio = has_audio or bool(part.words or part.silence_seconds)
        yield part
    if not text.characters:
        raise NothingToSayError("nothing to say: the text is empty")
    if not has_audio:  # clients that send a sentence at a time drop the rest of a reply at an error, or at no audio
        yield order.voice.cast.silence(_WORDLESS_SECONDS)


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
            yield Sentence(first.words[cut:], first.language, Gap.CLAUSE, voice=first.voice, gender=first.gender)
        else:
            yield first
    yield from sentences
