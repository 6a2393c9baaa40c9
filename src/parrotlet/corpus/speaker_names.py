"""Finding the speaker whom an option names."""

import difflib
from collections.abc import Sequence

from parrotlet.errors import InputError


def index_of_speaker(speaker: str, names: Sequence[str], owner: str) -> int:
    """`owner` is what has the names, as "the corpus"."""
    if speaker not in names:
        nearest = ", ".join(difflib.get_close_matches(speaker, names, n=5, cutoff=0))
        advice = f"the nearest names are {nearest}" if names else "it names none, so leave out --speaker"
        raise InputError(f"{owner} has no speaker {speaker!r}: {advice}")
    return names.index(speaker)
