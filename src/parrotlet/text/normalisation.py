"""The engine of text normalisation: at each place in a text, the first rule that matches and accepts is used.

A language brings its own rules, and decides what they see of the text and what they answer with.
"""

import functools
import re
from collections.abc import Callable, Collection, Iterable
from typing import Generic, TypeVar

DIGITS = "0123456789"
CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LETTERS = CAPITALS + CAPITALS.lower()

Match = re.Match[str]
_Seen = TypeVar("_Seen")
_Answer = TypeVar("_Answer")

compiled: Callable[[str], re.Pattern[str]] = functools.cache(re.compile)


class Rule(Generic[_Seen, _Answer]):
    """A pattern, and the function that says its matches.

    Compiling a pattern costs more than reading a sentence, so `starts`, `needs` and `cue` put that off.

    Args:
        pattern: It must match a bounded stretch, or else never be declined, so that time stays linear.
        say: Gives what is said for a match, or None to leave the text to the next rule.
        starts: The characters at which it is tried, or nothing for all. An accented letter counts as `a`.
        needs: One of these characters must be in the chunk of text ahead.
        cue: A short pattern that must match first.
        kind: A name by which later rules can tell what this one has read.
    """

    def __init__(
        self,
        pattern: str,
        say: Callable[[_Seen], _Answer | None],
        starts: str = DIGITS,
        needs: str = "",
        cue: str = "",
        kind: str = "",
    ) -> None:
        self.pattern, self.say, self.starts, self.cue, self.kind = pattern, say, starts, cue, kind
        self.needs = frozenset(needs)


class RuleSet(Generic[_Seen, _Answer]):
    """A language's rules.

    Args:
        rules_at: The rules, from the particular to the general, that may start at a character. It may give more.
        symbols: Letters that are not to count as `a`.
    """

    def __init__(
        self, rules_at: Callable[[str], Iterable[Rule[_Seen, _Answer]]], symbols: Collection[str] = ()
    ) -> None:
        @functools.lru_cache(512)
        def starting_with(character: str) -> list[Rule[_Seen, _Answer]]:
            if character.isalpha() and not character.isascii() and character not in symbols:
                character = "a"
            return [rule for rule in rules_at(character) if not rule.starts or character in rule.starts]

        @functools.lru_cache(2048)
        def worth_trying(chunk: str) -> list[Rule[_Seen, _Answer]]:
            present = set(chunk)
            return [rule for rule in starting_with(chunk[0]) if not rule.needs or not rule.needs.isdisjoint(present)]

        self._worth_trying = worth_trying

    def apply(
        self, text: str, start: int, end: int, chunk: str, view: Callable[[Match], _Seen]
    ) -> tuple[Rule[_Seen, _Answer], Match, _Answer] | None:
        """The first rule that accepts the text at `start`, with its match, which stops by `end`, and its answer.

        `chunk` is the text ahead, such as up to the next space. `view` turns a match into what a rule sees.
        """
        for rule in self._worth_trying(chunk):
            if rule.cue and not compiled(rule.cue).match(text, start, end):
                continue
            match = compiled(rule.pattern).match(text, start, end)
            if match and (answer := rule.say(view(match))) is not None:
                return rule, match, answer
        return None
