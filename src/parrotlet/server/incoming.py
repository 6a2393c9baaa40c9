"""A request's text, which may still be arriving."""

import queue
from collections.abc import Iterator

from parrotlet.server.errors import RefusalError

PATIENCE_SECONDS = 300


class IncomingText:
    """The event loop adds to it, and one other thread iterates over it."""

    def __init__(self, max_characters: int, param: str = "text") -> None:
        self.characters = 0
        self.ended = False
        self._max_characters, self._param = max_characters, param
        self._fragments: list[str] = []
        self._unread: queue.SimpleQueue[str] = queue.SimpleQueue()

    def add(self, fragment: str) -> None:
        """Does nothing after the end, which comes early if the request fails."""
        if self.ended or not fragment:
            return
        self.characters += len(fragment)
        if self.characters > self._max_characters:
            message = f"the text may have at most {self._max_characters:,} characters: send it in parts"
            raise RefusalError(message, "string_above_max_length", self._param)
        self._fragments.append(fragment)
        self._unread.put(fragment)

    def end(self) -> None:
        self._unread.put("")
        self.ended = True

    def __str__(self) -> str:
        return "".join(self._fragments)

    def __iter__(self) -> Iterator[str]:
        try:
            while fragment := self._unread.get(timeout=PATIENCE_SECONDS):
                yield fragment
        except queue.Empty:
            raise RefusalError(f"no more text came for {PATIENCE_SECONDS} seconds", "timeout", status=408) from None
