"""Reads a script: gathers its text into sentences, hands each to its language, and points the words at the source."""

from __future__ import annotations

import dataclasses
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from parrotlet.text.code_switching import read_mixed
from parrotlet.text.han import has_han
from parrotlet.text.language_id import NAMES, LanguageChooser
from parrotlet.text.languages import Given
from parrotlet.text.script import Cue, Flush, Manner, Passage, Pause
from parrotlet.text.sentences import ORNAMENTS, clause_end, sentence_end
from parrotlet.text.words import Gap, Mark, Sentence, Skipped, Span, Word
from parrotlet.text.wrapping import unwrap

if TYPE_CHECKING:
    from parrotlet.text.lexicon import Lexicon

_MOST_WAITING_NOTES = 1000


def read_script(
    script: Iterable[Cue], language: str | None, prefer: str | None, lexicon: Lexicon | None, *, eager: bool = False
) -> Iterator[Sentence]:
    """Each sentence as soon as it is certain. With no `language`, each sentence's letters choose.

    With `eager`, the first clause is a sentence of its own, and so is the first after each flush.
    """
    reader = _Reader(language, prefer, lexicon, eager)
    for cue in script:
        if isinstance(cue, Passage):
            yield from reader.add(cue)
        elif isinstance(cue, Pause):
            yield from reader.pause(cue)
        elif isinstance(cue, Flush):
            yield from reader.flush()
        elif isinstance(cue, Mark | Skipped):
            yield from reader.note(cue)
    yield from reader.pause(Pause(Gap.SENTENCE))
    yield from reader.leftovers()
    reader.chooser.finish()


