"""SSML. Expat checks each tag, but is never shown a declaration, so there is no entity for it to expand or fetch."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar, get_args
from xml.parsers import expat

from parrotlet.documents import prosody
from parrotlet.documents.cursor import Cursor
from parrotlet.documents.tags import peek_reference, peek_tag
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.text.languages import Given, Kind
from parrotlet.text.script import Cue, Manner, Passage, Pause
from parrotlet.text.words import Gap, Mark

DEEPEST_NESTING = 64
LONGEST_TAG = 10_000
LONGEST_READING = 1000
"""Characters inside a `say-as`, `sub` or `phoneme`, or in an alias."""
LONGEST_BREAK_SECONDS = 60.0
TOTAL_BREAK_SECONDS = 600.0
"""For all breaks together. Each character of text earns another tenth of a second, so that a book has enough."""

_SPECIAL = re.compile("[<&]")
_GAPS = {"p": Gap.PARAGRAPH, "paragraph": Gap.PARAGRAPH, "s": Gap.SENTENCE, "sentence": Gap.SENTENCE}
_UNHEARD = ("desc", "meta", "metadata", "lexicon")
_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(("spell-out", "verbatim", "letters"), "characters"),
    "number": "cardinal",
    "number_digit": "digits",
    "phone": "telephone",
}
_LANGUAGES = {"en": "en", "zh": "zh", "cmn": "zh"}
_ALPHABETS = {
    "ipa": "ipa",
    "arpabet": "arpabet",
    "cmu-arpabet": "arpabet",
    "pinyin": "pinyin",
    "x-amazon-pinyin": "pinyin",
}

_Value = TypeVar("_Value")


class _Element(NamedTuple):
    name: str
    line: int
    start: int
    manner: Manner
    heard: bool = True
    given: Given | None = None


def script(cursor: Cursor) -> Iterator[Cue]:
    document = _Document(cursor)
    while cursor.peek():
        yield from document.step()
    document.finish()


class _Document:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._line = 1
        self._last = ""
        self._open = [_Element("", 0, 0, Manner())]
        self._settled: list[Passage] | None = None
        self._break_seconds_left = TOTAL_BREAK_SECONDS
        self._in_character_data = False

    def step(self) -> Iterator[Cue]:
        cursor = self._cursor
        if self._in_character_data:
            if cursor.sees("]]>"):
                cursor.take(3)
                self._in_character_data = False
            else:
                yield from self._text(self._counted(cursor.take_ready(re.compile("]")) or cursor.take(1)))
        elif passage := cursor.take_ready(_SPECIAL):
            yield from self._text(self._counted(passage))
        elif cursor.peek() == "&":
            reference = cursor.take(len(peek_reference(cursor)))
            cure = f"{reference.text} is not a character that XML knows: write the character itself, or &amp; for &"
            yield from self._text(reference._replace(text=self._parse(f"<x>{reference.text}</x>", cure)[2]))
        elif cursor.sees("<![cdata["):
            cursor.take(9)
            self._in_character_data = True
        elif cursor.sees("<!--"):
            self._skip_through("-->")
        elif cursor.sees("<?"):
            self._skip_through("?>")
        elif cursor.sees("<!"):
            raise self._error("a DOCTYPE or an entity declaration is not accepted: remove it")
        elif (tag := peek_tag(cursor, LONGEST_TAG)) is None:
            raise self._error(
                f"a tag has no > within {LONGEST_TAG:,} characters: close it and its quotes, or write &lt; for <"
            )
        else:
            written = cursor.take(len(tag))
            tag = tag.replace("\xa0", " ")  # as pasted from a web page
            if tag.startswith("</"):
                yield from self._close(tag[2:-1].rstrip(), written.end)
            else:
                name, attributes, _ = self._parse(tag.removesuffix(">").removesuffix("/") + "/>")
                yield from self._start(name, attributes, written.start)
                if tag.endswith("/>"):
                    yield from self._close(name, written.end)
            self._counted(written)

    def finish(self) -> None:
        if self._in_character_data:
            raise self._error("a CDATA section is never closed")
        if len(self._open) > 1:
            self._line = self._open[-1].line
            raise self._error(f"<{self._open[-1].name}> is never closed")

    def _counted(self, written: Passage) -> Passage:
        text = written.text
        self._line += text.count("\n") + text.count("\r") - (self._last + text).count("\r\n")
        self._last = text[-1:]
        return written

    def _skip_through(self, ending: str) -> None:
        error = self._error(f"a comment or instruction has no {ending}")
        while not self._cursor.sees(ending):
            if not self._counted(self._cursor.take_ready(re.compile("[-?]")) or self._cursor.take(1)).text:
                raise error
        self._cursor.take(len(ending))

    def _parse(self, element: str, problem: str | None = None) -> tuple[str, dict[str, str], str]:
        """The name, attributes and text of one element."""
        found: list[tuple[str, dict[str, str]]] = []
        texts: list[str] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda name, attributes: found.append((name, attributes))
        parser.CharacterDataHandler = texts.append
        try:
            parser.Parse(element.encode(errors="replace"), True)
        except expat.ExpatError as error:
            shown = " ".join(element[:-2].split())[:60]
            bad_tag = f'{shown}> is not a tag ({expat.ErrorString(error.code)}): write key="value", or &lt; for <'
            raise self._error(problem or bad_tag) from error
        name, attributes = found[0]
        return name, {key.lower(): value.strip() for key, value in attributes.items()}, "".join(texts)

    def _text(self, passage: Passage) -> Iterator[Cue]:
        element = self._open[-1]
        if not element.heard:
            return
        self._break_seconds_left += len(passage.text) / 10
        if self._settled is None:
            yield passage._replace(manner=element.manner)
            return
        self._settled.append(passage)
        if passage.end - self._settled[0].start > LONGEST_READING:
            self._line = element.line
            raise self._error(f"<{element.name}> holds more than {LONGEST_READING:,} characters")

    def _start(self, written_name: str, attributes: dict[str, str], start: int) -> Iterator[Cue]:
        if len(self._open) > DEEPEST_NESTING:
            raise self._error(f"elements are nested more than {DEEPEST_NESTING} deep")
        name, outer = _local(written_name), self._open[-1]
        if not outer.heard or name in _UNHEARD:
            self._open.append(_Element(written_name, self._line, start, outer.manner, heard=False))
            return
        manner = self._manner(name, attributes, outer.manner)
        given = self._given(name, attributes) if self._settled is None else None
        self._open.append(_Element(written_name, self._line, start, manner, given=given))
        if given:
            self._settled = []
        elif name in _GAPS:
            yield Pause(_GAPS[name])
        elif name == "break":
            yield Pause(Gap.WORD, self._break_seconds(attributes))
        elif name in ("mark", "bookmark"):
            yield Mark(attributes.get("mark") or self._required(name, attributes, "name"), start)

    def _close(self, name: str, end: int) -> Iterator[Cue]:
        element = self._open[-1]
        if len(self._open) == 1:
            raise self._error(f"</{name[:60]}> closes nothing")
        if name.lower() != element.name.lower():
            raise self._error(f"</{name[:60]}> does not close <{element.name}> of line {element.line}")
        self._open.pop()
        if element.given and self._settled is not None:
            parts, self._settled = self._settled, None
            yield from _settled_passages(element, parts, end)
        elif _local(name) in _GAPS:
            yield Pause(_GAPS[_local(name)])

    def _manner(self, name: str, attributes: dict[str, str], outer: Manner) -> Manner:
        style, language, voice, _ = outer
        if name == "prosody":
            for key, change in (
                ("rate", prosody.with_rate),
                ("pitch", prosody.with_pitch),
                ("volume", prosody.with_volume),
            ):
                if key in attributes:
                    style = self._value(key, attributes[key], partial(change, style))
        elif name == "emphasis":
            style = self._value("level", attributes.get("level", "moderate"), partial(prosody.with_emphasis, style))
        elif name == "voice" and "name" in attributes:
            voice = attributes["name"]
            if not voice or re.search(r"[/\\.~]", voice):
                raise self._error(f"name={voice[:60]!r} is not the name of a voice: SSML cannot name a file")
        if style != style.within_limits():
            style = style.within_limits()
            self._warn(f"<{name}> asks for more than a voice can do, and is held at the limit")
        if code := attributes.get("xml:lang") or attributes.get("lang"):
            known = _LANGUAGES.get(re.split("[-_]", code.lower())[0])
            if not known:
                self._warn(f"there is no language {code[:60]!r}, so its text is read as English or Mandarin")
            language = known or language
        return Manner(style, language, voice)

    def _given(self, name: str, attributes: dict[str, str]) -> Given | None:
        if name == "sub":
            alias = self._required(name, attributes, "alias")
            if len(alias) > LONGEST_READING:
                raise self._error(f"an alias has more than {LONGEST_READING:,} characters")
            return Given((0, 0), respelling=alias)
        if name == "phoneme":
            alphabet = attributes.get("alphabet", "").lower()
            if alphabet and alphabet not in _ALPHABETS:
                raise self._error(f"alphabet={alphabet[:60]!r} is unknown: use ipa, arpabet or pinyin")
            return self._phones(self._required(name, attributes, "ph"), _ALPHABETS.get(alphabet))
        if name != "say-as":
            return None
        if "pinyin" in attributes:
            return self._phones(attributes["pinyin"], "pinyin")
        # The other kinds that vendors know, such as currency and unit, are recognised without being told.
        kind = _KINDS.get(self._required(name, attributes, "interpret-as").lower())
        return Given((0, 0), kind=kind, format=attributes.get("format", "").lower() or None) if kind else None

    def _phones(self, notation: str, alphabet: str | None) -> Given:
        from parrotlet.text.lexicon import phones_from

        try:
            return Given((0, 0), phones=phones_from(notation, alphabet))
        except InputError as error:
            raise self._error(str(error)) from error

    def _break_seconds(self, attributes: dict[str, str]) -> float:
        if "time" in attributes:
            seconds = self._value("time", attributes["time"], prosody.seconds_of_time)
        else:
            seconds = self._value("strength", attributes.get("strength", "medium"), prosody.seconds_of_strength)
        if seconds > LONGEST_BREAK_SECONDS:
            raise self._error(f"a break may last at most {LONGEST_BREAK_SECONDS:g} seconds")
        self._break_seconds_left -= seconds
        if round(self._break_seconds_left, 3) < 0:
            raise self._error(
                f"the breaks add up to more than {TOTAL_BREAK_SECONDS:g} seconds and 0.1 for each character"
            )
        return seconds

    def _required(self, name: str, attributes: dict[str, str], key: str) -> str:
        if key not in attributes:
            raise self._error(f'<{name}> needs {key}="..."')
        return attributes[key]

    def _value(self, key: str, value: str, read: Callable[[str], _Value]) -> _Value:
        try:
            return read(value.lower())
        except ValueError as error:
            raise self._error(f"{key}={value[:60]!r} should be {error}") from error

    def _error(self, problem: str) -> InputError:
        return InputError(f"SSML line {self._line}: {' '.join(problem.split())}")

    def _warn(self, problem: str) -> None:
        warnings.warn(f"SSML line {self._line}: {problem}", ParrotletWarning, stacklevel=1)


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _settled_passages(element: _Element, parts: list[Passage], end: int) -> Iterator[Passage]:
    """The content of a `say-as`, `sub` or `phoneme` as one passage, with any space around it left outside."""
    text = "".join(part.text for part in parts)
    assert element.given
    if element.given.respelling == "":
        return
    if not text.strip():
        if not element.given.kind:  # nothing is written, but there is something to say
            yield Passage(element.given.respelling or "_", element.start, end, element.manner, element.given)
        return
    start, end = parts[0].start + len(text) - len(text.lstrip()), parts[-1].end - len(text) + len(text.rstrip())
    if text[0].isspace():
        yield Passage(" ", start, start, element.manner)
    yield Passage(text.strip(), start, end, element.manner, element.given)
    if text[-1].isspace():
        yield Passage(" ", end, end, element.manner)
