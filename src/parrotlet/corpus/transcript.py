"""A transcript as words, read just as it would be for speaking."""

import dataclasses
import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.sax.saxutils import escape

from parrotlet.documents import read_sentences
from parrotlet.errors import InputError
from parrotlet.text.han import HAN, has_han
from parrotlet.text.languages import language_named
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.words import Phone, Word

_GIVEN = re.compile(rf"([{HAN}]|(?<![^\W{HAN}])[^\W{HAN}]+(?:['’][a-z]+)?)\{{([^{{}}\"]+)\}}")
_NOISE = re.compile(r"\[[A-Za-z_-]{2,20}\]|<[A-Za-z_-]{2,20}>")


class Transcript(NamedTuple):
    words: list[Word]
    skipped: list[str]


def read_transcript(text: str, language: str, lexicon: Lexicon | None) -> Transcript:
    """In `read{R EH1 D}`, the braces give the pronunciation that the speaker used. `[cough]` is no word."""
    markup, skipped, text = "plain", _NOISE.findall(text), _NOISE.sub(" ", text)
    if _GIVEN.search(text):
        text, markup = "<speak>" + _GIVEN.sub(r'<phoneme ph="\2">\1</phoneme>', escape(text)) + "</speak>", "ssml"
    words = []
    try:
        for sentence in read_sentences(text, prefer=language, markup=markup, lexicon=lexicon):
            words += ended(sentence.words, ".")
            skipped += [each.written for each in sentence.skipped]
    except InputError as error:  # the user wrote no SSML
        raise InputError(re.sub(r"^SSML line \d+: ", "in braces, ", str(error))) from error
    return Transcript(words, skipped)


def ended(words: list[Word], mark: str) -> list[Word]:
    """With `mark` at the end, unless there is one."""
    return words[:-1] + [dataclasses.replace(last, punctuation=last.punctuation or mark) for last in words[-1:]]


def phone_name(phone: Phone, language: str) -> str:
    """In the language's notation; for Mandarin an initial, or a final with its tone."""
    if phone.symbol.startswith("zh:"):
        return phone.symbol.removeprefix("zh:") + (str(phone.tone - 2) if phone.tone else "")
    return language_named("en" if language == "zh" else language).notate([(phone,)])


def language_of(texts: Iterable[str]) -> str:
    """Mandarin if a third of the transcripts have Chinese characters."""
    chinese = list(map(has_han, texts))
    return "zh" if 3 * sum(chinese) > len(chinese) else "en"