class _Reader:
    def __init__(self, language: str | None, prefer: str | None, lexicon: Lexicon | None, eager: bool) -> None:
        self.lexicon, self.eager = lexicon, eager
        self.chooser = LanguageChooser(language, prefer)
        self.manner = Manner()
        self.has_spoken = False
        # What the next sentence will carry.
        self.is_awaited = True
        self.clause: tuple[Word, ...] = ()
        """The start of it, if that has been spoken early."""
        self.gap = Gap.SENTENCE
        self.seconds: float | None = None
        self.notes: list[tuple[int, Mark | Skipped]] = []
        # Text that waits for the end of its sentence, with what is known of it. All places count from its start.
        self.text = ""
        self.searched = 0
        self.passages: list[Passage] = []
        self.places: list[int] = []

    @property
    def code(self) -> str:
        return self.chooser.language.code

    def add(self, passage: Passage) -> Iterator[Sentence]:
        if passage.manner is not self.manner:
            if passage.manner.speaker != self.manner.speaker:
                yield from self.pause(Pause(Gap.WORD))
            self.manner = passage.manner
        self.passages.append(passage)
        self.places.append(len(self.text))
        # Stand-in letters keep the full stop of a settled reading from ending the sentence.
        self.text += "O" * len(passage.text) if passage.given else passage.text
        yield from self._sentences(complete=False)

    def pause(self, pause: Pause, *, is_early: bool = False) -> Iterator[Sentence]:
        if pause.seconds == 0 and self.text.rstrip()[-1:].isalnum():
            return  # there would be no pause here anyway, and a cut would make one
        if self.text:
            yield from self._sentences(complete=True)
            stopped = self.text.rstrip().rstrip("\"'”’)").endswith((".", "!", "?"))
            yield from self._read(
                0, len(self.text), max(pause.gap, Gap.SENTENCE) if stopped else pause.gap, is_early=is_early
            )
            self._forget(len(self.text))
        self.gap = max(self.gap, pause.gap)
        if pause.seconds is not None:
            if self.notes:  # they stand before this silence
                yield from self.leftovers()
            self.seconds = (self.seconds or 0.0) + pause.seconds

    def flush(self) -> Iterator[Sentence]:
        self.is_awaited = True
        gap = Gap.CLAUSE if self.text.rstrip().endswith(tuple(",;:—，；：")) else Gap.WORD
        yield from self.pause(Pause(gap), is_early=True)
        if self.notes:
            yield from self.leftovers()
        self.is_awaited = True

    def note(self, note: Mark | Skipped) -> Iterator[Sentence]:
        self.notes.append((len(self.text), note))
        if len(self.notes) >= _MOST_WAITING_NOTES:
            yield from self.pause(Pause(Gap.WORD))
            yield from self.leftovers()

    def leftovers(self) -> Iterator[Sentence]:
        """Marks, skipped text and silence with no word after them."""
        if self.notes or self.seconds:
            yield self._noted(Sentence([], self.code, Gap.WORD, self.seconds, self.manner.voice), len(self.text))
            self.seconds = self.seconds and 0.0

    def _sentences(self, *, complete: bool) -> Iterator[Sentence]:
        start = 0
        while True:
            end, gap = sentence_end(self.text, start, self.searched, complete=complete)
            if cut := self.eager and self.is_awaited and not complete and clause_end(self.text, start, end):
                end, gap = cut, Gap.CLAUSE
            if gap is None:
                self.searched = end
                break
            if gap is Gap.SENTENCE and self._ends_in_abbreviation(start, end):
                self.searched = end
                continue
            last = bisect_left(self.places, end) - 1
            if self.passages[last].given:
                end = self.places[last] + len(self.passages[last].text)
            yield from self._read(start, end, gap, is_early=bool(cut))
            self.searched = start = end
        if start:
            self._forget(start)

    def _ends_in_abbreviation(self, start: int, end: int) -> bool:
        """Whether the last full stop belongs to an abbreviation of the language's or of the user's."""
        known, lexicon = self.chooser.language.abbreviations, self.lexicon
        if (not known and lexicon is None) or self.text[end - 1] != ".":
            return False
        word = self.text[start:end].rsplit(maxsplit=1)[-1]
        return word in known or (lexicon is not None and any(each.span[1] == len(word) for each in lexicon.find(word)))

    def _forget(self, count: int) -> None:
        self.text = self.text[count:]
        self.searched = max(0, self.searched - count)
        kept = bisect_right(self.places, count) - 1 if self.text else len(self.places)
        self.passages = self.passages[kept:]
        self.places = [place - count for place in self.places[kept:]]
        self.notes = [(place - count, note) for place, note in self.notes]

    def _read(self, start: int, end: int, gap_after: Gap, *, is_early: bool = False) -> Iterator[Sentence]:
        written, settled = self._written(start, end)
        start += len(written) - len(written.lstrip())
        is_paragraph = min(self.gap, gap_after) >= Gap.PARAGRAPH
        if is_paragraph and start < end and not written.strip(ORNAMENTS):
            self.gap = Gap.SECTION
            return
        words, skipped = self._words(written.strip(), start, settled) if start < end else ([], [])
        if not words:
            if skipped:
                yield Sentence([], self.code, Gap.WORD, skipped=skipped)
            self.gap = max(self.gap, gap_after)
            return
        # A closing bracket gives a comma too.
        unstopped = words[-1].punctuation in ("", ",") and not written.rstrip().endswith((",", "，"))
        if unstopped and gap_after >= Gap.SENTENCE:
            words[-1].punctuation = "."
        elif unstopped and gap_after is Gap.CLAUSE:
            words[-1].punctuation = ","
        manner, seconds = self.manner, self.seconds
        if seconds is None and self.has_spoken and self.gap >= Gap.SENTENCE:
            seconds = manner.sentence_seconds
        sentence = Sentence(words, self.code, self.gap, seconds, manner.voice, [], skipped, manner.gender)
        sentence.is_awaited, self.is_awaited = self.is_awaited, False
        if self.gap is Gap.CLAUSE:
            words[0].follows = self.clause
        words[-1].goes_on = is_early and gap_after is Gap.CLAUSE
        self.clause = tuple(dataclasses.replace(word, follows=()) for word in words) if words[-1].goes_on else ()
        self.gap, self.seconds, self.has_spoken = gap_after, None, True
        yield self._noted(sentence, end) if self.notes else sentence

    def _noted(self, sentence: Sentence, end: int) -> Sentence:
        """Give a sentence the notes that stand before `end` or at it."""
        notes = [note for place, note in self.notes if place <= end]
        del self.notes[: len(notes)]
        sentence.marks = [note for note in notes if isinstance(note, Mark)]
        sentence.skipped += [note for note in notes if isinstance(note, Skipped)]
        sentence.skipped.sort(key=lambda each: each.span)
        return sentence

    def _written(self, start: int, end: int) -> tuple[str, list[Given]]:
        """A stretch of the waiting text with its stand-ins replaced, and the readings that markup has settled."""
        written = self.text[start:end]
        settled = []
        for index in range(bisect_left(self.places, start), bisect_left(self.places, end)):
            passage = self.passages[index]
            if passage.given:
                left, right = self.places[index], self.places[index] + len(passage.text)
                written = written[: left - start] + passage.text + written[right - start :]
                settled.append(passage.given._replace(span=(left, right)))
        return written, settled

    def _words(self, written: str, start: int, settled: list[Given]) -> tuple[list[Word], list[Skipped]]:
        line, was_at = (written, None) if written.isprintable() and "  " not in written else unwrap(written)
        given = []
        for each in settled:
            left, right = (place - start for place in each.span)
            if was_at:
                left, right = bisect_left(was_at, left), bisect_left(was_at, right)
            if left < right <= len(line):
                given.append(each._replace(span=(left, right)))
        if self.lexicon is not None:
            found = [new for new in self.lexicon.find(line) if not any(_overlap(new.span, old.span) for old in given)]
            given = sorted(given + found, key=lambda each: each.span)
        if self.gap is Gap.SECTION and not given and (numeral := re.match(r"[IVXL]+(?=[.:]?$|[.:] [A-Z])", line)):
            given = [Given(numeral.span(), kind="cardinal")]  # only its place shows that "I" numbers a chapter
        declared = self.passages[bisect_right(self.places, start + len(written) // 2) - 1].manner.declared
        language = self.chooser.choose(line, given, self.manner, declared)
        if isinstance(language, str):
            reason = f"text in {NAMES.get(language) or f'the language {language!r}'}, which no voice speaks"
            reason += "" if has_han(line) else " (to read it as English, set the language to en)"
            return [], [Skipped(written, self._in_source(start, start + len(written))[0], reason)]
        words, skipped = read_mixed(line, language, given)

        edge = shift = 0  # up to `edge`, the sentence is in the source letter for letter, `shift` further on
        for word in words:
            left, right = word.span
            if was_at:
                left, right = was_at[left], was_at[right - 1] + 1
            word.written = written[left:right]
            if right <= edge:
                word.span = left + shift, right + shift
            else:
                word.span, index = self._in_source(start + left, start + right)
                passage = self.passages[index]
                style, shift = passage.manner.style, passage.start + start - self.places[index]
                edge = passage.end - shift if passage.is_verbatim else 0
            word.style = style
        for at, (_, (left, right), reason) in enumerate(skipped):
            if was_at:
                left, right = was_at[left], was_at[right - 1] + 1
            skipped[at] = Skipped(written[left:right], self._in_source(start + left, start + right)[0], reason)
        return words, skipped

    def _in_source(self, left: int, right: int) -> tuple[Span, int]:
        """Where a stretch of the waiting text came from, and the index of the passage that it starts in."""
        first, last = bisect_right(self.places, left) - 1, bisect_left(self.places, right) - 1
        opening, closing = self.passages[first], self.passages[last]
        start = opening.start + (left - self.places[first] if opening.is_verbatim else 0)
        return (start, closing.start + right - self.places[last] if closing.is_verbatim else closing.end), first


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
