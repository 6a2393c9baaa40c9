"""The steps from a sentence to its words."""

import itertools
from collections.abc import Sequence

from parrotlet.text.languages import Given
from parrotlet.text.mandarin.pinyin import is_mandarin, phones_of
from parrotlet.text.mandarin.polyphones import choose_readings
from parrotlet.text.mandarin.sandhi import apply_sandhi
from parrotlet.text.mandarin.tokens import Token, tokenize
from parrotlet.text.mandarin.utterance import Utterance
from parrotlet.text.words import Skipped, Word


def read_sentence(sentence: str, given: Sequence[Given]) -> tuple[list[Word], list[Skipped]]:
    tokens = tokenize(sentence, given)
    utterance = Utterance(tokens)
    choose_readings(utterance)
    apply_sandhi(utterance)
    groups: list[list[Token]] = []  # the tokens of each written word
    marks: list[str] = []
    for token, place in zip(tokens, utterance.places, strict=True):
        if token.entry:
            syllables = utterance.syllables[place.start : place.stop]
            token.phones = (tuple([phone for syllable in syllables for phone in phones_of(syllable)]),)
            if syllables[0] == "r5" and groups and _takes_erhua(groups[-1][-1], token):
                _add_erhua(groups[-1][-1], token)
                continue
        if token.phones and groups and groups[-1][0].span == token.span:
            groups[-1].append(token)
            marks[-1] = ""
        elif token.phones:
            groups.append([token])
            marks.append("")
        elif token.punctuation and marks and marks[-1] in ("", ","):
            marks[-1] = token.punctuation
    return [_word(group, mark, sentence) for group, mark in zip(groups, marks, strict=True)], _skipped(tokens, sentence)


def _takes_erhua(host: Token, suffix: Token) -> bool:
    """A stretch that the user settled stays a word of its own."""
    return host.entry is not None and (host.span == suffix.span or not (host.given or suffix.given))


def _add_erhua(host: Token, suffix: Token) -> None:
    host.span = (host.span[0], suffix.span[1])
    host.spoken += suffix.spoken
    host.phones = (host.phones[0] + suffix.phones[0],)


def _word(tokens: list[Token], mark: str, sentence: str) -> Word:
    start, end = tokens[0].span[0], tokens[-1].span[1]
    spoken, phones, guessed = tokens[0].spoken, tokens[0].phones, tokens[0].guessed
    if len(tokens) > 1:
        spoken += "".join(
            " " * (a.spoken.isascii() and b.spoken.isascii()) + b.spoken for a, b in itertools.pairwise(tokens)
        )
        phones = tuple(group for token in tokens for group in token.phones)
        guessed = any(token.guessed for token in tokens)
    language = "zh" if any(map(is_mandarin, phones)) else "en"
    return Word(sentence[start:end], (start, end), spoken, phones, language, mark, guessed)


def _skipped(tokens: Sequence[Token], sentence: str) -> list[Skipped]:
    """A run of unspeakable characters is reported once."""
    spans: list[tuple[int, int]] = []
    continues = False
    for token in tokens:
        if token.skipped:
            spans.append((spans.pop()[0] if continues else token.span[0], token.span[1]))
        continues = token.skipped
    return [Skipped(sentence[start:end], (start, end)) for start, end in spans]
