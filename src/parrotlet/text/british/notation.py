"""British phones in IPA, and users' pronunciations as British phones."""

from collections.abc import Sequence

from parrotlet.text import english
from parrotlet.text.british.accent import in_british_accent
from parrotlet.text.british.transcription import to_phones
from parrotlet.text.english.sounds.transcription import from_phones
from parrotlet.text.words import Phones


def notate(phones: Sequence[Phones]) -> str:
    return " ".join(map(from_phones, phones))


def parse(notation: str) -> tuple[Phones, ...]:
    return tuple(to_phones(in_british_accent(from_phones(word))) for word in english.parse(notation))
