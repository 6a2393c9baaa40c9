"""Pronounces the words of a sentence, each in the light of its neighbours."""

import functools
from collections.abc import Callable, Sequence

from parrotlet.text.english.g2p.accents import unaccented
from parrotlet.text.english.g2p.capitals import is_in_capitals, say_capitals
from parrotlet.text.english.g2p.context import Pronounced, SpokenWord
from parrotlet.text.english.g2p.derivation import LONGEST_WORD, PREFIXES
from parrotlet.text.english.g2p.dictionary import dictionary
from parrotlet.text.english.g2p.function_words import FUNCTION_WORDS, form_of
from parrotlet.text.english.g2p.homographs import NEARBY, is_homograph, say_homograph
from parrotlet.text.english.g2p.letters import noise, spelled
from parrotlet.text.english.g2p.phrases import is_in_a_phrase, say_in_phrase
from parrotlet.text.english.g2p.transcription import (
    PRIMARY,
    SECONDARY,
    VOWELS,
    demoted,
    from_phones,
    stressed,
    to_phones,
)
from parrotlet.text.english.g2p.word import Sounds, say

_REMEMBERED_WORDS = 20_000
_LONGEST_SAID = 200
"""Letters. Anything longer is no word, and is spelled, which costs far less than guessing."""
_OPENING_VOWELS = frozenset(VOWELS) - {"ɐ"}  # the voices learned "to a" with the weak "to"
_ANY_PHONES = to_phones("t")


_InContext = Callable[[Sequence[SpokenWord], int, bool], Pronounced]
"""Pronounces the token at a place, knowing whether a vowel follows it."""


def pronounce(tokens: Sequence[SpokenWord]) -> list[Pronounced]:
    """The phones of each spoken word of one sentence."""
    results = []
    result = Pronounced(_ANY_PHONES, False)
    at = len(tokens)
    for text, _, spell, phones in reversed(tokens):  # as "the" and "to" depend on the sound after them
        at -= 1
        if phones:
            result = Pronounced(phones, False)
        elif spell:
            result = _pronounced(spelled(unaccented(text)), False)
        else:
            alone = _remembered(text) if len(text) <= LONGEST_WORD else _alone(text)
            result = alone(tokens, at, result.phones[0].symbol in _OPENING_VOWELS) if callable(alone) else alone
        results.append(result)
    return results[::-1]


def _alone(word: str) -> Pronounced | _InContext:
    usual = _outside_phrases(word)
    return functools.partial(_in_phrase_or, usual) if is_in_a_phrase(word) else usual


def _in_phrase_or(
    usual: Pronounced | _InContext, tokens: Sequence[SpokenWord], at: int, before_vowel: bool
) -> Pronounced:
    if sounds := say_in_phrase(tokens, at):
        return _pronounced(sounds, False)
    return usual(tokens, at, before_vowel) if callable(usual) else usual


def _outside_phrases(word: str) -> Pronounced | _InContext:
    if "-" in word:
        return lambda tokens, at, _: _pronounced(*_hyphenated(tokens, at))
    if len(word) > _LONGEST_SAID:
        return Pronounced(to_phones(spelled(unaccented(word))), True)
    if is_homograph(word):
        return lambda tokens, at, _: _pronounced(*say_homograph(tokens, at))
    if is_in_capitals(word):
        return _capitals
    if word.lower() in FUNCTION_WORDS:
        listed = say(word.lower()).transcription
        return lambda tokens, at, before_vowel: _pronounced(form_of(tokens, at, listed, before_vowel), False)
    sounds, guessed = say(word)
    return Pronounced(to_phones(sounds if word.islower() else stressed(sounds, SECONDARY)), guessed)


_remembered = functools.lru_cache(_REMEMBERED_WORDS)(_alone)


@functools.lru_cache(1024)
def _pronounced(transcription: str, guessed: bool) -> Pronounced:
    return Pronounced(to_phones(transcription), guessed)


def _capitals(tokens: Sequence[SpokenWord], at: int, _: bool) -> Pronounced:
    sounds, guessed = say_capitals(tokens, at)
    return _pronounced(stressed(sounds), guessed)


def _drawn_out_noise(parts: list[str]) -> str | None:
    """Sh-h-h, hm-m."""
    repeats_a_letter = all(part[0] in parts[0].lower() for part in parts[1:])
    return noise("".join(parts)) if repeats_a_letter else None


def _hyphenated(tokens: Sequence[SpokenWord], at: int) -> Sounds:
    token = tokens[at]
    parts = [part for part in token.text.split("-") if part.strip("'")]
    if sounds := dictionary().any_case(unaccented(token.text)) or _drawn_out_noise(parts):
        return Sounds(sounds)
    inside = [*(SpokenWord(part, "-") for part in parts[:-1]), SpokenWord(parts[-1], token.punctuation)]
    # The neighbours are only context, so they are given phones to spare pronouncing them again.
    reach = NEARBY if any(is_homograph(part) or is_in_a_phrase(part) or is_in_capitals(part) for part in parts) else 1
    before, after = (
        [SpokenWord(near.text, near.punctuation, near.spell, _ANY_PHONES) for near in side]
        for side in (tokens[max(0, at - reach) : at], tokens[at + 1 : at + 1 + reach])
    )
    results = pronounce([*before, *inside, *after])[len(before) : len(before) + len(parts)]
    pieces = [from_phones(result.phones) for result in results]
    if len(parts) > 1 and not parts[0].isupper():
        pieces[0] = PREFIXES.get(parts[0].lower(), pieces[0])
    # As the voices learned it: the lighter half of the parts give up their main stress.
    strong = sorted((n for n, piece in enumerate(pieces) if PRIMARY in piece), key=lambda n: len(pieces[n]))
    if len(pieces) == 2 and len(parts[0]) == 1 and strong:
        strong = [1, 0]  # T-shirt
    for n in strong[: len(strong) // 2]:
        pieces[n] = demoted(pieces[n])
    return Sounds("".join(pieces), any(result.guessed for result in results))
