"""The rules, a file for each kind of writing."""

import functools
import importlib

from parrotlet.text.english.rule import Rule

CUE_WORDS: frozenset[str] = frozenset()
_ORDER = ("first",)


@functools.lru_cache(maxsize=512)
def starting_with(character: str) -> list[Rule]:
    if character.isalpha() and character < "Α" and not character.isascii() or "ᴀ" <= character and character.isalpha():
        character = "a"
    files = [importlib.import_module(f"{__name__}.{name}") for name in _ORDER]
    return [rule for file in files for rule in vars(file).values() if isinstance(rule, Rule) and character in rule.starts]
