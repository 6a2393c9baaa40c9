"""The words of a text whose pronunciation was guessed, as the lines of a lexicon."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from parrotlet.documents import read_sentences
from parrotlet.errors import InputError
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.lexicon.file import read_entries
from parrotlet.text.words import Phones, Sentence, Word


class Guess(NamedTuple):
    written: str
    pronunciation: str
    times: int
    is_safe: bool = True
    """Whether, as an entry, it leaves every word's reading as it is."""

    @property
    def line(self) -> str:
        entry = f"{self.written}\t{self.pronunciation}\t# {self.times:,}"
        return entry if self.is_safe else f"# {entry}, but not read this way everywhere"


def guesses_in(sentences: Iterable[Sentence]) -> list[Guess]:
    """Each once, commonest first."""
    counts: Counter[tuple[str, tuple[Phones, ...]]] = Counter()
    forms = {}
    for sentence in sentences:
        for word in sentence.words:
            word.written = " ".join(word.written.split())
            counts[word.written, word.phones] += word.guessed
            forms[word.written, word.phones] = word

    # An entry covers its word in any capitals, and its possessive. One of their own would overrule an edit to it.
    found: dict[str, Guess] = {}
    for form in sorted(+counts, key=lambda form: (_stem(form[0]) != _key(form[0]), -counts[form])):
        word = forms[form]
        stem = found.get(_stem(word.written))
        is_covered = stem and _loads(stem) and _keeps(_lexicon([stem]), word)
        key = _stem(word.written) if is_covered else _key(word.written)
        known = found.get(key, Guess(word.written, word.pronunciation, 0))
        found[key] = known._replace(times=known.times + counts[form])

    safe = {key: guess for key, guess in found.items() if _loads(guess)}
    while True:
        lexicon = _lexicon(safe.values())
        changed = [word.written for word in forms.values() if lexicon.find(word.written) and not _keeps(lexicon, word)]
        matches = (_key(written[slice(*match.span)]) for written in changed for match in lexicon.find(written))
        blamed = {next((key for key in (at, at[:-1], at[:-2]) if key in safe), None) for at in matches} - {None}
        if not blamed:
            break
        safe = {key: guess for key, guess in safe.items() if key not in blamed}
    return sorted((guess._replace(is_safe=key in safe) for key, guess in found.items()), key=lambda each: -each.times)


def _key(written: str) -> str:
    return written.casefold().replace("’", "'")


def _stem(written: str) -> str:
    return re.sub(r"'s?$", "", _key(written))


def _lexicon(guesses: Iterable[Guess]) -> Lexicon:
    return Lexicon.of({guess.written: guess.pronunciation for guess in guesses})


def _loads(guess: Guess) -> bool:
    try:
        _lexicon([guess])
        return list(read_entries(guess.line)) == [(1, guess.written, guess.pronunciation)]
    except InputError:
        return False


def _keeps(lexicon: Lexicon, word: Word) -> bool:
    sentences = read_sentences(word.written, language=word.language, lexicon=lexicon)
    return tuple(phones for sentence in sentences for each in sentence.words for phones in each.phones) == word.phones
