"""Pronounces the words of a sentence, each in the light of its neighbours."""

import enum
import functools
from collections.abc import Sequence

from parrotlet.text.english.sounds.accents import unaccented
from parrotlet.text.english.sounds.capitals import is_in_capitals, say_capitals
from parrotlet.text.english.sounds.derivation import LONGEST_WORD, PREFIXES
from parrotlet.text.english.sounds.dictionary import dictionary
from parrotlet.text.english.sounds.function_words import FUNCTION_WORDS, form_of
from parrotlet.text.english.sounds.homographs import NEARBY, is_homograph, say_homograph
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
_LONGEST_SAID = 200
"""Letters. Anything longer is no word, and is spelled, which costs far less than guessing."""
_OPENING_VOWELS = frozenset(VOWELS) - {"ɐ"}  # the voices learned "to a" with the weak "to"
_ANY_PHONES = to_phones("t")


class _Depends(enum.Enum):
    """Why a word cannot be pronounced alone."""

    FUNCTION_WORD = enum.auto()
    CAPITALS = enum.auto()
    HYPHENS = enum.auto()
    HOMOGRAPH = enum.auto()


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
            result = (
                alone if isinstance(alone, Pronounced) else _pronounced(*_in_context(tokens, at, alone, before_vowel))
            )
        results.append(result)
        before_vowel = result.phones[0].symbol in _OPENING_VOWELS
    return results[::-1]


def _alone(word: str) -> Pronounced | _Depends:
    if "-" in word:
        return _Depends.HYPHENS
    if len(word) > _LONGEST_SAID:
        return Pronounced(to_phones(spelled(unaccented(word))), True)
    if is_homograph(word):
        return _Depends.HOMOGRAPH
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
    if depends is _Depends.HOMOGRAPH:
        return say_homograph(tokens, at)
    if depends is _Depends.HYPHENS:
        return _hyphenated(tokens, at)
    sounds, guessed = say_capitals(tokens, at)
    return Sounds(stressed(sounds), guessed)


def _hyphenated(tokens: Sequence[Token], at: int) -> Sounds:
    token = tokens[at]
    parts = [part for part in token.text.split("-") if part.strip("'")]
    if sounds := dictionary().any_case(unaccented(token.text)):
        return Sounds(sounds)
    # The neighbours are only context, so they are given phones to spare pronouncing them again.
    before, after = (
        [near._replace(phones=_ANY_PHONES) for near in side]
        for side in (tokens[max(0, at - NEARBY) : at], tokens[at + 1 : at + 1 + NEARBY])
    )
    inside = [*(Token(part, "-") for part in parts[:-1]), Token(parts[-1], token.punctuation)]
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
