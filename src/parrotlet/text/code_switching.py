"""Code-switching: Mandarin words inside a sentence in another script."""

from collections.abc import Sequence

from parrotlet.text.han import has_han
from parrotlet.text.language_id import is_latin, mandarin_spans
from parrotlet.text.languages import HAN, Given, Language, language_named
from parrotlet.text.words import Skipped, Span, Word


def read_mixed(sentence: str, language: Language, given: Sequence[Given]) -> tuple[list[Word], list[Skipped]]:
    """As a language's `read`. Mandarin reads English words itself; others get help with Han characters here."""
    runs = (
        _stretches_for_mandarin(sentence, given) if language.script != HAN and (given or not is_latin(sentence)) else []
    )
    if not runs:
        return language.read(sentence, given)
    inner = {run: [each for each in given if run[0] <= each.span[0] < run[1]] for run in runs}
    outer = [each for each in given if not any(each in inside for inside in inner.values())]
    stand_ins = [Given(run, respelling="it") for run in runs]
    host, skipped = language.read(sentence, sorted(outer + stand_ins, key=lambda each: each.span))
    words, ends = [], dict(runs)
    for word in host:
        start = word.span[0]
        if (end := ends.get(start)) is None:
            words.append(word)
            continue
        inside = [each._replace(span=_moved(each.span, -start)) for each in inner[start, end]]
        mandarin, unknown = language_named("zh").read(sentence[start:end], inside)
        for each in mandarin:
            each.span = _moved(each.span, start)
        if mandarin:
            _end_like(mandarin[-1], word, sentence)
        words += mandarin
        skipped += [each._replace(span=_moved(each.span, start)) for each in unknown]
    return words, sorted(skipped, key=lambda each: each.span)


def _end_like(word: Word, stand_in: Word, sentence: str) -> None:
    """English gave the stand-in its pause, and perhaps an ending or an abbreviation's stop: 北京's."""
    word.punctuation = stand_in.punctuation
    if "'" in stand_in.spoken:
        word.spoken += stand_in.spoken.removeprefix("it")
        word.phones += (stand_in.phones[0][-1:],)
    word.span = start, end = word.span[0], stand_in.span[1] if stand_in.written[-1].isascii() else word.span[1]
    word.written = sentence[start:end]


def _stretches_for_mandarin(sentence: str, given: Sequence[Given]) -> list[Span]:
    """What the user has said in Mandarin, and the runs of Han characters that no reading of theirs cuts across."""
    runs = [
        (start, end)
        for start, end in mandarin_spans(sentence)
        if not any(_cuts(each.span, start, end) for each in given)
    ]
    return runs + [
        each.span
        for each in given
        if _is_mandarin(each) and not any(start < each.span[1] and each.span[0] < end for start, end in runs)
    ]


def _cuts(span: Span, start: int, end: int) -> bool:
    return span[0] < start < span[1] or span[0] < end < span[1]


def _is_mandarin(given: Given) -> bool:
    return has_han(given.respelling or "") or any(group[0].symbol.startswith("zh:") for group in given.phones or ())


def _moved(span: Span, distance: int) -> Span:
    return span[0] + distance, span[1] + distance
