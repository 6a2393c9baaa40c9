"""What is said for a screen reader's text, character or key."""

import contextlib
import dataclasses
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from parrotlet.documents import script_of
from parrotlet.errors import InputError
from parrotlet.text.english.rule import table
from parrotlet.text.english.splitting import MARKS
from parrotlet.text.han import has_han
from parrotlet.text.languages import Given
from parrotlet.text.reader import read_script
from parrotlet.text.script import Cue, Passage, Pause
from parrotlet.text.words import Gap, Mark, Sentence, Skipped, Word

CAPITAL_MARK = "\0capital"
"""The name of a mark where a tone tells of a capital letter."""

_SOME = r"#$%&*+/<=>@\\^_|~"
_NAMED_PUNCTUATION = {"some": f"[{_SOME}]", "most": r"[^\w\s.,!?'’…。，、！？]|_", "all": r"[^\w\s]|_"}
_PAUSE_MARKS = ".,!?;:…—。，、！？；："
# Where Unicode's name is not the everyday one.
_NAMES = MARKS | table(
    """' apostrophe, " quote, < less than, > greater than, ^ caret, ` backtick, ( left paren, ) right paren
    [ left bracket, ] right bracket, { left brace, } right brace"""
)
_NAMES |= {"|": "bar", "\t": "tab", "\n": "new line"}
_MARK_TAG_OR_TEXT = re.compile(r"""<mark\s+name=["']([^"'<>]*)[^<>]*>|</?[A-Za-z][^<>]*>|(<?[^<]+|<)""")
_KEYS = {"kp": "keypad", "prior": "page up", "next": "page down"}
_MOST_NAMED_LETTERS = 2


class Verbosity(NamedTuple):
    """In the words of Speech Dispatcher's settings."""

    punctuation: str = "none"
    spelling: bool = False
    capitals: str = "none"


def text_script(ssml: str, verbosity: Verbosity) -> Iterator[Cue]:
    named = _NAMED_PUNCTUATION.get(verbosity.punctuation, "(?!)")
    capital = r"|\b[^\W\d_a-z]" * (verbosity.capitals != "none")
    special = re.compile(r"\S" if verbosity.spelling else rf"\n\s*\n|{named}{capital}")
    for cue in _cues(ssml):
        yield from _with_names(cue, special, verbosity) if isinstance(cue, Passage) and not cue.given else [cue]


def key_script(key: str, verbosity: Verbosity) -> Iterator[Cue]:
    """Of one character, or of a key such as `shift_kp-enter`."""
    parts = [key] if len(key) == 1 else re.findall(r"(?<=kp-).$|[^\W_]+|(?<![^_])[^_]", key)
    for at, part in enumerate(parts):
        if len(part) == 1:
            yield from _character(Passage(part, at, at + 1), verbosity)
        else:
            words = re.sub(r"^f(?=\d)", "F ", _KEYS.get(part, part))
            yield Passage(f" {words} ", at, at + 1)


def with_nothing_skipped(sentences: Iterable[Sentence], prefer: str) -> Iterator[Sentence]:
    """A listener who cannot see the screen must hear of all that is on it, and would see no warning."""
    for sentence in sentences:
        yield _completed(sentence, prefer, is_first_try=True)


def _completed(sentence: Sentence, prefer: str, *, is_first_try: bool) -> Sentence:
    if not sentence.skipped:
        return sentence
    words: list[Word] = []
    last = ""
    parts: list[Word | Skipped] = [*sentence.words, *sentence.skipped]
    for each in sorted(parts, key=lambda each: each.span[0]):
        if isinstance(each, Word):
            words.append(each)
            last = ""
            continue
        described = _described(each.written, read_latin=is_first_try)
        if described != last or not described.endswith(" text"):
            for read in read_script([Passage(described, 0, len(described))], "en", prefer, None):
                added = (_completed(read, prefer, is_first_try=False) if is_first_try else read).words
                words += [dataclasses.replace(word, span=(*each.span,)) for word in added]
            if words and words[-1].punctuation == ".":
                words[-1].punctuation = ","
        last = described
    return dataclasses.replace(sentence, words=words, skipped=[])


