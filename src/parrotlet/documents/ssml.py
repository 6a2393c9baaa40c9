"""SSML. Expat checks each tag, but is never shown a declaration, so there is no entity for it to expand or fetch."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar, get_args
from xml.parsers import expat

from parrotlet.documents import ssml_values
from parrotlet.documents.cursor import Cursor
from parrotlet.documents.tags import peek_reference, peek_tag
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.text.languages import Given, Kind, find_language
from parrotlet.text.script import Cue, Manner, Passage, Pause
from parrotlet.text.words import Gap, Mark, Skipped

DEEPEST_NESTING = 64
LONGEST_TAG = 10_000
LONGEST_READING = 1000
"""Characters inside a `say-as`, `sub` or `phoneme`, or in an alias."""
LONGEST_BREAK_SECONDS = 60.0
TOTAL_BREAK_SECONDS = 600.0
"""For all breaks together. Each character of text earns another tenth of a second, so that a book has enough."""
LONGEST_SENTENCE_PAUSE_SECONDS = 5.0

_SPECIAL = re.compile("[<&]")
_GAPS = {
    **dict.fromkeys(("p", "paragraph"), Gap.PARAGRAPH),
    **dict.fromkeys(("s", "sentence", "turn", "media"), Gap.SENTENCE),
}
_UNHEARD = ("desc", "meta", "metadata", "lexicon")
_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(("spell-out", "verbatim", "letters", "alphanumeric"), "characters"),
    "number": "cardinal",
    "number_digit": "digits",
    "phone": "telephone",
}
_CENSORED_SECONDS = 0.3
_SENTENCE_SECONDS = 0.3
"""The natural pause, to which Azure's silences add."""

_Value = TypeVar("_Value")


class _Element(NamedTuple):
    name: str
    line: int
    start: int
    manner: Manner
    heard: bool = True
    given: Given | None = None
    closing_seconds: float = 0.0
    """Of silence."""


