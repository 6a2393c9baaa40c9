"""Pronounces the words of a sentence, each in the light of its neighbours."""

import enum
import functools
from collections.abc import Sequence

from parrotlet.text.english.sounds.accents import unaccented
from parrotlet.text.english.sounds.capitals import is_in_capitals, is_shouted, say_capitals
from parrotlet.text.english.sounds.derivation import LONGEST_WORD, PREFIXES, derive
from parrotlet.text.english.sounds.dictionary import dictionary
from parrotlet.text.english.sounds.endings import with_s
from parrotlet.text.english.sounds.function_words import FUNCTION_WORDS, form_of
from parrotlet.text.english.sounds.letters import spelled
from parrotlet.text.english.sounds.tokens import Pronounced, Token
from parrotlet.text.english.sounds.transcription import (
    PRIMARY,
    SECONDARY,
    VOWELS,
    demoted,
    from_phones,
    stressed,
    to_phones,
)
from parrotlet.text.english.sounds.word import Sounds, say

_REMEMBERED_WORDS = 20_000


class _Depends(enum.Enum):
    """Why a word cannot be pronounced alone."""

    FUNCTION_WORD = enum.auto()
    CAPITALS = enum.auto()
    HYPHENS = enum.auto()


def pronounce(tokens: Sequence[Token]) -> list[Pronounced]:
    """The phones of each spoken word of one sentence."""
    results = []
    before_vowel = False
    for at in range(len(tokens) - 1, -1, -1):  # backwards, as "the" and "to" depend on the sound after them
        text, _, spell, phones = tokens[at]
        if phones:
            result = Pronounced(phones, False)
        elif spell:
            result = _pronounced(spelled(unaccented(text)), False)
        else:
            alone = _remembered(text) if len(text) <= LONGEST_WORD else _alone(text)
            result = alone if isinstance(alone, Pronounced) else _pronounced(*_in_context(tokens, at, alone, before_vowel))
        results.append(result)
        before_vowel = result.phones[0].symbol in VOWELS
    return results[::-1]


def _alone(word: str) -> Pronounced | _Depends:
    if "-" in word:
        return _Depends.HYPHENS
    if is_in_capitals(word):
        return _Depends.CAPITALS
    if word.lower() in FUNCTION_WORDS:
        return _Depends.FUNCTION_WORD
    sounds, guessed = say(word)
    return Pronounced(to_phones(sounds if word.islower() else stressed(sounds, SECONDARY)), guessed)


_remembered = functools.lru_cache(_REMEMBERED_WORDS)(_alone)


@functools.lru_cache(1024)
def _pronounced(transcription: str, guessed: bool) -> Pronounced:
    return Pronounced(to_phones(transcription), guessed)


@functools.cache
def _listed(function_word: str) -> str:
    return say(function_word).transcription


def _in_context(tokens: Sequence[Token], at: int, depends: _Depends, before_vowel: bool) -> Sounds:
    word = tokens[at].text
    if depends is _Depends.FUNCTION_WORD:
        return Sounds(form_of(tokens, at, _listed(word.lower()), before_vowel))
    if depends is _Depends.HYPHENS:
        return _hyphenated(tokens, at)
    sounds, guessed = say_capitals(tokens, at)
    return Sounds(stressed(sounds), guessed)


def _hyphenated(tokens: Sequence[Token], at: int) -> Sounds:
    word = tokens[at].text
    if sounds := dictionary().any_case(word):
        return Sounds(sounds)
    parts = [part for part in word.split("-") if part.strip("'")]
    results = pronounce([Token(part) for part in parts])
    pieces = [from_phones(result.phones) for result in results]
    return Sounds("".join(pieces), any(result.guessed for result in results))
