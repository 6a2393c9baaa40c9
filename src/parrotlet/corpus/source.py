"""A corpus as a command names it."""

import functools
import hashlib
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parrotlet.corpus.alignment.corpus_aligner import CorpusAligner, nearest_voice
from parrotlet.corpus.entries import Entry, index_of_speaker, legible
from parrotlet.corpus.metadata import list_corpus
from parrotlet.corpus.transcript import language_of
from parrotlet.corpus.validation import Validation
from parrotlet.text.languages import language_named
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.lexicon.file import lexicon_text

_DIGESTED_BYTES, _LEAST_BYTES = 1 << 30, 4096  # of all the recordings, and of each


class Source(NamedTuple):
    path: Path
    columns: str | None = None
    encoding: str | None = None
    language: str | None = None
    lexicon: Path | None = None
    speaker: str | None = None
    """To take only this one's recordings."""


class Corpus:
    """Opening one lists it, and decodes no audio."""

    def __init__(self, source: Source) -> None:
        metadata = list_corpus(source.path, columns=source.columns, encoding=source.encoding)
        self.source, self.layout, self.problems = source, metadata.layout, metadata.problems
        entries = _of_speaker(metadata.entries, source.speaker and legible(source.speaker))
        # In an order that depends only on their names, and of which any beginning is a fair sample.
        self.entries = sorted(entries, key=lambda entry: hashlib.sha256(legible(entry.name).encode()).digest())
        language = language_named(source.language or language_of(entry.text for entry in self.entries))
        self.language, self._language_name = language.code, language.name
        speakers = {entry.speaker or "" for entry in self.entries}
        self.speakers = sorted(speakers) if len(speakers) > 1 else []
        self._lexicon = None if source.lexicon is None else Lexicon.of(source.lexicon, source.encoding)

    def __str__(self) -> str:
        speakers = f" of {len(self.speakers)} speakers" if self.speakers else ""
        plural = "s" * (len(self.entries) != 1)
        return f"{len(self.entries)} recording{plural}{speakers} in {self._language_name}, from {self.layout}"

    @functools.cached_property
    def nearest_voice(self) -> str:
        return nearest_voice(self.entries, self.language)

    def validation(self, threads: int) -> Validation:
        return Validation(CorpusAligner(self.entries, self.nearest_voice, self._lexicon, threads), self.problems)

    def fingerprint(self) -> str:
        """Changes with a text or a recording, but not when the corpus is moved or copied."""
        digest = hashlib.sha256(
            lexicon_text(self.source.lexicon, self.source.encoding).encode() if self.source.lexicon else b""
        )
        share = max(_DIGESTED_BYTES // len(self.entries), _LEAST_BYTES)
        for entry in self.entries:
            digest.update(repr((entry.name, entry.text, entry.speaker, _digest(entry.audio, share))).encode())
        return digest.hexdigest()[:16]


def _of_speaker(entries: Sequence[Entry], speaker: str | None) -> Sequence[Entry]:
    entries = [entry._replace(speaker=legible(entry.speaker)) if entry.speaker else entry for entry in entries]
    if speaker is None:
        return entries
    index_of_speaker(speaker, sorted({entry.speaker for entry in entries if entry.speaker}), "the corpus")
    return [entry for entry in entries if entry.speaker == speaker]


def _digest(path: Path, most_bytes: int) -> tuple[int, int] | None:
    """Its size, and a checksum of it all or, in a large corpus, of its middle."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            file.seek(max(size - most_bytes, 0) // 2)
            return size, zlib.crc32(file.read(min(size, most_bytes)))
    except OSError:  # the check reports it
        return None
