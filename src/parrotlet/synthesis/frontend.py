"""The way into the text front end: the text and options that a caller passes, as sentences of pronounced words."""

from collections.abc import Iterable, Iterator, Mapping

from parrotlet.documents import read_sentences
from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.words import Sentence

LexiconSource = PathLike | Mapping[str, str] | Lexicon


def sentences_of(
    text: str | Iterable[str],
    *,
    language: str | None,
    prefer: str | None,
    markup: str,
    lexicon: LexiconSource | None,
    eager: bool = False,
    dialogue_voice: str | None = None,
) -> Iterator[Sentence]:
    return read_sentences(
        text if isinstance(text, str) else fragments_of(text),
        language=language,
        prefer=prefer,
        markup=markup,
        lexicon=None if lexicon is None else Lexicon.of(lexicon),
        dialogue_voice=dialogue_voice,
        eager=eager,
    )


def fragments_of(text: str | Iterable[str]) -> Iterator[str]:
    for fragment in text if isinstance(text, Iterable) and not isinstance(text, str | bytes) else [text]:
        if not isinstance(fragment, str):
            raise InputError(f"the text must be a string or an iterable of strings, not {type(fragment).__name__}")
        yield fragment
