"""What a request asks for, in fields that are the same in every protocol.

A null counts as absent, and unknown fields are left alone.
"""

import json
import queue
import reprlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from parrotlet.audio.encoding import default_rate, requested_rate
from parrotlet.audio.ffmpeg import require_ffmpeg
from parrotlet.documents import MARKUPS
from parrotlet.server.errors import RequestError, blaming
from parrotlet.server.settings import RATE
from parrotlet.server.voices import VoiceRegistry
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.voice import Voice
from parrotlet.text.languages import Given, all_languages, find_language
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.script import FLUSH, Cue

Fields = dict[str, Any]
_Value = TypeVar("_Value")
_KINDS = {str: "a string", float: "a number", int: "a whole number", bool: "true or false", dict: "an object"}


def fields_of(message: str | bytes | bytearray) -> Fields:
    try:
        fields = json.loads(message)
    except (ValueError, RecursionError) as error:
        raise RequestError(f"this is not valid JSON: {error}", "invalid_json") from None
    if not isinstance(fields, dict):
        raise RequestError("the JSON must be an object", "invalid_json")
    return fields


def optional(fields: Fields, name: str, kind: type[_Value]) -> _Value | None:
    value = fields.get(name)
    if kind is float and type(value) is int and abs(value) < 1 << 53:
        value = float(value)
    if value is not None and type(value) is not kind:
        raise RequestError(f"{name} must be {_KINDS[kind]}, not {reprlib.repr(value)}", "invalid_type", name)
    return value


def required(fields: Fields, name: str, kind: type[_Value]) -> _Value:
    if (value := optional(fields, name, kind)) is None:
        raise RequestError(f"{name} is missing", "missing_required_parameter", name)
    return value


def choice(fields: Fields, name: str, choices: Sequence[str]) -> str:
    """The first is the default."""
    value = (optional(fields, name, str) or choices[0]).lower()
    if value not in choices:
        raise RequestError(f"{name} cannot be {reprlib.repr(value)}: choose from {', '.join(choices)}", param=name)
    return value


MAX_LEXICON_ENTRIES = 1000
MAX_PRONUNCIATION_CHARACTERS = 200


class SpeechRequest(NamedTuple):
    voice: Voice
    delivery: Delivery
    markup: str
    language: str | None
    entries: dict[str, str]
    eager: bool = False
    kind: str = "pcm"
    """The audio format."""
    rate: int = RATE
    is_streamed: bool = True
    script: Sequence[Cue] | None = None
    """The text with its markup read already, if it has been."""

    def with_format(self, fields: Fields, kinds: Sequence[str]) -> "SpeechRequest":
        """With the format and sample rate that the fields ask for. The first of `kinds` is the default."""
        kind, rate = choice(fields, "response_format", kinds), optional(fields, "sample_rate", float)
        if kind == "aac":
            with blaming("response_format"):
                require_ffmpeg("AAC")
        with blaming("sample_rate"):
            rate = default_rate(kind, RATE) if rate is None else requested_rate(kind, fields["sample_rate"])
        return self._replace(kind=kind, rate=rate)

    def lexicon(self, servers: Lexicon | None) -> Lexicon | None:
        if not self.entries:
            return servers
        with blaming("lexicon"):
            own = Lexicon.of(self.entries)
        return own if servers is None else _Layered(own, servers)


def parse_request(fields: Fields, registry: VoiceRegistry) -> SpeechRequest:
    voice = fields.get("voice")
    name = required(voice, "id", str) if isinstance(voice, dict) else optional(fields, "voice", str)
    name, _, speaker = (name or "").partition(":")
    served = registry.named(name)

    fields = fields | {"speaker": speaker} if speaker else fields
    naming = int if type(fields.get("speaker")) is int else str
    chosen: dict[str, Any] = {}
    for param, kind in {"speed": float, "pitch": float, "volume": float, "seed": int, "speaker": naming}.items():
        if (value := optional(fields, param, kind)) not in (None, ""):
            chosen[param] = value
            with blaming(param):
                Delivery(**chosen).check(served.speakers)

    # Chat programs send Markdown without saying so, and plain prose reads the same either way.
    markup = choice(fields, "markup", sorted(MARKUPS, key=lambda each: each != "markdown"))
    eager = bool(optional(fields, "eager", bool))
    return SpeechRequest(served, Delivery(**chosen), markup, language_of(fields), _entries(fields), eager)


def language_of(fields: Fields) -> str | None:
    """Clients add a region, as in `en-US` or `zh_CN`."""
    tag = (optional(fields, "language", str) or "auto").replace("_", "-")
    if tag.lower() == "auto":
        return None
    if language := find_language(tag):
        return language.code
    codes = ", ".join(each.code for each in all_languages())
    raise RequestError(f"language cannot be {reprlib.repr(tag)}: choose from auto, {codes}", param="language")


def _entries(fields: Fields) -> dict[str, str]:
    entries = optional(fields, "lexicon", dict) or {}
    if len(entries) > MAX_LEXICON_ENTRIES or not all(
        isinstance(sound, str) and len(sound) <= MAX_PRONUNCIATION_CHARACTERS for sound in entries.values()
    ):
        raise RequestError(
            f"a lexicon gives up to {MAX_LEXICON_ENTRIES:,} words a pronunciation each, "
            f"as a string of up to {MAX_PRONUNCIATION_CHARACTERS} characters",
            param="lexicon",
        )
    return entries


class _Layered(Lexicon):
    """One lexicon over another, which is too large to copy for each request."""

    def __init__(self, upper: Lexicon, lower: Lexicon) -> None:
        self._upper, self._lower = upper, lower

    def find(self, sentence: str) -> list[Given]:
        found = self._upper.find(sentence)
        covered = {place for each in found for place in range(*each.span)}
        found += [each for each in self._lower.find(sentence) if covered.isdisjoint(range(*each.span))]
        return sorted(found, key=lambda each: each.span)


PATIENCE_SECONDS = 300


class IncomingText:
    """The event loop adds to it, and one other thread iterates over it."""

    def __init__(self, max_characters: int, param: str = "text") -> None:
        self.characters = 0
        self.ended = False
        self._max_characters, self._param = max_characters, param
        self._fragments: list[str] = []
        self._unread: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._flushed_characters = 0

    def add(self, fragment: str) -> None:
        """Does nothing after the end, which comes early if the request fails."""
        if self.ended or not fragment:
            return
        self.characters += len(fragment)
        if self.characters > self._max_characters:
            message = f"the text may have at most {self._max_characters:,} characters: send it in parts"
            raise RequestError(message, "string_above_max_length", self._param)
        self._fragments.append(fragment)
        self._unread.put(fragment)

    def flush(self) -> None:
        """Repeats are dropped, so that the limit on characters bounds the queue."""
        if self.characters > self._flushed_characters:
            self._flushed_characters = self.characters
            self._unread.put(FLUSH)

    def end(self) -> None:
        self._unread.put(None)
        self.ended = True

    def __str__(self) -> str:
        return "".join(self._fragments)

    def __iter__(self) -> Iterator[str]:
        try:
            while (fragment := self._unread.get(timeout=PATIENCE_SECONDS)) is not None:
                yield fragment
        except queue.Empty:
            raise RequestError(f"no more text came for {PATIENCE_SECONDS} seconds", "timeout", status=408) from None