def script(cursor: Cursor) -> Iterator[Cue]:
    document = _Document(cursor)
    while (yield from cursor.wait()):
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
        self._percentages_are_changes = False
        self._last_text_at = -1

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
            declaration = cursor.peek_through(re.compile(r"[\[>]"), LONGEST_TAG)
            if not (cursor.sees("<!doctype") and declaration.endswith(">")):
                raise self._error("entity declarations, and a DOCTYPE that has any, are not accepted: remove them")
            self._counted(cursor.take(len(declaration)))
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
        self._last_text_at = self._last_text_at if passage.text.isspace() else passage.start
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
        is_censored = name == "say-as" and attributes.get("interpret-as", "").lower() in ("expletive", "bleep")
        if not outer.heard or name in _UNHEARD or is_censored:
            self._open.append(_Element(written_name, self._line, start, outer.manner, heard=False))
            if outer.heard and is_censored:
                yield Pause(Gap.WORD, self._allowed(_CENSORED_SECONDS))
            elif outer.heard and name == "lexicon":
                self._warn("a <lexicon> is never fetched: give its words in a lexicon of parrotlet's")
            return
        self._percentages_are_changes |= _is_azure(name, attributes)
        if name == "silence":
            yield from self._silence(attributes)
        manner = self._manner(name, attributes, outer.manner)
        given = self._given(name, attributes) if self._settled is None else None
        self._open.append(_Element(written_name, self._line, start, manner, given=given))
        if given:
            self._settled = []
        elif name in _GAPS:
            yield Pause(_GAPS[name])
        elif name == "break":
            if "time" in attributes:
                seconds = self._value("time", attributes["time"], ssml_values.seconds_of_time)
            else:
                seconds = self._value("strength", attributes.get("strength", "medium"), ssml_values.seconds_of_strength)
            yield Pause(Gap.WORD, self._allowed(seconds))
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
        elif _local(name) in _GAPS and element.heard:
            yield Pause(_GAPS[_local(name)])
        elif _local(name) in ("audio", "backgroundaudio") and element.heard and self._last_text_at < element.start:
            yield Skipped(f"<{name}>", (element.start, end), "a sound file, which is never fetched")
        if element.closing_seconds:
            yield Pause(Gap.WORD, element.closing_seconds)

    def _silence(self, attributes: dict[str, str]) -> Iterator[Cue]:
        """Azure's `mstts:silence`, which is a setting of the element around it."""
        place, _, exact = self._required("silence", attributes, "type").lower().partition("-")
        seconds = self._value("value", self._required("silence", attributes, "value"), ssml_values.seconds_of_time)
        outer = self._open[-1]
        if place == "leading":
            yield Pause(Gap.WORD, self._allowed(seconds))
        elif place == "tailing":
            self._open[-1] = outer._replace(closing_seconds=self._allowed(seconds))
        elif place != "sentenceboundary":
            self._warn(f"a silence of type {place[:60]!r} is ignored: use <break>")
        elif seconds > LONGEST_SENTENCE_PAUSE_SECONDS:
            raise self._error(
                f"a silence after every sentence may last at most {LONGEST_SENTENCE_PAUSE_SECONDS:g} seconds"
            )
        else:
            manner = outer.manner._replace(sentence_seconds=seconds if exact else seconds + _SENTENCE_SECONDS)
            self._open[-1] = outer._replace(manner=manner)

    def _manner(self, name: str, attributes: dict[str, str], manner: Manner) -> Manner:
        style, tag = manner.style, attributes.get("xml:lang") or attributes.get("lang")
        if name == "prosody":
            for key, change in (
                ("rate", partial(ssml_values.with_rate, relative=self._percentages_are_changes)),
                ("pitch", ssml_values.with_pitch),
                ("volume", partial(ssml_values.with_volume, relative=self._percentages_are_changes)),
            ):
                if attributes.get(key):
                    style = self._value(key, attributes[key], partial(change, style))
        elif name == "emphasis":
            style = self._value("level", attributes.get("level", "moderate"), partial(ssml_values.with_emphasis, style))
        elif name == "voice":
            voice = attributes.get("name")
            if voice and re.search(r"(?i)[/\\]|\.voice$", voice):
                raise self._error(f"name={voice[:60]!r} is not the name of a voice: SSML cannot name a file")
            gender = (attributes.get("gender") or attributes.get("xml:gender") or "").lower()
            if voice or gender:
                manner = manner._replace(voice=voice or None, gender=gender if gender in ("male", "female") else None)
            locale = re.search(r"(?:^|\()([a-z]{2,3}-[A-Z]{2})[-,]", voice or "")  # as in zh-CN-XiaoxiaoNeural
            is_monolingual = locale and "multilingual" not in locale.string.lower()
            tag = tag or attributes.get("language") or (locale[1] if locale and is_monolingual else None)
        if style != style.within_limits():
            style = style.within_limits()
            self._warn(f"<{name}> asks for more than a voice can do, and is held at the limit")
        if tag:
            known = find_language(tag)
            # Templates fill in the language of the root and of voices, so only elsewhere does it settle the matter.
            is_settled = known and name not in ("speak", "voice")
            manner = manner._replace(
                language=known.base if known else manner.language, declared=None if is_settled else tag
            )
            if not known:
                self._warn(f"there is no language {tag[:60]!r}, so its text is skipped, or read as English")
        return manner._replace(style=style)

    def _given(self, name: str, attributes: dict[str, str]) -> Given | None:
        if name == "sub":
            alias = self._required(name, attributes, "alias")
            if len(alias) > LONGEST_READING:
                raise self._error(f"an alias has more than {LONGEST_READING:,} characters")
            return Given((0, 0), respelling=alias)
        if name == "phoneme":
            return self._phones(self._required(name, attributes, "ph"), attributes.get("alphabet", "").lower())
        if name != "say-as":
            return None
        if "pinyin" in attributes:
            return self._phones(attributes["pinyin"], "pinyin")
        # The other kinds that vendors know, such as currency and address, are recognised without being told.
        kind = _KINDS.get(self._required(name, attributes, "interpret-as").lower())
        order = attributes.get("format", "").lower()
        if kind == "cardinal":
            kind = _KINDS.get(order, kind)  # interpret-as="number" format="ordinal"
        elif kind in ("date", "duration"):
            order = "".join(dict.fromkeys(re.findall("[a-z]", order)))  # yyyy-mm-dd is ymd
        return Given((0, 0), kind=kind, format=order or None) if kind else None

    def _phones(self, notation: str, alphabet: str) -> Given | None:
        try:
            given = ssml_values.pronunciation_in(alphabet, notation)
        except InputError as error:
            raise self._error(str(error)) from error
        if given is None:
            self._warn(f"alphabet={alphabet[:60]!r} is unknown, so the word is read as it is written: use ipa")
        return given if given and given.phones else None

    def _allowed(self, seconds: float) -> float:
        """A break's length, once it is counted against the limits."""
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


def _is_azure(name: str, attributes: dict[str, str]) -> bool:
    """Whether an element shows the document to be Azure's, or in SSML 1.0, which Azure follows."""
    if name == "voice":
        return bool(re.search(r"Neural$|^Microsoft ", attributes.get("name", "")))
    return "xmlns:mstts" in attributes or (name == "speak" and attributes.get("version") == "1.0")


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
    written, given = text.strip(), element.given
    if given.kind == "date" and "?" in written and re.fullmatch(r"(\d{4}|\?{4})(\d\d|\?\?){2}", written):
        # Amazon's ????0922
        given = given._replace(
            format="".join(part for part, at in zip("ymd", (0, 4, 6), strict=True) if written[at] != "?")
        )
        written = written.replace("?", "")
    yield Passage(written, start, end, element.manner, given)
    if text[-1].isspace():
        yield Passage(" ", end, end, element.manner)
