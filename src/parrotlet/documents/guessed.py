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

_ROUNDS = 4


class Guess(NamedTuple):
    written: str
    pronunciation: str
    times: int
    """How often it was guessed. It is 0 for a word that is listed only so that another's entry leaves it alone."""
    is_entry: bool = True
    """False if it is read in more than one way, or if a lexicon cannot hold it."""

    @property
    def line(self) -> str:
        note = f"{self.times:,}" if self.times else "not guessed, but an entry above would change it"
        entry = f"{self.written}\t{self.pronunciation}\t# {note}"
        return entry if self.is_entry else f"# {entry}, but this entry would change a reading"


def guesses_in(sentences: Iterable[Sentence]) -> list[Guess]:
    """Each once, commonest first. As a lexicon, they leave every word's pronunciation as it is."""
    counts: Counter[tuple[str, tuple[Phones, ...]]] = Counter()
    forms = {}
    for sentence in sentences:
        for word in sentence.words:
            counts[word.written, word.phones] += word.guessed
            forms[word.written, word.phones] = word

    # An entry covers its word in any capitals, and its possessive. One of their own would overrule an edit to it.
    found: dict[str, Guess] = {}
    stems: dict[str, str] = {}
    for form in sorted(+counts, key=lambda form: (_stem(form[0]) != _key(form[0]), -counts[form])):
        guess = _guess(forms[form])
        stem = found.get(stems.setdefault(_stem(guess.written), guess.written))
        if stem and stem.is_entry and _keeps(_lexicon([stem]), forms[form]):
            guess = stem
        guess = found.get(guess.written, guess)
        found[guess.written] = guess._replace(times=guess.times + counts[form])

    # An entry also reaches plurals and compounds. They get their own, and a word with two readings loses its entry.
    for _ in range(_ROUNDS):
        lexicon = _lexicon(found.values())
        changed = [word for word in forms.values() if lexicon.find(word.written) and not _keeps(lexicon, word)]
        for guess in map(_guess, changed):
            if guess.written not in found:
                found[guess.written] = guess
                continue
            reached = {_key(guess.written[slice(*match.span)]) for match in lexicon.find(guess.written)}
            reached |= {key[:-cut] for key in reached if key.endswith("s") for cut in (1, 2)}
            found |= {name: each._replace(is_entry=False) for name, each in found.items() if _key(name) in reached}
        if not changed:
            break
    return sorted((guess for guess in found.values() if guess.times or guess.is_entry), key=lambda each: -each.times)


def _key(written: str) -> str:
    return written.casefold().replace("’", "'")


def _stem(written: str) -> str:
    return re.sub(r"'s?$", "", _key(written))


def _guess(word: Word) -> Guess:
    guess = Guess(" ".join(word.written.split()), word.pronunciation, 0)
    try:
        _lexicon([guess])
        return guess._replace(is_entry=list(read_entries(guess.line)) == [(1, guess.written, guess.pronunciation)])
    except InputError:
        return guess._replace(is_entry=False)


def _lexicon(guesses: Iterable[Guess]) -> Lexicon:
    return Lexicon.of({guess.written: guess.pronunciation for guess in guesses if guess.is_entry})


def _keeps(lexicon: Lexicon, word: Word) -> bool:
    sentences = read_sentences(word.written, language=word.language, lexicon=lexicon)
    return [each.pronunciation for sentence in sentences for each in sentence.words] == [word.pronunciation]
