"""Fast offline text-to-speech.

speech = parrotlet.load().say("It costs $4.50.")
speech.save("out.wav")
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from parrotlet.errors import InputError, NothingToSayError, OutputError, ParrotletError, ParrotletWarning

if TYPE_CHECKING:
    from collections.abc import Iterable

    from parrotlet.files import PathLike
    from parrotlet.synthesis.frontend import LexiconSource
    from parrotlet.synthesis.speech import Speech
    from parrotlet.synthesis.voice import Voice
    from parrotlet.text.lexicon import Lexicon
    from parrotlet.text.words import Word

__all__ = [
    "InputError",
    "Lexicon",
    "NothingToSayError",
    "OutputError",
    "ParrotletError",
    "ParrotletWarning",
    "Speech",
    "Voice",
    "Word",
    "load",
    "read",
]

# Imported on first use, so that importing parrotlet costs nothing.
_HOMES = {"Lexicon": "text.lexicon", "Speech": "synthesis.speech", "Voice": "synthesis.voice", "Word": "text.words"}


def load(voice: PathLike | None = None, *, threads: int | None = None, device: str = "cpu") -> Voice:
    """A bundled voice by name, or a voice file. By default it is `wren`, on as many as eight cores.

    `device` may be "cuda", or "cuda:1" for the second GPU.
    """
    from parrotlet.gpu import backend_for
    from parrotlet.synthesis.voice import Voice
    from parrotlet.voices.catalogue import DEFAULT_VOICES, find_voice

    return Voice(find_voice(DEFAULT_VOICES["en"] if voice is None else voice), threads, backend_for(device))


def read(
    text: str | Iterable[str],
    language: str | None = None,
    markup: str = "plain",
    lexicon: LexiconSource | None = None,
) -> list[Word]:
    """How a text would be spoken. With no `language`, each sentence's letters choose between "en" and "zh"."""
    from parrotlet.synthesis.frontend import sentences_of
    from parrotlet.text.skipped import reporting_skipped

    sentences = sentences_of(text, language=language, prefer="en", markup=markup, lexicon=lexicon)
    sentences = reporting_skipped(sentences, need_words=False, source=text if isinstance(text, str) else "")
    return [word for sentence in sentences for word in sentence.words]


def __getattr__(name: str) -> type:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
