"""How a request wants its text spoken. The fields are the same in every protocol."""

import re
from typing import Any, NamedTuple

from parrotlet.documents import MARKUPS
from parrotlet.server.errors import RefusalError, blaming
from parrotlet.server.fields import Fields, choice, optional, required
from parrotlet.server.voices import Roster, ServedVoice
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.languages import Given
from parrotlet.text.lexicon import Lexicon
from parrotlet.voices.catalogue import DEFAULT_VOICES

MAX_LEXICON_ENTRIES = 1000
MAX_PRONUNCIATION_CHARACTERS = 200


class Order(NamedTuple):
    voice: ServedVoice
    delivery: Delivery
    markup: str
    language: str | None
    entries: dict[str, str]
    kind: str = "pcm"
    """The audio format."""
    is_streamed: bool = True

    def lexicon(self, servers: Lexicon | None) -> Lexicon | None:
        if not self.entries:
            return servers
        with blaming("lexicon"):
            own = Lexicon.of(self.entries)
        return own if servers is None else _Layered(own, servers)


def order_of(fields: Fields, roster: Roster) -> Order:
    voice = fields.get("voice")
    name = required(voice, "id", str) if isinstance(voice, dict) else optional(fields, "voice", str)
    name, _, speaker = (name or "").partition(":")
    served = roster.named(name)

    fields = fields | {"speaker": speaker} if speaker else fields
    naming = int if type(fields.get("speaker")) is int else str
    chosen: dict[str, Any] = {}
    for param, kind in {"speed": float, "pitch": float, "volume": float, "seed": int, "speaker": naming}.items():
        if (value := optional(fields, param, kind)) not in (None, ""):
            chosen[param] = value
            with blaming(param):
                Delivery(**chosen).check(served.manifest.speakers)

    # Chat programs send Markdown without saying so, and plain prose reads the same either way.
    markup = choice(fields, "markup", sorted(MARKUPS, key=lambda each: each != "markdown"))
    return Order(served, Delivery(**chosen), markup, language_of(fields), _entries(fields))


def language_of(fields: Fields) -> str | None:
    """Clients add a region, as in `en-US` or `zh_CN`."""
    code = re.split("[-_]", optional(fields, "language", str) or "", maxsplit=1)[0]
    language = choice({"language": code}, "language", ["auto", *DEFAULT_VOICES])
    return None if language == "auto" else language


def _entries(fields: Fields) -> dict[str, str]:
    entries = optional(fields, "lexicon", dict) or {}
    if len(entries) > MAX_LEXICON_ENTRIES or not all(
        isinstance(sound, str) and len(sound) <= MAX_PRONUNCIATION_CHARACTERS for sound in entries.values()
    ):
        raise RefusalError(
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
