"""Finds a lexicon's entries in a sentence."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Mapping

from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.text.han import HAN
from parrotlet.text.languages import Given
from parrotlet.text.lexicon.notations import meaning_of

LONGEST_ENTRY = 500
"""Characters. It bounds the work at each place in a sentence, so that matching is linear."""

# An entry matches whole units only: words, numbers such as 4.50 or 3rd, Chinese characters, symbols and spaces.
_LETTERS = rf"(?:(?![{HAN}])[^\W\d_]|[\u0300-\u036f])"
_UNIT = rf"\d+(?:[.,:]\d+)*{_LETTERS}*|{_LETTERS}+(?:['’]{_LETTERS}+)*|\s+|."


class _Node:
    __slots__ = ("following", "meanings")

    def __init__(self) -> None:
        self.following: dict[str, _Node] = {}
        self.meanings: dict[str, Given] = {}
        """By the entry's own spelling, since "Polish" and "polish" end at the same node."""


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()) or " "


@functools.lru_cache(8192)
def _key(unit: str) -> str:
    return _plain(unit).casefold()


class Lexicon:
    """Your own pronunciations, which overrule the dictionary and the rules.

    Make one with `Lexicon.of`. Every `lexicon` argument also takes a path or a mapping, but then parses it at each
    call. A lexicon does not change once it is made, so threads may share it.

    An entry is a word or a phrase, and matches whole words only, with their plurals and possessives. Its capitals
    matter only where they set it apart from an everyday word, as in "Polish" and "US". Its pronunciation is one of:

    - ARPAbet: `T AH0 M AA1 T OW2`
    - IPA: `/təˈmɑːtoʊ/`
    - pinyin with tones: `xi1 hong2 shi4`
    - other words to read in its place: `sequel`

    Examples:
        >>> lexicon = Lexicon.of({"SQL": "sequel"})
        >>> parrotlet.read("SQL", lexicon=lexicon)[0].spoken
        'sequel'
    """

    def __init__(self) -> None:
        self._root = _Node()

    @classmethod
    def of(cls, source: PathLike | Mapping[str, str] | Lexicon, encoding: str | None = None) -> Lexicon:
        """Make a lexicon.

        Args:
            source: The path of a lexicon file, a mapping of words to pronunciations, or a lexicon, which is returned
                as it is. Each line of a file has a word, a tab or `=`, and a pronunciation. CSV is read too.
            encoding: That of a file which is not in UTF-8, such as "gbk".

        Returns:
            The lexicon. Of two entries for one word, the later wins.

        Raises:
            InputError: The file cannot be read, or an entry is faulty or longer than 500 characters. The message
                names the line or the entry.
        """
        if isinstance(source, Lexicon):
            return source
        lexicon = cls()
        if isinstance(source, Mapping):
            for written, notation in source.items():
                try:
                    lexicon._add(written, notation)
                except InputError as error:
                    raise InputError(f"lexicon entry {written!r}: {error}") from None
            return lexicon
        from parrotlet.text.lexicon.file import LineError, lexicon_text, read_entries  # only for a file

        text = lexicon_text(source, encoding)
        try:
            for number, written, notation in read_entries(text):
                try:
                    lexicon._add(written, notation)
                except InputError as error:
                    raise LineError(number, error) from None
        except LineError as error:
            raise InputError(f"{source}, {error}") from None
        return lexicon

    def _add(self, written: object, notation: object) -> None:
        if not (isinstance(written, str) and isinstance(notation, str) and written.strip() and notation.strip()):
            raise InputError("the word and its pronunciation must both be text")
        if len(written) > LONGEST_ENTRY:
            raise InputError(f"a word or phrase may have at most {LONGEST_ENTRY} characters")
        node = self._root
        written = written.strip()
        for unit in (written,) if written.isascii() and written.isalpha() else re.findall(_UNIT, written):
            key = _plain(unit).casefold()
            node = node.following.get(key) or node.following.setdefault(key, _Node())
        node.meanings[_plain(written)] = meaning_of(notation.strip(), written)

    def find(self, sentence: str) -> list[Given]:
        """Find the entries in a sentence, from left to right, taking the longest at each place.

        Args:
            sentence: Text on one line.

        Returns:
            A `Given` for each match, with its `span` in the sentence and either its `phones` or its `respelling`.
        """
        units = [(_key(unit[0]), *unit.span()) for unit in re.finditer(_UNIT, sentence)]
        found, at = [], 0
        while at < len(units):
            if units[at][0] not in self._root.following and not units[at][0].endswith("s"):
                at += 1
                continue
            longest, after = None, at + 1
            node: _Node | None = self._root
            start, place = units[at][1], at
            while node and place < len(units):
                key, _, end = units[place]
                place += 1
                exact = node.following.get(key)
                if given := _given(exact, sentence, start, end) or _with_ending(node, key, sentence, start, end):
                    longest, after = given, place
                node = exact
            if longest:
                found.append(longest)
            at = after
        return found


def _given(node: _Node | None, sentence: str, start: int, end: int) -> Given | None:
    if not node or not node.meanings:
        return None
    written = _plain(sentence[start:end])
    fitting = (node.meanings[entry] for entry in reversed(node.meanings) if _fits(entry, written))
    meaning = node.meanings.get(written) or node.meanings.get(written.lower()) or next(fitting, None)
    return meaning and meaning._replace(span=(start, end))


def _fits(entry: str, written: str) -> bool:
    """An entry's capitals matter only where they set it apart from everyday words, as in "Polish" and "US"."""
    from parrotlet.text.english.g2p.dictionary import dictionary

    lost_capital = any(mine.isupper() and theirs.islower() for mine, theirs in zip(entry, written, strict=False))
    return not lost_capital or not all(dictionary().everyday(word) for word in written.lower().split())


def _with_ending(node: _Node, key: str, sentence: str, start: int, end: int) -> Given | None:
    """The possessive or plural of an entry whose last word follows `node`."""
    if not key.endswith("s"):
        return None
    ending = "'s" if key.endswith("'s") else "es" if key.endswith(("ses", "xes", "zes", "ches", "shes", "oes")) else "s"
    ending = "s" if key[:-1] in node.following else ending
    given = _given(node.following.get(key.removesuffix(ending)), sentence, start, end - len(ending))
    if not given:
        return None
    from parrotlet.text.english.g2p.derivation import is_plural
    from parrotlet.text.english.g2p.endings import with_s
    from parrotlet.text.english.g2p.transcription import to_phones

    if ending != "'s" and not (sentence[end - 1] == "s" and is_plural(key, key.removesuffix(ending))):
        return None
    if not given.phones:
        return Given((start, end), respelling=f"{given.respelling}'s")
    *others, last = given.phones
    sounds = with_s(last[-1].symbol[-1])[1:]
    ipa = given.ipa and f"{given.ipa.removesuffix('/')}{sounds.replace('ᵻ', 'ɪ')}/"
    return Given((start, end), phones=(*others, last + to_phones(sounds)), ipa=ipa)
