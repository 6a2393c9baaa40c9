"""A place in a text that may still be arriving."""

import re
from collections.abc import Generator, Iterable, Iterator

from parrotlet.errors import InputError
from parrotlet.text.script import FLUSH, Flush, Passage

LINE_ENDS = "\n\r\f\v\x85\u2028\u2029"
LINE_END = re.compile(f"[{LINE_ENDS}]")
_STEP_CHARACTERS = 1024
_REMEMBERED_CHARACTERS = 200
# The start of a tag, a character reference or a link's address, which would be read aloud if it ended at a flush.
_UNFINISHED = re.compile(r"""<(?:[A-Za-z/!?][^<>]*)?|&(?:#\w*|[a-z]*)|(?:!?\[[^\]]*)?\]\([^\s()]*""")


class Cursor:
    """Waits for fragments only when it must, and forgets what it has passed.

    Only `take_ready` shows where the fragments were cut, so a scanner that decides by the other methods gives the same
    result however its text arrives.

    To one who looks ahead, the text seems to end at a flush. Once all before it has been taken, `wait` reports it.
    """

    def __init__(self, text: str | Iterable[str], position: int = 0, *, eager: bool = False) -> None:
        self._steps = _steps([text] if isinstance(text, str) else text)
        self._text = ""
        self._at = 0
        self._flush_position: int | None = None
        self._eager = self.is_urgent = eager
        """Whether a scanner should look no further than a clause, since an eager reader has no word yet."""
        self.position = position
        self.passed = "\n"
        """The last characters before the cursor."""

    @property
    def last(self) -> str:
        return self.passed[-1]

    def line_above(self) -> str:
        """At the start of a line, the one before it. Of a long one, only the end."""
        return self.passed.splitlines()[-1].strip()

    def wait(self) -> Generator[Flush, None, str]:
        """As `peek()`, but first yields a flush that is due. Scanners use it wherever speech may be waiting."""
        while True:
            if self._flush_position is not None and self._flush_position <= self.position:
                self._flush_position, self.is_urgent = None, self._eager
                yield FLUSH
            if self._at < len(self._text):
                return self._text[self._at]
            self._text, self._at = next(self._steps, ""), 0
            if self._text is FLUSH:
                self._flush_position = self.position
            elif not self._text:
                return ""

    def peek(self, count: int = 1) -> str:
        """The next characters: fewer only at the end."""
        while len(self._text) < self._at + count and self._fill():
            pass
        return self._text[self._at : self._at + count]

    def sees(self, text: str, skip: int = 0) -> bool:
        """Whether `text` is next after `skip`, in any letter case. Waits for nothing past the first that differs."""
        while text.startswith(ready := self._text[self._at + skip : self._at + skip + len(text)].lower()):
            if ready == text or not self._fill(past_flush=text.endswith(">")):  # as a comment ends
                break
        return ready == text

    def peek_through(self, stop: re.Pattern[str], limit: int, skip: int = 0) -> str:
        """What is next, up to and with the first character after `skip` that matches `stop`, or else to the limit."""
        if skip > len(self._text) - self._at:
            self.peek(skip)
        found = stop.search(self._text, self._at + skip, self._at + limit)
        if not found and (length := len(self._text) - self._at) < limit:
            steps = [self._text[self._at :]]
            while step := self._step_after(
                steps
            ):  # joined once, so that a long wait for single characters is still linear
                steps.append(step)
                length += len(step)
                if length >= limit or stop.search(step):
                    break
            self._text, self._at = "".join(steps), 0
            found = stop.search(self._text, skip, limit)
        return self._text[self._at : found.end() if found else self._at + limit]

    def search(self, pattern: re.Pattern[str], limit: int, skip: int = 0) -> re.Match[str] | None:
        """The first match after `skip` in what is next, which ends in two line ends if the text does.

        The pattern must match under 100 characters, and no match may depend on more text than it has looked at.
        """
        while not (found := pattern.search(text := self._text[self._at : self._at + limit], skip)):
            if len(text) == limit:
                return None
            if not self._fill():
                return pattern.search(text + "\n\n", skip)
            skip = max(skip, len(text) - 100)
        return found

    def peek_line(self, limit: int) -> str:
        return self.peek_through(LINE_END, limit).rstrip(LINE_ENDS)

    def take(self, count: int) -> Passage:
        return self._pass(self.peek(count))

    def take_ready(self, stop: re.Pattern[str]) -> Passage | None:
        """What has arrived of the text before the next `stop` character, or None if that or the end is next."""
        if self._at == len(self._text):
            self._fill()
        at = self._at
        found = stop.search(self._text, at, at + _STEP_CHARACTERS)
        text = self._text[at : found.start() if found else at + _STEP_CHARACTERS]
        return self._pass(text) if text else None

    def take_line(self) -> Iterator[Passage]:
        """The rest of the line as it arrives, and its end."""
        while (line_end := self.peek()) not in LINE_ENDS and (passage := self.take_ready(LINE_END)):
            yield passage
        if line_end:
            yield self._pass(line_end)
            if line_end == "\r" and self.peek() == "\n":
                yield self._pass("\n")

    def read_line(self) -> Iterator[Passage | Flush]:
        """As `take_line`, with the flushes in it."""
        while (yield from self.wait()) not in LINE_ENDS and (passage := self.take_ready(LINE_END)):
            yield passage
        yield from self.take_line()

    def skip_line(self) -> None:
        """Where a flush has cut the line short, it skips only the part that the caller could see."""
        unflushed = (self._flush_position or -1) - self.position
        if unflushed >= 0 and not LINE_END.search(self._text, self._at, self._at + unflushed):
            self.take(unflushed)
            return
        for _ in self.take_line():
            pass

    def take_until(self, text: str, most_kept: int = 0) -> str | None:
        """Move to where `text` is next, in any letter case. The start of what was passed, or None if the end came."""
        # Stop only at the whole text, or at what may be its start where a fragment ends.
        first, kept = re.compile(rf"(?is){re.escape(text)}|{re.escape(text[0])}(?=.{{0,{len(text)}}}\Z)"), []
        limit = self.position + most_kept
        while self.peek() and not self.sees(text):
            passage = self.take_ready(first) or self.take(1)
            if passage.start < limit:
                kept.append(passage.text[: limit - passage.start])
        return "".join(kept) if self.peek() else None

    def _pass(self, text: str) -> Passage:
        start, count = self.position, len(text)
        self._at += count
        self.position += count
        self.is_urgent = self.is_urgent and not text.strip()
        self.passed = (self.passed + text)[-_REMEMBERED_CHARACTERS:]
        return Passage(text, start, start + count)

    def _fill(self, *, past_flush: bool = False) -> bool:
        ahead = self._text[self._at :]
        step = self._step_after([ahead], past_flush=past_flush)
        self._text, self._at = ahead + step, 0
        return bool(step)

    def _step_after(self, ahead: list[str], *, past_flush: bool = False) -> str:
        """What follows the text that has arrived and is not yet taken. Empty at the end, and at a flush."""
        while True:
            if self._flush_position is not None and not past_flush and (text := "".join(ahead)):
                is_next = self._flush_position == self.position + len(text)
                if is_next and not _UNFINISHED.fullmatch(text):
                    return ""
            if (step := next(self._steps, "")) is not FLUSH:
                return step
            self._flush_position = self.position + sum(map(len, ahead))


def _steps(fragments: Iterable[str]) -> Iterator[str]:
    for fragment in fragments:
        if not isinstance(fragment, str):
            raise InputError(f"text must be a string or strings, not {type(fragment).__name__}")
        if fragment is FLUSH:
            yield FLUSH
        for start in range(0, len(fragment), _STEP_CHARACTERS):
            yield fragment[start : start + _STEP_CHARACTERS]
