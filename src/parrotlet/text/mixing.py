"""Which language a sentence is in, and Mandarin words inside an English one."""

import re
from collections.abc import Sequence

from parrotlet.text.han import han_run
from parrotlet.text.languages import Given, language_named
from parrotlet.text.words import Skipped, Span, Word


def language_of(sentence: str) -> str | None:
    """The language of a sentence's grammar, which its numbers should follow; None if it has no letter to go by."""
    if not (runs := _mandarin_spans(sentence)):
        return "en" if re.search("[A-Za-zＡ-Ｚａ-ｚ]", sentence) else None
    # Names and quotations are borrowed freely, so capitalised words and long runs count for less than their size.
    mandarin = sum(min(end - start, 5) for start, end in runs) + 4 * any(mark in sentence for mark in "，。！？：、")
    english = sum(2 if word.islower() else 1 for word in re.findall("[A-Za-z][!-~]*", sentence))
    return "zh" if mandarin >= english else "en"


def read_mixed(sentence: str, language: str, given: Sequence[Given]) -> tuple[list[Word], list[Skipped]]:
    """As a language's `read`. Mandarin reads English words itself; English is helped with Han characters here."""
    if language != "en" or not (runs := _mandarin_spans(sentence)):
        return language_named(language).read(sentence, given)
    runs = [
        (start, end)
        for start, end in runs
        if not any(left < start < right or left < end < right for left, right in (each.span for each in given))
    ]
    inner = {run: [each for each in given if run[0] <= each.span[0] < run[1]] for run in runs}
    outer = [each for each in given if not any(each in inside for inside in inner.values())]
    stand_ins = [Given(run, respelling="it") for run in runs]
    english, skipped = language_named("en").read(sentence, sorted(outer + stand_ins, key=lambda each: each.span))
    words = []
    for word in english:
        if word.span not in inner:
            words.append(word)
            continue
        start, end = word.span
        inside = [each._replace(span=_moved(each.span, -start)) for each in inner[word.span]]
        mandarin, unknown = language_named("zh").read(sentence[start:end], inside)
        for each in mandarin:
            each.span = _moved(each.span, start)
        if mandarin:
            mandarin[-1].punctuation = word.punctuation
        words += mandarin
        skipped += [each._replace(span=_moved(each.span, start)) for each in unknown]
    return words, sorted(skipped, key=lambda each: each.span)


def _mandarin_spans(sentence: str) -> list[Span]:
    """The runs of Han characters, unless kana show them to be Japanese."""
    if sentence.isascii() or not re.search("[^\0-\u2027]", sentence):  # curly quotes are no reason to look further
        return []
    spans = [run.span() for run in han_run().finditer(sentence)]
    kana = len(re.findall("[ぁ-ゖァ-ヺ]", sentence))
    return spans if 4 * kana <= sum(end - start for start, end in spans) else []


def _moved(span: Span, distance: int) -> Span:
    return span[0] + distance, span[1] + distance
