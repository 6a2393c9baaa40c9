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
    from parrotlet.text.script import FLUSH
    from parrotlet.text.words import Word

__all__ = [
    "FLUSH",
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
_HOMES = {
    "FLUSH": "text.script",
    "Lexicon": "text.lexicon",
    "Speech": "synthesis.speech",
    "Voice": "synthesis.voice",
    "Word": "text.words",
}


def load(voice: PathLike | None = None, *, threads: int | None = None, device: str = "cpu") -> Voice:
    """Open a voice. Nothing is downloaded, and no code in a voice file is run.

    Args:
        voice: The name of a bundled voice, or the path of a voice file. By default it is `wren`.
        threads: How many threads it may use. By default, one for each core, up to eight.
        device: `"cpu"`, `"cuda"`, or `"cuda:1"` for the second GPU. A GPU needs the `train` extra.

    Returns:
        The voice.

    Raises:
        InputError: The voice is unknown or damaged, or the device cannot be used.
    """
    from parrotlet.gpu import backend_for
    from parrotlet.synthesis.voice import Voice
    from parrotlet.voices.catalogue import default_voice, find_voice

    return Voice(default_voice() if voice is None else find_voice(voice), threads, backend_for(device))


def read(
    text: str | Iterable[str],
    language: str | None = None,
    markup: str = "plain",
    lexicon: LexiconSource | None = None,
) -> list[Word]:
    """Show how a text would be spoken, without making audio.

    Args:
        text: A string, or an iterable of fragments that are cut anywhere.
        language: A code, such as `"en"` or `"zh"`. By default, each sentence's letters choose.
        markup: `"plain"`, `"markdown"`, `"html"` or `"ssml"`.
        lexicon: Your own pronunciations, as in `Voice.say`.

    Returns:
        The words in order, each with its span in the text, its spoken form and its pronunciation.

    Raises:
        InputError: The language or the markup is unknown, or the markup or the lexicon is not valid.

    Warns:
        ParrotletWarning: Part of the text cannot be spoken, and was skipped.
    """
    from parrotlet.synthesis.frontend import sentences_of
    from parrotlet.text.skipped import reporting_skipped

    sentences = sentences_of(text, language=language, prefer=None, markup=markup, lexicon=lexicon)
    sentences = reporting_skipped(sentences, need_words=False, source=text if isinstance(text, str) else "")
    return [word for sentence in sentences for word in sentence.words]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
