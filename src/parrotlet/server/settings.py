"""What the person who runs the server chooses. The command line reads the defaults here, so it imports nothing."""

from collections.abc import Sequence
from typing import NamedTuple

RATE = 24_000
"""Of audio for a request that names no rate, whatever the voice's own. OpenAI's clients assume it."""
WYOMING_PORT = 10_200
MOST_WARNINGS = 20  # that the page is given at once


class Settings(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 8880
    wyoming: str | None = None
    """An address as it was typed. An empty one is loopback."""
    voices: str | None = None
    """A folder."""
    voice: str | None = None
    lexicon: str | None = None
    encoding: str | None = None
    api_key: str | None = None
    no_api_key: bool = False
    allow_host: Sequence[str] = ()
    allow_origin: Sequence[str] = ()
    threads: int | None = None
    max_requests: int = 512
    max_characters: int = 20_000

    @property
    def max_message_bytes(self) -> int:
        """Room for the longest text, however JSON escapes it."""
        return max(1 << 20, 16 * self.max_characters)
