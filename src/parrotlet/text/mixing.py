"""Which language a sentence is in, and Mandarin words inside an English one."""

import re
from collections.abc import Sequence

from parrotlet.text.han import han_run, has_han
from parrotlet.text.languages import Given, language_named
from parrotlet.text.words import Skipped, Span, Word

_WORD = re.compile("[A-Za-zＡ-Ｚａ-ｚ]{2,}")


def language_of(sentence: str) -> str | None:
    """The language of a sentence's grammar, which its numbers should follow; None if it has no word to go by."""
    if not (runs := _mandarin_spans(sentence)):
        if "、" in sentence and re.match(r"\d+、", sentence) and len(_WORD.findall(sentence)) <= 6:
            return "zh"  # only Chinese numbers a list in this way
        # The letters of a formula, or a few names among Chinese marks or after a list's number, are no grammar.
        is_bare = (not sentence.isascii() and re.search("[，。、：；！？（）【】《》．①-⑳]", sentence)) or (
            len(sentence) < 60 and re.fullmatch(r"\(?\d+(?:\.\d+)*[.),]?(?: +[A-Z][!-~]*){1,3}(?<![.!?])", sentence)
        )
        is_english = len(_WORD.findall(sentence)) > 3 if is_bare else _WORD.search(sentence)
        return "en" if is_english else None
    # Names and quotations are borrowed freely, so capitalised words and long runs count for less than their size.
    mandarin = sum(min(end - start, 5) for start, end in runs) + 4 * any(mark in sentence for mark in "，。！？：、")
    english = sum(2 if word.islower() else 1 for word in re.findall("[A-Za-z][!-~]*", sentence))
    return "zh" if mandarin >= english else "en"


def read_mixed(sentence: str, language: str, given: Sequence[Given]) -> tuple[list[Word], list[Skipped]]:
    """As a language's `read`. Mandarin reads English words itself; English is helped with Han characters here."""
    runs = _stretches_for_mandarin(sentence, given) if language == "en" else []
    if not runs:
        return language_named(language).read(sentence, given)
    inner = {run: [each for each in given if run[0] <= each.span[0] < run[1]] for run in runs}
    outer = [each for each in given if not any(each in inside for inside in inner.values())]
    stand_ins = [Given(run, respelling="it") for run in runs]
    english, skipped = language_named("en").read(sentence, sorted(outer + stand_ins, key=lambda each: each.span))
    words, ends = [], dict(runs)
    for word in english:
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
        for start, end in _mandarin_spans(sentence)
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


def _mandarin_spans(sentence: str) -> list[Span]:
    """The runs of Han characters, unless they are Japanese."""
    if sentence.isascii() or not re.search("[^\0-\u2027]", sentence):  # curly quotes are no reason to look further
        return []
    spans = [run.span() for run in han_run().finditer(sentence)]
    return [] if _is_japanese(sentence) else spans


def _is_japanese(sentence: str) -> bool:
    """Kana that carry the grammar show Japanese. Among Chinese function words and marks, they are only a name."""
    if not (kana := re.findall("[ぁ-ゖァ-ヺー]+", sentence)):
        return False
    japanese = len(kana) + sum(run[0] in "はがをにでとも" or run.endswith(("ます", "です", "た", "る")) for run in kana)
    simplified = [each for each in "".join(han_run().findall(sentence)) if not each.encode("shift_jis", "ignore")]
    return japanese > len(simplified) + len(re.findall("[的是了我他她在和叫很這們，]", sentence))


def _moved(span: Span, distance: int) -> Span:
    return span[0] + distance, span[1] + distance