def _cues(ssml: str) -> Iterator[Cue]:
    """From a fault on, only text and marks. The server itself resumes a paused message in the middle of an element."""
    done = 0
    with contextlib.suppress(InputError):
        for cue in script_of(ssml, "ssml"):
            yield cue
            if isinstance(cue, Passage | Mark):
                done = cue.end if isinstance(cue, Passage) else ssml.index(">", cue.position) + 1
        return
    for found in _MARK_TAG_OR_TEXT.finditer(ssml, done):
        if found[1]:
            yield Mark(html.unescape(found[1]), found.start())
        else:
            yield Passage(html.unescape(found[2] or " "), *found.span())


def _with_names(passage: Passage, special: re.Pattern[str], verbosity: Verbosity) -> Iterator[Cue]:
    def part(start: int, end: int) -> Passage:
        span = (passage.start + start, passage.start + end) if passage.is_verbatim else (passage.start, passage.end)
        return Passage(text[start:end], *span, passage.manner)

    text, done = passage.text, 0
    for found in special.finditer(text):
        start, end = found.span()
        if start > done:
            yield part(done, start)
        character, done = part(start, end), end
        following = text[end : end + 1]
        if found[0].isspace():
            yield Pause(Gap.PARAGRAPH)
        elif verbosity.spelling:
            yield from _character(character, verbosity)
            if following.isspace():
                yield Pause(Gap.CLAUSE)
        elif found[0].isalnum():
            yield from _capital(character, verbosity)
            done = start
        elif unicodedata.combining(found[0]) or (
            found[0] in "'’" and following.isalpha() and text[start - 1 : start].isalpha()
        ):
            done = start  # part of a word
        else:
            ends_clause = found[0] in _PAUSE_MARKS and not (following.isascii() and following.strip())
            yield character._replace(text=f" {_name(found[0])}{found[0] * ends_clause} ")
    if done < len(text):
        yield part(done, len(text))


def _character(passage: Passage, verbosity: Verbosity) -> Iterator[Cue]:
    yield from _capital(passage, verbosity)
    if has_han(passage.text):
        yield passage
    elif passage.text.isascii() and passage.text.isalnum():
        yield passage._replace(given=Given((0, 0), kind="characters"))
        yield Passage(" ", passage.end, passage.end, passage.manner)
    else:
        yield passage._replace(text=f" {_name(passage.text)} ")


def _capital(letter: Passage, verbosity: Verbosity) -> Iterator[Cue]:
    if letter.text.isupper() and verbosity.capitals == "spell":
        yield letter._replace(text=" capital ")
    elif letter.text.isupper() and verbosity.capitals == "icon":
        yield Mark(CAPITAL_MARK, letter.start)


def _name(character: str) -> str:
    if character in _NAMES:
        return _NAMES[character]
    name = unicodedata.name(character, "") or f"character {ord(character)}"
    name = re.sub(
        r"^LATIN |^FULLWIDTH |^REGIONAL INDICATOR SYMBOL |\b(?:SMALL |CAPITAL )?(?:LETTER|SYLLABLE) ", "", name
    ).lower()
    return re.sub(r"\b[a-z](?= with )", lambda letter: letter[0].upper() + ",", name)


def _described(text: str, *, read_latin: bool) -> str:
    """Latin letters are read as English, a few others are named, and more of them only by their script."""
    letters = [each for each in text if each.isalpha()]
    scripts = dict.fromkeys(unicodedata.name(each, "other").split()[0] for each in letters)
    if read_latin and "LATIN" in scripts:
        return text
    if len(letters) > _MOST_NAMED_LETTERS:
        return " and ".join(script.replace("CJK", "Han").title() for script in scripts) + " text"
    shown = [each for each in text if unicodedata.category(each) not in ("Cf", "Mn", "Zs")]
    return ", ".join(map(_name, shown))
