"""Telling the user what could not be spoken."""

import warnings
from collections.abc import Iterable, Iterator

from parrotlet.errors import NothingToSayError, ParrotletWarning
from parrotlet.text.words import Sentence

_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 24


def reporting_skipped(sentences: Iterable[Sentence], *, need_words: bool) -> Iterator[Sentence]:
    """Passes the sentences on, and after the last warns once of all that they skipped."""
    examples: dict[str, None] = {}
    count, any_words = 0, False
    for sentence in sentences:
        any_words = any_words or bool(sentence.words)
        for skipped in sentence.skipped:
            count += 1
            if len(examples) < _EXAMPLES:
                cut = "…" * (len(skipped.written) > _EXAMPLE_CHARACTERS)
                examples[repr(skipped.written[:_EXAMPLE_CHARACTERS] + cut)] = None
        yield sentence
    report = f"skipped what cannot be spoken: {', '.join(examples)}"
    if count > len(examples):
        report += f" ({count} places in all)"
    if need_words and not any_words:
        raise NothingToSayError(f"nothing to say: {report if count else 'the text has no words'}")
    if count:
        # `warn` would remember every message for good, and stay silent about a second text with the same fault.
        warnings.warn_explicit(report, ParrotletWarning, "parrotlet", 0)
