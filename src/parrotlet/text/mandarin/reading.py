"""The steps from a sentence to its words."""

import functools
import itertools
from collections.abc import Sequence

from parrotlet.text.languages import Given
from parrotlet.text.mandarin.pinyin import is_mandarin, phones_of
from parrotlet.text.mandarin.polyphones import choose_readings
from parrotlet.text.mandarin.sandhi import apply_sandhi
from parrotlet.text.mandarin.tokenizer import TextToken, tokenize
from parrotlet.text.mandarin.utterance import Utterance
from parrotlet.text.words import Phones, Skipped, Word


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    tokens = tokenize(sentence, given)
    utterance = Utterance(tokens)
    choose_readings(utterance)
    apply_sandhi(utterance)
    words: list[Word] = []
    last = None  # the token that the last word ends with
    for token, place in zip(tokens, utterance.places, strict=True):
        if token.entry:
            syllables = utterance.syllables[place.start : place.stop]
            token.phones = _phones(*syllables)
            if syllables[0] == "r5" and last and _takes_erhua(last, token):
                _extend(words[-1], token, sentence, erhua=True)
                continue
        if not token.phones:
            if token.punctuation and words and words[-1].punctuation in ("", ","):
                words[-1].punctuation = token.punctuation
        elif last and words[-1].span == token.span:
            words[-1].spoken += " " * (last.spoken.isascii() and token.spoken.isascii())
            _extend(words[-1], token, sentence, erhua=False)
            last = token
        else:
            start, end = token.span
            written = sentence[start:end]
            words.append(Word(written, token.span, token.spoken, token.phones, _language(token), "", token.guessed))
            last = token
    return words, _skipped(tokens, sentence)


@functools.lru_cache(maxsize=1 << 14)
def _phones(*syllables: str) -> tuple[Phones, ...]:
    return (tuple(itertools.chain.from_iterable(map(phones_of, syllables))),)


def _language(token: TextToken) -> str:
    return "zh" if token.entry or any(map(is_mandarin, token.phones)) else "en"


def _takes_erhua(host: TextToken, suffix: TextToken) -> bool:
    """A stretch that the user settled stays a word of its own."""
    return host.entry is not None and (host.span == suffix.span or not (host.given or suffix.given))


def _extend(word: Word, token: TextToken, sentence: str, *, erhua: bool) -> None:
    """Erhua joins the syllable before it. Any other token is one more spoken word for the same written one."""
    word.span = start, end = word.span[0], token.span[1]
    word.written = sentence[start:end]
    word.spoken += token.spoken
    word.phones = (*word.phones[:-1], word.phones[-1] + token.phones[0]) if erhua else word.phones + token.phones
    word.language = "zh" if "zh" in (word.language, _language(token)) else "en"
    word.guessed |= token.guessed
    word.punctuation = ""


def _skipped(tokens: Sequence[TextToken], sentence: str) -> list[Skipped]:
    """A run of unspeakable characters is reported once."""
    spans: list[tuple[int, int]] = []
    continues = False
    for token in tokens:
        if token.skipped:
            spans.append((spans.pop()[0] if continues else token.span[0], token.span[1]))
        continues = token.skipped
    return [Skipped(sentence[start:end], (start, end)) for start, end in spans]
