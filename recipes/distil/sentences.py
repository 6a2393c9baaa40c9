"""What the teacher reads: the user's text, and what a voice is often asked to say but books seldom hold."""

import dataclasses
import itertools
import random
import string
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.documents import markup_of, read_sentences
from parrotlet.files import read_text
from parrotlet.synthesis.routing import clauses_of
from parrotlet.text.tokens import tokens_of
from parrotlet.text.words import Phone, Word

from .plan import Plan

MAX_TOKENS = 176

Words = list[Word]

_SENTENCES_PER_ROUND_OF_DRILLS = 130
_BLENDED = 0.12
# For each Mandarin sentence of the text:
_CLAUSES, _MIXED, _ENGLISH, _NUMERALS, _LONE_WORDS = 0.25, 0.5, 0.25, 0.05, 0.1


class Line(NamedTuple):
    text: str
    phones: tuple[Phone, ...]
    """From `^` to `$`."""
    blend: tuple[float, ...] = ()
    """Its reader's share of each speaker, if there are many."""


def lines_for(plan: Plan, paths: Sequence[Path], leave_out: Sequence[Path], seed: int) -> list[Line]:
    """Each speaker reads in the language of its teacher, and now and then two of one language are blended."""
    chance, languages = random.Random(seed), list(map(plan.language_of, plan.teachers))
    if not plan.speakers:
        return lines_of(paths, leave_out, languages[0], seed)
    unread = {each: iter(lines_of(paths, leave_out, each, seed + languages.index(each))) for each in set(languages)}
    lines = []
    for speaker in itertools.cycle([0, *range(len(languages))]):  # the first is the default, and reads twice as much
        if (line := next(unread[languages[speaker]], None)) is None:
            break
        blend, peers = [0.0] * len(languages), [at for at, each in enumerate(languages) if each == languages[speaker]]
        share = chance.uniform(0.2, 0.5) if chance.random() < _BLENDED else 0.0
        blend[speaker] = 1 - share
        blend[chance.choice(peers)] += share
        lines.append(line._replace(blend=tuple(blend)))
    return lines


def lines_of(paths: Sequence[Path], leave_out: Sequence[Path], language: str, seed: int) -> list[Line]:
    """Each once, and shuffled. None has the words of a sentence in the files to `leave_out`."""
    chance, found = random.Random(seed), list(_sentences_in(paths, language))
    english = [words for words in found if not _has_mandarin(words)]
    if language == "zh":
        chosen = _mandarin([words for words in found if _has_mandarin(words)], english, chance)
    else:
        chosen = english + list(_read(_drills(english, chance), language))
    banned = {_spoken(words) for words in _sentences_in(leave_out, language)}
    lines = (line_of(words) for words in chosen if _spoken(words) not in banned)
    distinct = list({line.phones: line for line in lines if len(line.phones) <= MAX_TOKENS}.values())
    chance.shuffle(distinct)
    return distinct


def line_of(words: Words) -> Line:
    return Line(" ".join(word.written + word.punctuation for word in words), tuple(tokens_of(words).phones))


def _sentences_in(paths: Sequence[Path], language: str) -> Iterator[Words]:
    for path in paths:
        yield from _read([read_text(path)], language, markup_of(path))


def _read(texts: Iterable[str], language: str, markup: str = "plain") -> Iterator[Words]:
    """A long sentence is cut as it is when spoken."""
    for text in texts:
        for sentence in read_sentences(text, prefer=language, markup=markup):
            if sentence.words and not sentence.skipped:
                yield from clauses_of(sentence.words, MAX_TOKENS - 1)


def _drills(english: list[Words], chance: random.Random) -> Iterator[str]:
    """Lone words, headings, letters, numbers and addresses."""
    vocabulary, number = [word.spoken for word in _vocabulary(english)], chance.randint

    def digits(count: int) -> str:
        return " ".join(chance.choices(string.digits, k=count))

    for _ in range(len(english) // _SENTENCES_PER_ROUND_OF_DRILLS if vocabulary else 0):
        first, second, third = chance.choices(vocabulary, k=3)
        yield from (first + chance.choice(["", ".", ".", "!", "?"]), f"{first} {second}", f"Section {number(1, 99)}")
        yield from (f"{second}.", third, _letters(chance, 1) + chance.choice(["", "."]))
        yield from (f"{number(0, 9999)}.", f"{_letters(chance, 6)}.", f"{first}, {second} or {third}.")
        yield f"Your reference is {_letters(chance, 4)} {digits(number(2, 5))}."
        yield f"Dial {digits(3)}, {digits(3)}, {digits(4)}."
        yield f"That comes to ${number(1, 999)}.{number(10, 99)}."
        yield f"Write to {first} at {second} dot org."
        yield f"Expect {number(-9, 99)} degrees, and {number(1, 99)}% more {third}."
        yield f"Did you mean the {second}, or the {third}?"


def _mandarin(mandarin: list[Words], english: list[Words], chance: random.Random) -> list[Words]:
    """With clauses said alone, runs of numerals, English words set into sentences, and English sentences."""

    def some(sentences: list[Words], share: float) -> list[Words]:
        return chance.sample(sentences, min(round(share * len(mandarin)), len(sentences)))

    def clause_of(words: Words) -> Words:
        ends = [index + 1 for index, word in enumerate(words[:-1]) if word.punctuation]
        start, end = chance.choice(list(zip([0, *ends], [*ends, len(words)], strict=True)))
        return [*words[start : end - 1], dataclasses.replace(words[end - 1], punctuation=chance.choice("....?!"))]

    def mixed(words: Words) -> Words:
        words = words.copy()
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(words))
            words[at:at] = next(_read([_letters(chance, 4)], "en")) if chance.random() < 0.2 else foreign_words()
        return words

    def foreign_words() -> Words:
        return chance.choices(vocabulary, k=chance.choice([1, 1, 1, 2])) if vocabulary else []

    vocabulary = _vocabulary(english)
    numerals = [
        "".join(chance.choices("零一二三四五六七八九十百千万点年月日", k=chance.randint(1, 12))) + "。"
        for _ in some(mandarin, _NUMERALS)
    ]
    made = [*map(clause_of, some(mandarin, _CLAUSES)), *map(mixed, some(mandarin, _MIXED)), *_read(numerals, "zh")]
    made += [[dataclasses.replace(chance.choice(words), punctuation=".")] for words in some(mandarin, _LONE_WORDS)]
    return mandarin + made + some(english, _ENGLISH)


def _vocabulary(english: list[Words]) -> Words:
    plain = {word.written: word for words in english for word in words if word.written[2:].isalpha()}
    return [dataclasses.replace(word, punctuation="") for word in plain.values()]


def _letters(chance: random.Random, most: int) -> str:
    return "".join(chance.choices(string.ascii_uppercase, k=chance.randint(1, most)))


def _has_mandarin(words: Words) -> bool:
    return any(word.language == "zh" for word in words)


def _spoken(words: Words) -> str:
    return "".join(word.spoken for word in words).replace(" ", "").casefold()
