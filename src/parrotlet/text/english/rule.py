"""What a rule is, and what it can see.

A rule answers with spoken words, parted by spaces. A word that ends in a full stop is spelled ("p m" is `pm.`), and a
comma after the last word is a pause. Other words keep their case, from which g2p tells a name from an acronym.
"""

import re
from collections.abc import Callable, Collection

from parrotlet.text.normalisation import Rule, compiled
from parrotlet.text.words import Phones, Span

LETTER = r"[^\W\d_Α-ω]"
"""A Latin letter, in folded text."""

_VIEW = 80  # characters of context on each side
_EDGES = ".,;:!?…—\"'()[]*_#`"


def words(text: str) -> list[str]:
    return text.split()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(text: str) -> dict[str, str]:
    """Entries parted by commas or lines. Each is a key, or several joined by `|`, then a space and the value."""
    entries = (entry.strip().partition(" ") for entry in text.replace("\n", ",").split(","))
    return {key: value for keys, _, value in entries if keys for key in keys.split("|")}


def spelled(letters: str) -> str:
    return letters.replace(".", "") + "."


class Said:
    """A stretch of folded text and its spoken words. With no words, it is only a pause or a silence."""

    __slots__ = ("end", "given", "kind", "pause", "phones", "start", "words")

    def __init__(self, start: int, end: int, words: str, pause: str = "") -> None:
        self.start = start
        self.end = end
        self.words = words
        self.pause = pause
        self.kind = ""
        """That of the rule that read it."""
        self.given: Span | None = None
        """Its place in the source, if the user has settled its reading."""
        self.phones: tuple[Phones, ...] | None = None


class Found:
    """A match of a rule's pattern, with its surroundings."""

    def __init__(self, match: re.Match[str], last: Said | None) -> None:
        self.match = match
        self.last = last
        """What was said just before. None at the start of the sentence."""
        self.start, self.end = match.span()
        self.left = match.string[max(0, self.start - _VIEW) : self.start]
        self.right = match.string[self.end : self.end + _VIEW]

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    def pause(self) -> list[Said]:
        return [Said(self.start, self.end, "", ",")]

    @property
    def previous(self) -> str:
        """The word before, as written, with any punctuation that follows it."""
        return self.left.removesuffix(" ").rpartition(" ")[2].lstrip("\"'([*_")

    @property
    def following(self) -> str:
        """The word after, as written, or nothing if punctuation comes first."""
        if not self.right.startswith(" "):
            return ""
        return self.right[1:].partition(" ")[0].rstrip(_EDGES)

    def before(self, count: int) -> list[str]:
        """Up to `count` earlier words, bare and in lower case, the nearest last."""
        return [word.strip(_EDGES) for word in self.left.lower().rsplit(None, count)[-count:]]

    def after(self, count: int) -> list[str]:
        return [word.strip(_EDGES) for word in self.right.lower().split(None, count)[:count]]

    def comes_after(self, cues: Collection[str], within: int = 1) -> bool:
        return any(map(cues.__contains__, self.before(within)))

    def comes_before(self, cues: Collection[str], within: int = 1) -> bool:
        return any(map(cues.__contains__, self.after(within)))

    def follows_rule(self, *kinds: str) -> bool:
        """Whether a rule of one of these kinds read what stands directly before."""
        last = self.last
        return last is not None and last.kind in kinds and not last.pause and self.start - last.end <= 1

    def left_is(self, pattern: str) -> bool:
        """Whether the text before the match ends with a short pattern."""
        return compiled(f"(?:{pattern})$").search(self.left, len(self.left) - 24) is not None

    def right_is(self, pattern: str) -> bool:
        return compiled(pattern).match(self.right) is not None


Reading = str | list[Said] | None
"""Words for the whole match; or for parts of it, after the last of which reading goes on; or None to decline."""

EnglishRule = Rule[Found, str | list[Said]]


def rule(
    pattern: str, *, starts: str, needs: str = "", cue: str = "", kind: str = ""
) -> Callable[[Callable[[Found], Reading]], EnglishRule]:
    """Makes a function the reader of a pattern, which is tried where one of the characters of `starts` stands.

    One of the characters of `needs` must come before the next space, and the short pattern `cue` must match.
    `kind` is by default the name of the rule's file.
    """
    return lambda say: Rule(pattern, say, starts, needs, cue, kind or say.__module__.rpartition(".")[2])
