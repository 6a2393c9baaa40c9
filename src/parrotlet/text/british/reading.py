"""One written sentence to words with spans and British phones."""

import functools
import re
from collections.abc import Iterator, Sequence

from parrotlet.text import english
from parrotlet.text.british.dictionary import say
from parrotlet.text.british.notation import VOWELS, as_british, parse, to_phones
from parrotlet.text.british.rules import with_british_readings
from parrotlet.text.english.g2p import SpokenWord, pronounce
from parrotlet.text.english.g2p.letters import spelled
from parrotlet.text.english.g2p.transcription import from_phones
from parrotlet.text.languages import Given
from parrotlet.text.words import Phone, Phones, Skipped, Word

CODE = "en-GB"

_R = Phone("ɹ")
_HAS_DIGIT = re.compile(r"\d").search
_BEFORE_CONSONANT_AND_VOWEL = {"the": ("ðə", "ði"), "to": ("tə", "tʊ")}
_WEAK_FORMS = frozenset(["tə", "tʊ", "ɐ", "ɐn", "ɐm"])
_JOIN = "+"  # between letters that are spoken words of their own, but share a group of phones
_NEARBY = 4


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    given = [each._replace(phones=parse(each.ipa)) if each.ipa else each for each in given]
    words, skipped = english.read(sentence, with_british_readings(sentence, given))
    settled = {each.span[0]: each for each in given}
    if _HAS_DIGIT(sentence):
        for at, word in enumerate(words):
            if _HAS_DIGIT(word.written):
                _reword(words, at, settled.get(word.span[0]))
    before_vowel = False
    for word in reversed(words):  # backwards, as "the", "to" and a final r depend on the sound after them
        before_vowel = before_vowel and not word.punctuation
        is_given = bool(settled) and word.span[0] in settled and bool(settled[word.span[0]].phones)
        if len(word.phones) == 1:
            word.phones, before_vowel = _said(word.spoken, word.phones[0], before_vowel, is_given)
        else:
            groups: tuple[Phones, ...] = ()
            for spelling, american in reversed(list(_with_spellings(word))):
                group, before_vowel = _said(spelling, american, before_vowel, is_given)
                groups = group + groups
            word.phones = groups
        word.language = CODE
    return words, skipped


@functools.lru_cache(30_000)
def _said(spelling: str, american: Phones, before_vowel: bool, is_given: bool) -> tuple[tuple[Phones], bool]:
    """One spoken word's phones, and whether they start with a vowel."""
    if is_given:
        phones = as_british(american, spelling)
    else:
        phones = _listed(spelling, american)
        forms = _BEFORE_CONSONANT_AND_VOWEL.get(spelling.lower())
        if forms and from_phones(american) in forms:
            phones = to_phones(forms[before_vowel])
    if before_vowel and american[-1] == _R != phones[-1]:
        phones += (_R,)
    return (phones,), phones[0].symbol[0] in VOWELS


@functools.lru_cache(20_000)
def _listed(spelling: str, american: Phones) -> Phones:
    sounds = from_phones(american)
    return american if sounds in _WEAK_FORMS else to_phones(say(re.sub("[ +]", "", spelling), sounds))


def _with_spellings(word: Word) -> Iterator[tuple[str, Phones]]:
    """Each group of phones, after the spoken word that it is for."""
    spoken = word.spoken.split()
    spare, at = len(spoken) - len(word.phones), 0
    for group in word.phones:
        count = 1
        if spare > 0 and len(spoken[at]) == 1 and spoken[at].isascii():
            counts = range(2, min(spare + 1, len(group)) + 1)
            count = next((n for n in counts if _is_spelled(spoken[at : at + n], group)), 1)
        yield _JOIN.join(spoken[at : at + count]), group
        at, spare = at + count, spare - count + 1


def _is_spelled(letters: list[str], group: Phones) -> bool:
    return not any(":" in phone.symbol for phone in group) and spelled("".join(letters)) == from_phones(group)


def _reword(words: list[Word], at: int, given: Given | None) -> None:
    from parrotlet.text.british.wording import reworded  # which needs the rules for numbers

    word = words[at]
    if given and not given.kind:
        return
    old = list(_with_spellings(word))
    spoken = " ".join(spelling for spelling, _ in old)
    before = [near.spoken.lower() for near in words[max(0, at - _NEARBY) : at]]
    after = [] if word.punctuation else [near.spoken.lower() for near in words[at + 1 : at + 2]]
    if at and words[at - 1].punctuation:
        before.append("")
    new = reworded(spoken, word.written, before, after, is_ordered=bool(given and given.format))
    if new != spoken:
        known = dict(old)
        word.spoken = new.replace(_JOIN, " ")
        word.phones = tuple(known.get(spelling) or _american(spelling) for spelling in new.split())


@functools.cache
def _american(word: str) -> Phones:
    """Of a word that the wording adds. August has its capital, or it could be taken for the adjective."""
    return pronounce([SpokenWord(word.title() if word == "august" else word), SpokenWord("day")])[0].phones
